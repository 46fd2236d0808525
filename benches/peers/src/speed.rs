//! Timing the whole fixed tick.

use std::{
    collections::VecDeque,
    sync::{Arc, Barrier},
    time::{Duration, Instant},
};

use avian3d::prelude::*;
use bevy::{ecs::system::RunSystemOnce, prelude::*, tasks::ComputeTaskPool};
use bevy_character_modules::{CharacterSystems, Intent, stepping::Stepper};
use serde::{Deserialize, Serialize};

use crate::{
    controller::{Contacts, Controller, Game, SPEED, TICK},
    level,
    scenes::{Activity, Scene},
};

const WARM_UP_TICKS: u32 = 64;
const ROUND_TICKS: u32 = 32;
const BULLET_TICKS: usize = 32;

/// Milliseconds a tick: the median of the rounds' means.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Times {
    pub ours: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tnua: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ahoy: Option<f64>,
    /// The part of `ours` that is spent in `CharacterSystems`.
    pub our_systems: f64,
    /// A step of a snapshot of each of our characters.
    pub stepper: f64,
    /// With two threads: `our_systems` in the rounds in between, in which only one works.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_one_thread: Option<f64>,
}

const WHOLE: bool = true;
const PART: bool = false;

#[derive(Resource, Default)]
struct Clock<const IS_WHOLE: bool> {
    started: Option<Instant>,
    total: Duration,
}

impl<const IS_WHOLE: bool> Clock<IS_WHOLE> {
    fn start(mut clock: ResMut<Self>) {
        clock.started = Some(Instant::now());
    }

    fn stop(mut clock: ResMut<Self>) {
        let elapsed = clock.started.take().map(|started| started.elapsed());
        clock.total += elapsed.unwrap_or_default();
    }

    /// Milliseconds a tick since it was last read.
    fn read(app: &mut App) -> f64 {
        std::mem::take(&mut app.world_mut().resource_mut::<Self>().total).as_secs_f64() * 1e3
            / f64::from(ROUND_TICKS)
    }
}

fn add_clocks(app: &mut App) {
    use RunFixedMainLoopSystems::*;

    let whole = (
        Clock::<WHOLE>::start.after(BeforeFixedMainLoop).before(FixedMainLoop),
        Clock::<WHOLE>::stop.after(FixedMainLoop).before(AfterFixedMainLoop),
    );
    let part = (
        Clock::<PART>::start.after(PhysicsSystems::StepSimulation).before(CharacterSystems::Presets),
        Clock::<PART>::stop.after(CharacterSystems::Effects).before(PhysicsSystems::Writeback),
    );
    app.init_resource::<Clock<WHOLE>>().init_resource::<Clock<PART>>();
    app.add_systems(RunFixedMainLoop, whole).add_systems(FixedPostUpdate, part);
}

/// Plays a snapshot of each character on with its present input, in milliseconds for a step of all.
fn time_stepper(mut stepper: Stepper, characters: Query<(Entity, &Intent)>) -> f64 {
    let ghost = |(character, intent): (Entity, &Intent)| Some((stepper.snapshot(character)?, intent.clone()));
    let mut ghosts: Vec<_> = characters.iter().filter_map(ghost).collect();
    let started = Instant::now();
    for (ghost, intent) in &mut ghosts {
        (0..ROUND_TICKS).for_each(|_| stepper.advance(ghost, intent));
    }
    started.elapsed().as_secs_f64() * 1e3 / f64::from(ROUND_TICKS)
}

/// The stick of a walker on its curving path.
pub fn heading(walker: u32, tick: u32) -> Vec3 {
    let curve = if walker.is_multiple_of(2) { 0.6 } else { -0.8 };
    let heading = Vec2::from_angle(walker as f32 * 2.4 + curve * tick as f32 * TICK);
    Vec3::new(heading.x, 0.0, heading.y)
}

struct Walker {
    entity: Entity,
    feet: Vec3,
    travelled: f32,
    /// For how many ticks it has stood on a box that only a climb reaches.
    ticks_on_ledge: u32,
}

struct Contestant {
    scene: Scene,
    game: Game,
    walkers: Vec<Walker>,
    bullets: VecDeque<Entity>,
    tick: u32,
    whole: Vec<f64>,
    part: Vec<f64>,
    stepper: Vec<f64>,
    alone: Vec<f64>,
}

impl Contestant {
    fn new(scene: Scene, controller: Controller) -> Self {
        let mut game = Game::new(controller, &Game::preset_text(scene.kit, scene.contacts), add_clocks);
        scene.level.spawn(game.app.world_mut());
        if scene.has_paths {
            level::spawn_far_paths(game.app.world_mut());
        }
        let starts = (0..scene.count).map(|index| scene.level.start(index, scene.count));
        let walkers = starts
            .map(|feet| Walker {
                entity: game.spawn(feet, scene.contacts),
                feet,
                travelled: 0.0,
                ticks_on_ledge: 0,
            })
            .collect();
        let mut contestant = Self {
            scene,
            game,
            walkers,
            bullets: default(),
            tick: 0,
            whole: Vec::new(),
            part: Vec::new(),
            stepper: Vec::new(),
            alone: Vec::new(),
        };
        contestant.play(WARM_UP_TICKS);
        (contestant.whole, contestant.part) = default();
        contestant
    }

