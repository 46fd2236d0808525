//! Running a scenario in a real, headless app.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use avian3d::{collider_tree::ColliderTreeOptimization, prelude::*};
use bevy::{
    ecs::{entity::EntityHashMap, message::MessageCursor, schedule::SingleThreadedExecutor},
    prelude::*,
    time::{TimePlugin, TimeUpdateStrategy},
};
use serde::Serialize;

use super::script::{Actor, Scenario};
use crate::{
    arbiter::Verdicts,
    character::CharacterState,
    file::{self, Findings, Format, Node, Problems, Severity, Value},
    level,
    module::{CharacterMessage, CharacterView, Emitted, ModuleRegistry},
    motor::CharacterUp,
    plugin::CharacterModulesPlugin,
    preset::{self, Preset, Resolved},
    rulebook::{Ledger, RuleEvent},
};

/// Reads and runs scenarios, with the built-in modules and any of a game's own. Cheap to clone.
#[derive(Resource, Clone)]
pub struct Simulator {
    setup: Arc<dyn Fn(&mut App) + Send + Sync>,
    registry: ModuleRegistry,
}

impl Default for Simulator {
    fn default() -> Self {
        Self::new(|_| {})
    }
}

impl Simulator {
    /// `setup` is run on each app that this makes, to add a game's modules and plugins.
    pub fn new(setup: impl Fn(&mut App) + Send + Sync + 'static) -> Self {
        let mut simulator = Self { setup: Arc::new(setup), registry: default() };
        simulator.registry = simulator.headless_app().world().resource::<ModuleRegistry>().clone();
        simulator
    }

    /// The modules that it knows.
    pub fn modules(&self) -> &ModuleRegistry {
        &self.registry
    }

    /// Reads a scenario file.
    pub fn open_scenario(&self, path: impl AsRef<Path>) -> Result<Scenario, Problems> {
        let path = path.as_ref();
        Ok(self.read_scenario(&file::read_value(path)?, path)?.0)
    }

    /// Reads a scenario from JSON, or from RON if it starts with `(`. Paths in it start from the
    /// working directory.
    pub fn parse_scenario(&self, text: &str) -> Result<Scenario, Problems> {
        Ok(self
            .read_scenario(&file::parse("scenario", text, Format::of_text(text))?, Path::new("scenario"))?
            .0)
    }

    /// Reads a preset, as [`parse_scenario`](Self::parse_scenario) reads a scenario.
    pub fn parse_preset(&self, text: &str) -> Result<Preset, Problems> {
        let (value, findings) = (file::parse("preset", text, Format::of_text(text))?, Findings::default());
        let resolved =
            Resolved::read(&Node::root(&value, "preset", &findings), Path::new(""), &self.registry);
        Ok(findings.conclude(resolved, Severity::Warning)?.0.preset)
    }

    /// Reads a preset file, or a built-in preset by its name.
    pub fn open_preset(&self, path: impl AsRef<Path>) -> Result<Preset, Problems> {
        let findings = Findings::default();
        let resolved = Resolved::open(path.as_ref(), &self.registry, &findings, &mut Vec::new());
        Ok(findings.conclude(resolved, Severity::Warning)?.0.preset)
    }

    /// With its warnings.
    pub(crate) fn read_scenario(&self, value: &Value, path: &Path) -> Result<(Scenario, Problems), Problems> {
        let findings = Findings::default();
        let scenario = Scenario::read(
            &Node::root(value, &path.display().to_string(), &findings),
            &path.with_file_name(""),
            &self.registry,
        );
        findings.conclude(scenario, Severity::Warning)
    }

    pub(crate) fn set_up(&self, app: &mut App) {
        (self.setup)(app);
    }

    fn headless_app(&self) -> App {
        let mut app = App::new();
        app.add_plugins((
            TaskPoolPlugin::default(),
            TimePlugin,
            TransformPlugin,
            PhysicsPlugins::default().with_collision_hooks::<level::PiecePairs>(),
            CharacterModulesPlugin,
            level::plugin,
        ));
        self.set_up(&mut app);
        app
    }

    /// Builds the level and the characters, ready for the first tick.
    pub fn start(&self, scenario: &Scenario) -> Simulation {
        let mut app = self.headless_app();
        app.insert_resource(Time::<Fixed>::from_hz(scenario.tick_rate))
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(0));
        app.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(std::time::Duration::from_secs(2));
        app.finish();
        app.cleanup();
        // Handing a tick's many small systems to threads costs more than running them.
        for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        app.world_mut().resource_mut::<ColliderTreeOptimization>().use_async_tasks = false;
        app.update();
        app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));

        let world = app.world_mut();
        let pieces = (0..scenario.level.pieces.len())
            .map(|index| scenario.level.spawn_piece(index, world, &mut |_, _| {}))
            .collect();
        let characters: Vec<_> = scenario.actors.iter().map(|actor| actor.spawn(world)).collect();
        world.flush();
        Simulation {
            indices: characters.iter().enumerate().map(|(index, &character)| (character, index)).collect(),
            next_entries: vec![0; characters.len()],
            app,
            scenario: scenario.clone(),
            pieces,
            characters,
            tick: 0,
            messages: default(),
            rule_events: default(),
        }
    }
}

