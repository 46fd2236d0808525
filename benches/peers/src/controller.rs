//! The three controllers behind one interface, each set up as its own docs advise.

use avian3d::prelude::*;
use bevy::{
    ecs::schedule::SingleThreadedExecutor,
    input::InputPlugin,
    prelude::*,
    time::{Stopwatch, TimePlugin, TimeUpdateStrategy},
};
use bevy_ahoy::{AhoyPlugins, CharacterController, input::AccumulatedInput};
use bevy_character_modules::prelude::*;
use bevy_enhanced_input::EnhancedInputPlugin;
use bevy_tnua::{
    builtins::{TnuaBuiltinJump, TnuaBuiltinJumpConfig, TnuaBuiltinWalk, TnuaBuiltinWalkConfig},
    prelude::{TnuaConfig, TnuaController, TnuaControllerPlugin, TnuaScheme},
};
use bevy_tnua_avian3d::{TnuaAvian3dPlugin, TnuaAvian3dSensorShape};

use crate::scenes::Kit;

pub const SPEED: f32 = 6.0;
pub const TICK: f32 = 1.0 / 64.0;
const JUMP_HEIGHT: f32 = 2.9;
const RADIUS: f32 = 0.3;
const LEVEL: LayerMask = LayerMask::DEFAULT;
const CHARACTERS: LayerMask = LayerMask(2);
const MODERN: &str = r#"extends: "modern_platformer","#;
const TRAVERSAL: &str = r#""Vault": (), "Roll": (), "Zipline": (), "Grind": (), "Balance": (), "Pole": (), "MonkeyBars": (), "Swing": ()"#;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Controller {
    Ours,
    Tnua,
    Ahoy,
}

/// What a character meets.
#[derive(Clone, Copy, PartialEq)]
pub enum Contacts {
    /// The level, with no contact pairs where the controller can do without them.
    Lean,
    /// The level, by `CollisionLayers` alone.
    OutOfTheBox,
    /// The level and each other.
    Crowd,
    /// As `Lean`, and nothing can hit it.
    NoCollider,
}

#[derive(TnuaScheme)]
#[scheme(basis = TnuaBuiltinWalk)]
enum Scheme {
    Jump(TnuaBuiltinJump),
}

/// One controller in an app of its own.
pub struct Game {
    pub app: App,
    pub controller: Controller,
    preset: Handle<Preset>,
    config: Handle<SchemeConfig>,
}

impl Controller {
    pub const ALL: [Self; 3] = [Self::Ours, Self::Tnua, Self::Ahoy];

    pub fn name(self) -> &'static str {
        match self {
            Self::Ours => "ours",
            Self::Tnua => "tnua",
            Self::Ahoy => "ahoy",
        }
    }

    /// From the feet up to the entity's origin.
    fn origin(self) -> Vec3 {
        Vec3::Y
            * match self {
                Self::Ours => 0.0,
                Self::Tnua => 1.075,
                Self::Ahoy => 0.92,
            }
    }
}

/// Half of the modifiers are timed. The factors on the speed cancel, so the walk is the same.
fn rulebook() -> String {
    let modifiers = String::from_iter((0..10).map(|index| {
        let (factor, seconds) = if index % 2 == 0 { (2.0, "seconds: 600,") } else { (0.5, "") };
        format!(
            r#""m{index}": (starts_on: true, {seconds} scale: {{"GroundMove.speed": {factor}}}, add: {{"Dash.speed": 1}}),"#
        )
    }));
    format!(
        r#"modifiers: {{{modifiers}}},
        meters: {{"stamina": (max: 600, refill: 1, refill_when: ["grounded"]), "food": (max: 600)}},
        rules: {{
            "GroundMove": (drain: {{"stamina": 1, "food": 1}}),
            "Dash": (cost: {{"stamina": 40}}, cooldown: 1),
            "AirJump": (when: ["m9"]),
        }},"#
    )
}