    fn play(&mut self, ticks: u32) {
        for tick in self.tick..self.tick + ticks {
            for (index, walker) in (0..).zip(&self.walkers) {
                let stick = if self.scene.activity == Activity::Idle {
                    Vec3::ZERO
                } else {
                    heading(index, tick * self.scene.level.tightness())
                };
                let jump = self.scene.activity == Activity::Jumping && (tick + 7 * index) % 64 < 24;
                self.game.steer(walker.entity, stick, jump);
            }
            if self.scene.has_bullets {
                self.shoot();
            }
            self.game.app.update();
            for walker in &mut self.walkers {
                let feet = self.game.feet(walker.entity);
                walker.travelled += feet.xz().distance(walker.feet.xz());
                let is_on_ledge =
                    (feet.y - level::LEDGE).abs() < 0.1 && (feet.y - walker.feet.y).abs() < 1e-3;
                walker.ticks_on_ledge += u32::from(is_on_ledge);
                walker.feet = feet;
            }
        }
        self.tick += ticks;
        self.whole.push(Clock::<WHOLE>::read(&mut self.game.app));
        self.part.push(Clock::<PART>::read(&mut self.game.app));
    }

    /// Plays a round while the pool's threads are held up, so that the main thread does all the work.
    fn play_alone(&mut self) {
        let pool = ComputeTaskPool::get();
        let gate = Arc::new(Barrier::new(pool.thread_num() + 1));
        for gate in vec![gate.clone(); pool.thread_num()] {
            pool.spawn(async move { (gate.wait(), gate.wait()) }).detach();
        }
        gate.wait();
        self.play(ROUND_TICKS);
        gate.wait();
        self.whole.pop();
        self.alone.extend(self.part.pop());
    }

    fn shoot(&mut self) {
        let world = self.game.app.world_mut();
        self.bullets.push_front(world.spawn(level::bullet()).id());
        self.bullets.drain(BULLET_TICKS.min(self.bullets.len())..).for_each(|old| _ = world.despawn(old));
    }

    /// A time means nothing unless everyone did what was asked.
    fn verify(&self) -> Result<(), String> {
        let fail =
            |what: String| Err(format!("{}, {}: {what}", self.scene.name, self.game.controller.name()));
        let has_fallen = |walker: &&Walker| {
            !walker.feet.is_finite() || walker.feet.y < self.scene.level.ground(walker.feet.xz()) - 0.6
        };
        if let Some(walker) = self.walkers.iter().find(has_fallen) {
            return fail(format!("a character fell through, to {}", walker.feet));
        }
        if self.scene.activity == Activity::Jumping {
            let climbers = self.walkers.iter().filter(|walker| walker.ticks_on_ledge >= 4).count();
            if self.game.controller == Controller::Ours && climbers * 20 < self.walkers.len() {
                return fail(format!("only {climbers} climbed onto a ledge"));
            }
        }
        let shares = self.walkers.iter().map(|walker| walker.travelled / (SPEED * TICK * self.tick as f32));
        let (mean, least) =
            (shares.clone().sum::<f32>() / self.walkers.len() as f32, shares.fold(1.0, f32::min));
        let is_wrong = match (self.scene.activity, self.scene.contacts) {
            (Activity::Idle, _) => mean > 0.01,
            (_, Contacts::Crowd) => mean < 0.1,
            (Activity::Jumping, _) => mean < 0.3 || least < 0.02,
            _ => mean < 0.5 || least < 0.05,
        };
        if is_wrong {
            fail(format!("they covered {mean:.2} of the distance asked for, and one {least:.2}"))
        } else {
            Ok(())
        }
    }
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Plays every scene and controller in turn, round after round, so that all meet the same machine.
pub fn time(scenes: &[Scene], rounds: u32) -> Result<Vec<Times>, String> {
    let entrants = scenes.iter().map(|scene| {
        scene.controllers.iter().map(|&controller| Contestant::new(*scene, controller)).collect()
    });
    let mut fields: Vec<Vec<_>> = entrants.collect();
    for _ in 0..rounds {
        for contestant in fields.iter_mut().flatten() {
            contestant.play(ROUND_TICKS);
            if contestant.scene.threads > 1 {
                contestant.play_alone();
            }
        }
    }
    fields.iter().flatten().try_for_each(Contestant::verify)?;
    for Contestant { game, stepper, .. } in fields.iter_mut().flatten() {
        if game.controller == Controller::Ours {
            stepper.extend((0..3).flat_map(|_| game.app.world_mut().run_system_once(time_stepper)));
        }
    }
    let times = fields.into_iter().map(|field| {
        let mut times = Times::default();
        for Contestant { game, whole, part, stepper, alone, .. } in field {
            match game.controller {
                Controller::Ours => {
                    times = Times {
                        ours: median(whole),
                        our_systems: median(part),
                        stepper: median(stepper),
                        on_one_thread: (!alone.is_empty()).then(|| median(alone)),
                        ..times
                    }
                }
                Controller::Tnua => times.tnua = Some(median(whole)),
                Controller::Ahoy => times.ahoy = Some(median(whole)),
            }
        }
        times
    });
    Ok(times.collect())
}
