//! A scenario in play. Input is recorded, so that a failure prints a file that replays it.

use std::sync::LazyLock;

use bevy::transform::systems::StaticTransformOptimizations;
use bevy::{ecs::component::Mutable, prelude::*};
use bevy_character_modules::{
    Verdict, Verdicts,
    prelude::*,
    rules::SwitchModifier,
    scenario::{Frame, Simulation, Simulator},
};
use serde_json::{Value, json};

use super::{Variation, checks::Checks, heading, rough::SETS_OFF};

/// With `TRACE=LedgeGrab`, each tick is printed with that module's verdict.
static TRACED: LazyLock<Option<String>> = LazyLock::new(|| std::env::var("TRACE").ok());

pub struct Run {
    pub simulation: Simulation,
    pub variation: Variation,
    /// The last frame of each character.
    pub frames: Vec<Frame>,
    pub checks: Checks,
    /// The character that input goes to and that `now` is of.
    pub focus: usize,
    /// Added to the name of the file that a failure writes.
    pub label: String,
    /// When the character in focus entered each state.
    pub states: Vec<(f32, &'static str)>,
    /// Whether the characters ignore each other, so that one alone replays a failure.
    are_apart: bool,
    scenario: Value,
    ticks: u64,
}

impl Run {
    pub(super) fn new(simulator: &Simulator, scenario: Value, variation: Variation) -> Self {
        let parsed =
            simulator.parse_scenario(&scenario.to_string()).unwrap_or_else(|problems| panic!("{problems}"));
        let mut run = Self {
            simulation: simulator.start(&parsed),
            variation,
            frames: Vec::new(),
            checks: default(),
            focus: 0,
            label: default(),
            states: Vec::new(),
            are_apart: false,
            scenario,
            ticks: 0,
        };
        run.checks.trusts_displacement = !std::ptr::eq(simulator, super::simulator());
        run.character().insert(Verdicts::default());
        // Looking for changed hierarchies takes a quarter of a tick, and most scenes have none.
        let world = run.world();
        if world.query::<&ChildOf>().iter(world).next().is_none() {
            world.insert_resource(StaticTransformOptimizations::Disabled);
            world.add_observer(|_: On<Add, ChildOf>, mut wanted: ResMut<StaticTransformOptimizations>| {
                *wanted = StaticTransformOptimizations::Enabled;
            });
        }
        run
    }

    pub fn ignore_each_other(&mut self) {
        self.are_apart = true;
        for character in self.simulation.characters().to_vec() {
            self.world().entity_mut(character).insert(avian3d::prelude::CollisionLayers::new(2, 1));
        }
    }

    /// Spares avian the contacts between pieces that move together.
    pub fn keep_pieces_apart(&mut self) {
        self.character().insert(avian3d::prelude::CollisionLayers::new(2, 1));
        for piece in 0..self.simulation.pieces().len() {
            self.piece(piece).insert(avian3d::prelude::CollisionLayers::new(1, 2));
        }
    }

    pub fn dt(&self) -> f32 {
        1.0 / self.variation.rate
    }

    pub fn world(&mut self) -> &mut World {
        self.simulation.app().world_mut()
    }

    /// The character in focus, to change by hand.
    pub fn character(&mut self) -> EntityWorldMut<'_> {
        self.checks.note_input(self.focus);
        self.checks.is_handled = true;
        let character = self.simulation.characters()[self.focus];
        self.world().entity_mut(character)
    }

    pub fn tune<C: Component<Mutability = Mutable>>(&mut self, change: impl FnOnce(&mut C)) -> &mut Self {
        change(&mut self.character().get_mut::<C>().unwrap());
        self
    }