impl Game {
    /// `preset` is the text of ours.
    pub fn new(controller: Controller, preset: &str, extra: impl FnOnce(&mut App)) -> Self {
        let mut app = App::new();
        app.add_plugins((
            TaskPoolPlugin::default(),
            TimePlugin,
            TransformPlugin,
            AssetPlugin::default(),
            PhysicsPlugins::default(),
        ));
        match controller {
            Controller::Ours => app.add_plugins(CharacterModulesPlugin),
            Controller::Tnua => app.add_plugins((
                TnuaControllerPlugin::<Scheme>::new(FixedUpdate),
                TnuaAvian3dPlugin::new(FixedUpdate),
            )),
            Controller::Ahoy => app.add_plugins((InputPlugin, EnhancedInputPlugin, AhoyPlugins::default())),
        };
        extra(&mut app);
        app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        app.finish();
        app.cleanup();
        let world = app.world_mut();
        // Nothing runs beside the main thread but the parallel loops of the compute pool.
        world.resource_mut::<avian3d::collider_tree::ColliderTreeOptimization>().use_async_tasks = false;
        for (_, schedule) in world.resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        let preset = world.get_resource_mut::<Assets<Preset>>().map(|mut presets| {
            presets.add(bevy_character_modules::scenario::Simulator::default().parse_preset(preset).unwrap())
        });
        let config = world.get_resource_mut::<Assets<SchemeConfig>>().map(|mut configs| {
            configs.add(SchemeConfig {
                basis: TnuaBuiltinWalkConfig {
                    speed: SPEED,
                    float_height: Controller::Tnua.origin().y,
                    ..default()
                },
                jump: TnuaBuiltinJumpConfig { height: JUMP_HEIGHT, ..default() },
            })
        });
        Self { app, controller, preset: preset.unwrap_or_default(), config: config.unwrap_or_default() }
    }

    pub fn preset_text(kit: Kit, contacts: Contacts) -> String {
        let solid_layers =
            if matches!(contacts, Contacts::Lean | Contacts::NoCollider) { LEVEL.0 } else { 0 };
        let (base, more) = match kit {
            Kit::FourModules => ("", r#""Jump": (), "LedgeGrab": ()"#),
            Kit::WithTraversal => (MODERN, TRAVERSAL),
            Kit::ModernPlatformer | Kit::WithRules => (MODERN, ""),
        };
        let rulebook = if kit == Kit::WithRules { rulebook() } else { String::new() };
        format!(
            r#"({base} {rulebook} motor: (solid_layers: {solid_layers}), modules: {{"GroundMove": (speed: {SPEED}, acceleration: 37.8), "AirMove": (speed: {SPEED}), {more}}})"#
        )
    }

    pub fn spawn(&mut self, feet: Vec3, contacts: Contacts) -> Entity {
        let solid = if contacts == Contacts::Crowd { LEVEL | CHARACTERS } else { LEVEL };
        let needs_pairs = self.controller == Controller::Tnua
            || matches!(contacts, Contacts::OutOfTheBox | Contacts::Crowd);
        let layers = CollisionLayers::new(CHARACTERS, if needs_pairs { solid } else { LayerMask::NONE });
        let mut character = self
            .app
            .world_mut()
            .spawn((Transform::from_translation(feet + self.controller.origin()), layers));
        match self.controller {
            Controller::Ours => character.insert(CharacterPreset(self.preset.clone())),
            Controller::Tnua => character.insert((
                RigidBody::Dynamic,
                Collider::capsule(RADIUS, 0.85),
                LockedAxes::new().lock_rotation_x().lock_rotation_z(),
                TnuaController::<Scheme>::default(),
                TnuaConfig::<Scheme>(self.config.clone()),
                TnuaAvian3dSensorShape(Collider::cylinder(RADIUS - 0.01, 0.0)),
            )),
            Controller::Ahoy => character.insert((
                CharacterController {
                    speed: SPEED,
                    jump_height: JUMP_HEIGHT,
                    filter: SpatialQueryFilter::from_mask(solid),
                    ..default()
                },
                Collider::cylinder(RADIUS, 1.8),
            )),
        };
        if contacts == Contacts::NoCollider {
            character.insert((ColliderDisabled, RigidBodyDisabled));
        }
        character.id()
    }

    /// The input for the next tick.
    pub fn steer(&mut self, character: Entity, stick: Vec3, jump: bool) {
        let mut character = self.app.world_mut().entity_mut(character);
        match self.controller {
            Controller::Ours => {
                let mut intent = character.get_mut::<Intent>().unwrap();
                intent.movement = stick;
                intent.set(IntentButton::JUMP, jump);
            }
            Controller::Tnua => {
                let mut controller = character.get_mut::<TnuaController<Scheme>>().unwrap();
                controller.initiate_action_feeding();
                controller.basis =
                    TnuaBuiltinWalk { desired_motion: stick, desired_forward: Dir3::new(stick).ok() };
                if jump {
                    controller.action(Scheme::Jump(default()));
                }
            }
            Controller::Ahoy => {
                let ahead = character.get::<bevy_ahoy::CharacterControllerState>().unwrap().orientation;
                let (stick, mut input) =
                    (ahead.inverse() * stick, character.get_mut::<AccumulatedInput>().unwrap());
                input.last_movement = Some(Vec2::new(stick.x, -stick.z));
                if jump {
                    (input.jumped, input.mantled) = (Some(Stopwatch::new()), Some(Stopwatch::new()));
                }
            }
        }
    }

    pub fn feet(&self, character: Entity) -> Vec3 {
        self.app.world().get::<Position>(character).unwrap().0 - self.controller.origin()
    }
}