impl Actor {
    pub(crate) fn spawn(&self, world: &mut World) -> Entity {
        let mut character = world.spawn((
            Transform::from_translation(self.at).looking_to(self.facing, self.up),
            CharacterUp(self.up),
        ));
        preset::switch(&mut character, self.preset.clone());
        character.id()
    }
}

/// One character after one tick: a line of a trace.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Frame {
    /// Counted from 1.
    pub tick: u64,
    /// In seconds, at the end of the tick.
    pub time: f64,
    /// Its index in the scenario.
    pub character: usize,
    /// Of its feet.
    pub position: Vec3,
    /// In the world: its own and its carrier's.
    pub velocity: Vec3,
    /// The way that it faces.
    pub facing: Vec3,
    /// The height of its body.
    pub height: f32,
    /// Whether it stands on something.
    pub grounded: bool,
    /// The module in the Movement slot.
    pub state: Option<&'static str>,
    /// The running modules of all slots, and then the passive ones.
    pub active: Vec<&'static str>,
    /// The names of its events.
    pub events: Vec<&'static str>,
    /// Each module's verdict, if the character has [`Verdicts`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdicts: Option<BTreeMap<&'static str, String>>,
    /// For each module that a rule or a near miss keeps from running, why, with names and figures.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub verdict_details: BTreeMap<&'static str, String>,
    /// The value of each of its meters.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub meters: BTreeMap<String, f32>,
    /// The modifiers that are on, if it has ever met a meter, a rule or a modifier.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub modifiers: Option<Vec<String>>,
    /// All that animation sees of it.
    #[serde(skip)]
    pub view: CharacterView,
}

/// A scenario that is being run. As an iterator, it yields each tick's frames until the end.
pub struct Simulation {
    app: App,
    scenario: Scenario,
    pieces: Vec<Entity>,
    characters: Vec<Entity>,
    indices: EntityHashMap<usize>,
    next_entries: Vec<usize>,
    tick: u64,
    messages: MessageCursor<CharacterMessage>,
    rule_events: MessageCursor<Emitted<RuleEvent>>,
}

impl Simulation {
    /// The app, to change between ticks.
    pub fn app(&mut self) -> &mut App {
        &mut self.app
    }

    /// The app's world.
    pub fn world(&self) -> &World {
        self.app.world()
    }

    /// The characters, in the scenario's order.
    pub fn characters(&self) -> &[Entity] {
        &self.characters
    }

    /// The pieces of the level, in its order.
    pub fn pieces(&self) -> &[Entity] {
        &self.pieces
    }

    /// Runs one tick, even past the scenario's end, and returns a frame for each character that
    /// still exists.
    pub fn step(&mut self) -> Vec<Frame> {
        let start = self.tick as f64 / self.scenario.tick_rate;
        for ((actor, &character), next) in
            self.scenario.actors.iter().zip(&self.characters).zip(&mut self.next_entries)
        {
            while let Some(entry) = actor.input.get(*next).filter(|entry| entry.is_due(start)) {
                if let Ok(mut character) = self.app.world_mut().get_entity_mut(character) {
                    entry.apply(&mut character);
                }
                *next += 1;
            }
        }
        self.app.update();
        self.tick += 1;

        let mut frames: Vec<_> = (0..self.characters.len()).map(|index| self.frame(index)).collect();
        let world = self.app.world();
        let events = self.messages.read(world.resource()).map(|it| (it.character, it.event.name()));
        let rule_events = self.rule_events.read(world.resource()).map(|it| (it.character, it.message.name()));
        for (character, event) in events.chain(rule_events) {
            if let Some(frame) = self.indices.get(&character).and_then(|&index| frames[index].as_mut()) {
                frame.events.push(event);
            }
        }
        frames.into_iter().flatten().collect()
    }

    fn frame(&self, index: usize) -> Option<Frame> {
        let character = self.world().get_entity(self.characters[index]).ok()?;
        let view = character.get::<CharacterView>()?.clone();
        let verdicts = character.get::<Verdicts>().map(|verdicts| {
            verdicts.iter().map(|ruling| (ruling.module.name, ruling.verdict.to_string())).collect()
        });
        let details = character.get::<Verdicts>().into_iter().flat_map(|verdicts| {
            let names = verdicts.iter().map(|ruling| ruling.module.name);
            names.filter_map(|name| Some((name, verdicts.detail(name)?.to_owned())))
        });
        let ledger = character.get::<CharacterState>()?.ledger();
        let meters = ledger.into_iter().flat_map(Ledger::meters);
        Some(Frame {
            tick: self.tick,
            time: self.tick as f64 / self.scenario.tick_rate,
            character: index,
            position: character.get::<Position>()?.0,
            velocity: character.get::<LinearVelocity>()?.0,
            facing: view.facing,
            height: view.height,
            grounded: view.grounded,
            state: view.state,
            active: [view.carrier, view.stance, view.state]
                .into_iter()
                .flatten()
                .chain(character.get::<CharacterState>()?.passives())
                .collect(),
            events: Vec::new(),
            verdicts,
            verdict_details: details.collect(),
            meters: meters.map(|(name, gauge)| (name.to_owned(), gauge.value)).collect(),
            modifiers: ledger.map(|ledger| ledger.modifiers().map(str::to_owned).collect()),
            view,
        })
    }
}

impl Iterator for Simulation {
    type Item = Vec<Frame>;

    fn next(&mut self) -> Option<Self::Item> {
        (self.tick < self.scenario.ticks()).then(|| self.step())
    }
}
