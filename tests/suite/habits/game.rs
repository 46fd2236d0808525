//! An app as a game builds it, played in frames of its own length over Bevy's 64 Hz tick.

use std::time::Duration;

use avian3d::prelude::*;
use bevy::{
    ecs::{message::MessageCursor, schedule::SingleThreadedExecutor},
    log::Level,
    time::TimeUpdateStrategy,
};

use crate::harness::*;

pub struct Game {
    pub app: App,
    pub frame_rate: f32,
    pub player: Entity,
    pub floor: Entity,
    /// The player's, since they were last counted.
    pub events: Vec<CharacterEvent>,
    cursor: MessageCursor<CharacterMessage>,
}

/// A body that walks at 5 m/s, jumps 1.2 m, rides and can be knocked.
pub fn walker() -> impl Bundle {
    let modules = (GroundMove::default(), AirMove::default(), Jump::default());
    (CharacterMotor::default(), modules, PlatformRide::default(), Knockback::default())
}

/// A box by its size and its centre.
pub fn cuboid(size: [f32; 3], center: [f32; 3]) -> (Collider, Transform) {
    (Collider::cuboid(size[0], size[1], size[2]), Transform::from_translation(center.into()))
}

/// Plays a test at 30, 60 and 144 frames a second.
pub fn at_each_frame_rate(test: impl Fn(Game)) {
    at_each_frame_rate_with(|_| {}, test);
}

/// The same, with more plugins.
pub fn at_each_frame_rate_with(setup: impl Fn(&mut App), test: impl Fn(Game)) {
    for frame_rate in [30.0, 60.0, 144.0] {
        println!("at {frame_rate} frames a second");
        test(Game::new(frame_rate, |app| {
            let assets = AssetPlugin { watch_for_changes_override: Some(false), ..default() };
            app.add_plugins((assets, PhysicsPlugins::default(), CharacterModulesPlugin));
            setup(app);
        }));
    }
}

impl Game {
    /// A walker at the origin, on a floor whose top is at 0.
    pub fn new(frame_rate: f32, setup: impl FnOnce(&mut App)) -> Self {
        log::start();
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin)).init_resource::<ButtonInput<KeyCode>>();
        setup(&mut app);
        app.finish();
        app.cleanup();
        let floor =
            app.world_mut().spawn((RigidBody::Static, cuboid([400.0, 1.0, 400.0], [0.0, -0.5, 0.0]))).id();
        let player = app.world_mut().spawn(walker()).id();
        // Lines of the log are kept only on the test's own thread.
        for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        let mut game = Self { app, frame_rate, player, floor, events: Vec::new(), cursor: default() };
        game.play(0.2).events.clear();
        game
    }

    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world().spawn(bundle).id()
    }

    pub fn player(&mut self) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(self.player)
    }

    pub fn get<C: Component>(&self) -> &C {
        self.app.world().get(self.player).unwrap()
    }

    pub fn intent(&mut self) -> Mut<'_, Intent> {
        self.app.world_mut().get_mut(self.player).unwrap()
    }

    pub fn stick(&mut self, stick: Vec3) -> &mut Self {
        self.intent().movement = stick;
        self
    }

    pub fn queue(&mut self, command: impl EntityCommand<Out = ()>) -> &mut Self {
        command.apply(self.player());
        self
    }

    pub fn keys(&mut self) -> Mut<'_, ButtonInput<KeyCode>> {
        self.app.world_mut().resource_mut()
    }

    pub fn feet(&self) -> Vec3 {
        self.get::<Position>().0
    }

    pub fn view(&self) -> &CharacterView {
        self.get()
    }

    /// Where an entity is on the screen.
    pub fn drawn(&self, entity: Entity) -> GlobalTransform {
        *self.app.world().get(entity).unwrap()
    }

    pub fn frame_of(&mut self, seconds: f32) -> &mut Self {
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(seconds)));
        self.app.update();
        self.keys().clear();
        let messages = self.cursor.read(self.app.world().resource::<Messages<CharacterMessage>>());
        self.events
            .extend(messages.filter(|message| message.character == self.player).map(|message| message.event));
        self
    }

    pub fn frame(&mut self) -> &mut Self {
        self.frame_of(1.0 / self.frame_rate)
    }

    pub fn play(&mut self, seconds: f32) -> &mut Self {
        self.watch(seconds, |_| {})
    }

    /// Plays, and looks at each frame.
    pub fn watch(&mut self, seconds: f32, mut look: impl FnMut(&mut Self)) -> &mut Self {
        (0..(seconds * self.frame_rate).round() as u32).for_each(|_| look(self.frame()));
        self
    }

    /// Plays until something is so that waits for another thread.
    #[track_caller]
    pub fn until_loaded(&mut self, is_so: impl Fn(&mut Self) -> bool) -> &mut Self {
        let mut wait = || {
            std::thread::sleep(Duration::from_millis(1));
            is_so(self.frame())
        };
        assert!((0..30_000).any(|_| wait()));
        self
    }

    /// How many of its events have had this name, since this was last asked.
    pub fn count(&mut self, name: &str) -> usize {
        self.events.extract_if(.., |event| event.name() == name).count()
    }

    /// The errors and warnings since this was last asked.
    pub fn complaints(&self) -> Vec<String> {
        [log::take(Level::ERROR), log::warnings()].concat()
    }
}