    pub fn piece(&mut self, index: usize) -> EntityWorldMut<'_> {
        let piece = self.simulation.pieces()[index];
        self.world().entity_mut(piece)
    }

    /// A point of the world, in the frame of a piece of the level.
    pub fn on_piece(&mut self, index: usize, point: Vec3) -> Vec3 {
        let point = Vec3::from(self.variation.place.transform_point(point));
        let piece = self.piece(index);
        let (position, rotation) =
            piece.get_components::<(&avian3d::prelude::Position, &avian3d::prelude::Rotation)>().unwrap();
        rotation.0.inverse() * (point - position.0)
    }

    fn cue(&mut self, index: usize, key: &str, value: Value) -> EntityWorldMut<'_> {
        self.checks.note_input(index);
        let at = self.ticks as f64 / f64::from(self.variation.rate);
        self.scenario["characters"][index]["input"]
            .as_array_mut()
            .unwrap()
            .push(json!({"at": at, key: value}));
        let character = self.simulation.characters()[index];
        self.world().entity_mut(character)
    }

    pub fn stick_of(&mut self, index: usize, stick: Vec3) -> &mut Self {
        let stick = self.variation.place.rotation * stick;
        self.cue(index, "move", json!(stick)).get_mut::<Intent>().unwrap().movement = stick;
        self
    }

    pub fn stick(&mut self, stick: Vec3) -> &mut Self {
        self.stick_of(self.focus, stick)
    }

    pub fn look(&mut self, look: Vec3) -> &mut Self {
        let look = self.variation.place.rotation * look;
        self.cue(self.focus, "look", json!(look)).get_mut::<Intent>().unwrap().look = look;
        self
    }

    pub fn hold(&mut self, buttons: &[IntentButton]) -> &mut Self {
        self.cue(self.focus, "hold", json!(buttons)).get_mut::<Intent>().unwrap().hold_only(buttons);
        self
    }

    /// A new press, whatever is held.
    pub fn tap(&mut self, button: IntentButton) -> &mut Self {
        self.cue(self.focus, "press", json!([button])).get_mut::<Intent>().unwrap().tap(button);
        self
    }

    /// A new press, which is then held alone.
    pub fn press(&mut self, button: IntentButton) -> &mut Self {
        self.hold(&[button]).tap(button)
    }

    pub fn teleport(&mut self, feet: Vec3) -> &mut Self {
        let feet = self.variation.place.transform_point(feet).into();
        Teleport::to(feet).apply(self.cue(self.focus, "teleport", json!(feet)));
        self
    }

    /// Turns a modifier on or off.
    pub fn turn(&mut self, modifier: &str, is_on: bool) -> &mut Self {
        let key = if is_on { "modifiers_on" } else { "modifiers_off" };
        let switch = if is_on { SwitchModifier::on(modifier) } else { SwitchModifier::off(modifier) };
        switch.apply(self.cue(self.focus, key, json!([modifier])));
        self
    }

    pub fn switch(&mut self, preset: impl Into<Value>) -> &mut Self {
        let preset = preset.into();
        let parsed = super::simulator()
            .parse_preset(
                &if preset.is_string() { json!({"extends": preset}) } else { preset.clone() }.to_string(),
            )
            .unwrap();
        parsed.apply_to(&mut self.cue(self.focus, "preset", preset));
        self
    }

    pub fn tick(&mut self) -> Frame {
        self.frames = self.simulation.step();
        self.ticks += 1;
        self.checks.hold(&mut self.simulation, &self.frames, 1.0 / self.variation.rate);
        let back = self.variation.place.inverse();
        for frame in &mut self.frames {
            frame.position = back.rotation * (frame.position - Vec3::from(self.variation.place.translation));
            for vector in [&mut frame.velocity, &mut frame.facing, &mut frame.view.velocity] {
                *vector = back.rotation * *vector;
            }
            let travelled = self.variation.travel * (frame.time as f32 - SETS_OFF).max(0.0);
            frame.position -= travelled;
            frame.velocity -= self.variation.travel;
            if let Some(hold) = &mut frame.view.hold {
                hold.point -= travelled;
            }
        }
        let Frame { time, state, position, velocity, facing, ref events, ref view, ref verdicts, .. } =
            *self.now();
        if let Some(module) = TRACED.as_deref() {
            let hold = view.hold.map(|hold| (hold.point.to_array(), hold.normal.to_array()));
            let verdict = verdicts.as_ref().and_then(|verdicts| verdicts.get(module));
            eprintln!(
                "{time:.3} {position:.3} {velocity:.2} {facing:.2} {state:?} {events:?} {hold:.3?} {verdict:?}"
            );
        }
        if let Some(state) = state.filter(|state| self.states.last().is_none_or(|last| last.1 != *state)) {
            self.states.push((time as f32, state));
        }
        self.now().clone()
    }

    pub fn seconds(&mut self, seconds: f32) -> Vec<Frame> {
        (0..(seconds * self.variation.rate).round().max(1.0) as u32).map(|_| self.tick()).collect()
    }

    /// Plays until something is so, and fails if it is not within `seconds`.
    #[track_caller]
    pub fn until(&mut self, seconds: f32, is_so: impl Fn(&Frame) -> bool) -> Vec<Frame> {
        let mut frames = Vec::new();
        while frames.last().is_none_or(|frame| !is_so(frame)) {
            assert!(
                (frames.len() as f32) < (seconds * self.variation.rate).ceil(),
                "not so after {seconds} s"
            );
            frames.push(self.tick());
        }
        frames
    }

    /// The seconds until something is so.
    #[track_caller]
    pub fn time_until(&mut self, is_so: impl Fn(&Frame) -> bool) -> f32 {
        self.until(20.0, is_so).len() as f32 * self.dt()
    }

    /// Plays for some seconds and returns the last frame.
    pub fn after(&mut self, seconds: f32) -> Frame {
        self.seconds(seconds);
        self.now().clone()
    }

    pub fn now(&self) -> &Frame {
        &self.frames[self.focus]
    }

    pub fn feet(&self) -> Vec3 {
        self.now().position
    }

    pub fn verdict(&self, module: &str) -> Verdict {
        self.simulation
            .world()
            .get::<Verdicts>(self.simulation.characters()[self.focus])
            .unwrap()
            .get(module)
            .unwrap()
    }

    #[track_caller]
    pub fn assert_says(&self, module: &str, words: &str) {
        assert_eq!(self.verdict(module).to_string(), words);
    }

    /// Why a module's rule keeps it from running.
    #[track_caller]
    pub fn assert_refused(&self, module: &str, words: &str) {
        assert_eq!(self.now().verdict_details.get(module).map(String::as_str), Some(words));
    }

    pub fn meter(&self, name: &str) -> f32 {
        self.now().meters[name]
    }

    pub fn is_on(&self, modifier: &str) -> bool {
        self.snapshot().ledger().is_on(modifier)
    }

    /// The character in focus can still walk or jump away.
    #[track_caller]
    pub fn assert_free(&mut self) {
        self.assert_get_away(vec![self.focus]);
    }

    #[track_caller]
    pub fn assert_all_free(&mut self) {
        self.assert_get_away((0..self.frames.len()).collect());
    }

    #[track_caller]
    fn assert_get_away(&mut self, mut stuck: Vec<usize>) {
        let starts = self.frames.clone();
        for tick in 0..16 * self.variation.rate as usize {
            let (attempt, is_new) =
                (tick / self.variation.rate as usize, tick % self.variation.rate as usize == 0);
            for &character in stuck.iter().filter(|_| is_new) {
                self.focus = character;
                self.stick(heading(135.0 * attempt as f32))
                    .press([IntentButton::JUMP, IntentButton::CROUCH][attempt / 4 % 2]);
            }
            self.tick();
            stuck.retain(|&character| {
                self.frames[character].position.distance(starts[character].position) < 0.25
            });
            match stuck.first() {
                Some(&character) => self.focus = character,
                None => return,
            }
        }
        panic!("stuck at {}", self.feet());
    }

    /// The scenario as played so far.
    pub fn recording(&self) -> Value {
        let mut scenario = self.scenario.clone();
        scenario["seconds"] = json!(self.ticks as f64 / f64::from(self.variation.rate));
        if self.are_apart {
            scenario["characters"] =
                json!([scenario["characters"][self.checks.suspect.unwrap_or(self.focus)]]);
        }
        scenario
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let name = std::thread::current().name().unwrap_or("test").replace("::", "-") + &self.label;
            let (path, text) = (
                format!("{}/{name}.scenario.json", env!("CARGO_TARGET_TMPDIR")),
                self.recording().to_string(),
            );
            let Variation { rate, build, place, .. } = self.variation;
            eprintln!(
                "at {rate} Hz, in {build:?}, turned by {:.0}",
                place.rotation.to_scaled_axis().map(f32::to_degrees)
            );
            if let Some(Frame { tick, position, velocity, active, grounded, verdicts, .. }) =
                self.frames.get(self.checks.suspect.unwrap_or(self.focus))
            {
                eprintln!(
                    "tick {tick}: at {position}, moving {velocity}, {active:?}, grounded {grounded}\nverdicts: {verdicts:?}"
                );
            }
            if std::fs::write(&path, &text).is_ok() {
                eprintln!("replay: character-modules simulate {path}");
            }
            if text.len() < 20_000 {
                eprintln!("scenario: {text}");
            }
        }
    }
}
