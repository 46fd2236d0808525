//! Every public path of 0.1, and each function and field with its type. It only has to compile.
#![expect(dead_code, unused_imports, reason = "naming an item is the test")]

use std::{
    collections::BTreeMap,
    fmt::{Debug, Display},
    hash::Hash,
};

use avian3d::prelude::LayerMask;
use bevy::prelude::*;
use bevy_character_modules::{
    AddModule, CharacterEvent, CharacterMessage, CharacterModulesPlugin, CharacterMotor, CharacterPreset,
    CharacterSnapshot, CharacterSystems, CharacterUp, CharacterView, Climbable, Conveyor, Grabbable, Hold,
    Intent, IntentButton, KeyboardControls, KeyboardPlugin, Knock, LadderSurface, LaunchPad, NoGrab,
    PackedIntent, PoseHistory, Preset, Ruling, Slippery, Slot, Suspended, Teleport, Verdict, Verdicts,
    ViewDirection, Water,
    authoring::{
        Context, Cue, Demo, Field, Flight, Gravity, Ground, Hit, Hold as _, IntentButton as _, Landing,
        Module, ModuleInfo, Moment, Reason, Solid, SolidKind, Status, Stick, Surface, Until, Wall, WallHit,
    },
    metadata::{FieldInfo, Ink, ModuleRegistry, RegisteredModule, Schema, Setting, Settings, Sketch, Stroke},
    modules::{self, AirControl, ButtonMode, Facing, KeptVelocity, Steering},
    prelude::{
        AddModule as _, CharacterEvent as _, CharacterMessage as _, CharacterView as _, Intent as _,
        Teleport as _, presets as _,
    },
    presets,
    scenario::{Frame, JumpFigures, Measurements, Problem, Problems, Scenario, Simulation, Simulator},
};
use serde::{Serialize, de::DeserializeOwned};

type Name = &'static str;
type Names = &'static [Name];

/// Checks the type of each expression.
macro_rules! types {
    ($($value:expr => $kind:ty,)*) => { $(let _: $kind = $value;)* };
}

/// Checks that each type has each of some traits.
macro_rules! implement {
    ($($kind:ty),* => $($bounds:tt)*) => {{
        fn check<T: $($bounds)*>() {}
        $(check::<$kind>();)*
    }};
}

fn traits() {
    implement!(CharacterMotor, CharacterUp, CharacterPreset, Suspended => Component + Reflect + Clone + Debug + Default);
    implement!(Climbable, Conveyor, Grabbable, LadderSurface, LaunchPad, NoGrab, Slippery, Water => Surface + Reflect + Copy + Debug + Default);
    implement!(Intent, KeyboardControls => Component + Clone + Debug + Default + PartialEq + Serialize + DeserializeOwned);
    implement!(CharacterView, ViewDirection, CharacterMotor, CharacterUp => Component + Clone + Debug + Default + PartialEq);
    implement!(Verdicts, Sketch, PoseHistory => Component + Clone + Debug + Default);
    implement!(CharacterSnapshot => Component + Clone);
    implement!(IntentButton => Component + Copy + Debug + Ord + Hash + Serialize + DeserializeOwned + TryFrom<String> + Into<String>);
    implement!(PackedIntent => Copy + Debug + Default + Eq + Hash + Serialize + DeserializeOwned);
    implement!(Teleport, Knock => EntityCommand<Out = ()> + Copy + Debug);
    implement!(CharacterMessage => Message + Copy + Debug + PartialEq);
    implement!(CharacterEvent, Hold, Flight, Gravity, Ground, Landing, Moment, WallHit, Until, Stroke => Copy + Debug + PartialEq + Send + Sync);
    implement!(Verdict, Status, Stick, SolidKind, Ink, AirControl, ButtonMode, Facing, KeptVelocity, Steering => Copy + Debug + Eq);
    implement!(Cue, Demo, Field, Hit, ModuleInfo, Ruling, Solid, Wall, PoseHistory => Copy + Debug + Send + Sync);
    implement!(Gravity, Landing, Moment, Settings, Problems => Default);
    implement!(Moment => PartialOrd);
    implement!(Slot => Copy + Debug + Ord + Hash + Serialize);
    implement!(CharacterSystems => SystemSet + Copy + Eq + Hash);
    implement!(Verdict, Setting, Problem => Display);
    implement!(Setting, Settings, Frame, Measurements, JumpFigures => Clone + Debug + PartialEq + Serialize);
    implement!(FieldInfo, Schema, RegisteredModule, Scenario => Clone + Debug + Send + Sync);
    implement!(ModuleRegistry, Simulator => Resource + Clone + Default);
    implement!(Preset => Asset + Clone + Debug + PartialEq);
    implement!(Problems => std::error::Error + Clone + PartialEq + From<Problem> + Send + Sync);
    implement!(Simulation => Iterator<Item = Vec<Frame>>);
    implement!(CharacterModulesPlugin, KeyboardPlugin => Plugin + Copy + Debug + Default);
}

fn a_game(
    app: &mut App,
    intent: &mut Intent,
    view: &CharacterView,
    snapshot: &CharacterSnapshot,
    entity: Entity,
) {
    use CharacterSystems::{Effects, Presets, Simulate, Sync};
    let button = IntentButton::new("own");
    app.add_plugins(CharacterModulesPlugin::in_schedule(FixedUpdate))
        .add_module::<modules::Jump>()
        .configure_sets(FixedUpdate, (Presets, Sync, Simulate, Effects).chain())
        .add_systems(Last, (CharacterSnapshot::save_all, CharacterSnapshot::restore_all));
    snapshot.restore(&mut app.world_mut().entity_mut(entity));
    intent.set(button, true);
    intent.tap(button);
    intent.hold_only(&[button]);
    types! {
        [presets::RETRO_PLATFORMER, presets::MODERN_PLATFORMER, presets::FIRST_PERSON, presets::STEALTH, presets::ARENA_SHOOTER, modules::Jump::FLIGHT] => [Name; 6],
        [IntentButton::JUMP, IntentButton::CROUCH, IntentButton::SPRINT, IntentButton::DASH, IntentButton::ATTACK, IntentButton::FLY] => [IntentButton; 6],
        button.name() => &str,
        (intent.movement, intent.look, intent.root_velocity, intent.is_held(button)) => (Vec3, Vec3, Option<Vec3>, bool),
        [intent.held(), intent.pressed()] => [&[IntentButton]; 2],
        [Intent::moving(Vec3::X), PackedIntent::take(intent, &[button]).unpack(&[button])] => [Intent; 2],
        Teleport::to(Vec3::X).facing(Dir3::X) => Teleport,
        CharacterSnapshot::take(app.world().entity(entity)) => Option<CharacterSnapshot>,
        (snapshot.view(), snapshot.position(), snapshot.checksum()) => (&CharacterView, Vec3, u64),
        [view.state, view.stance, view.carrier, view.flight] => [Option<Name>; 4],
        (view.phase, view.grounded, view.crushed, view.hold) => (Name, bool, bool, Option<Hold>),
        [view.velocity, view.facing, view.up] => [Vec3; 3],
        [view.progress, view.flight_time, view.speed, view.attempted_speed, view.turn_rate, view.height] => [f32; 6],
        [view.standing_height, view.radius, view.eye_height, view.tightness, view.stepped, view.displaced] => [f32; 6],
        ([Slot::Carry, Slot::Stance, Slot::Movement], Slot::Carry.kind()) => ([Slot; 3], Name),
        (AirControl::Direct, ButtonMode::Hold, Facing::Move, Steering::Facing, [KeptVelocity::All, KeptVelocity::None]) => (_, _, _, _, _),
    }
}

fn messages(message: CharacterMessage, verdicts: &Verdicts) {
    types! { (message.character, message.event.name()) => (Entity, Name), }
    match message.event {
        CharacterEvent::StateChanged { slot, from, to, .. } => {
            types! { (slot, from, to) => (Slot, Option<Name>, Option<Name>), }
        }
        CharacterEvent::Jumped { flight: name, .. } | CharacterEvent::Custom(name) => {
            types! { name => Name, }
        }
        CharacterEvent::Landed { collider, speed, .. } => {
            types! { (collider, speed) => (Entity, f32), }
        }
        CharacterEvent::Stepped { height, .. } => {
            types! { height => f32, }
        }
        CharacterEvent::Hit { collider, point, normal, speed, .. } => {
            types! { (collider, point, normal, speed) => (Entity, Vec3, Vec3, f32), }
        }
        CharacterEvent::Crushed { collider, .. } => {
            types! { collider => Entity, }
        }
        _ => {}
    }
    types! {
        CharacterEvent::Teleported => CharacterEvent,
        [Verdict::Running, Verdict::Fired, Verdict::Ended, Verdict::Disabled] => [Verdict; 4],
        [Verdict::Outranked, Verdict::Blocked, Verdict::MissingNeed, Verdict::NotEligible] => [fn(Name) -> Verdict; 4],
        verdicts.get("Jump") => Option<Verdict>,
        verdicts.iter().next().map(|ruling: &Ruling| (ruling.module, ruling.priority, ruling.verdict)) => Option<(&'static ModuleInfo, i32, Verdict)>,
    }
}

fn declarations() {
    const INFO: ModuleInfo = ModuleInfo::state("", "")
        .family("")
        .needs(&[])
        .provides(&[])
        .committed()
        .holding()
        .interrupt()
        .without_stances()
        .restful();
    const FLIGHT: Flight = Flight::new("")
        .gravity_scale(1.0)
        .control(1.0)
        .control_delay(1.0)
        .free_speed(1.0)
        .forbidding(&[Flight::HANG, Flight::DIVE])
        .cut_by(IntentButton::JUMP, 1.0);
    const CUE: Cue = Cue::new(Stick::Still, &[], Until::Seconds(1.0)).holding(&[]);
    const DEMO: Demo = Demo::new("", "", &[Cue::RUN_UP, Cue::jump(Stick::Back, Until::Apex)]);
    let gravity = const { Gravity::new(1.0, 1.0) }.scaled(1.0);
    types! {
        const { [ModuleInfo::stance("", ""), ModuleInfo::carrier("", "")] } => [ModuleInfo; 2],
        (INFO.name, INFO.summary, INFO.family, INFO.slot, INFO.needs, INFO.provides, INFO.title()) => (Name, Name, Name, Slot, Names, Names, String),
        [INFO.is_committed, INFO.is_holding, INFO.is_interrupt, INFO.vetoes_stances, INFO.is_restful, INFO.meets("")] => [bool; 6],
        (FLIGHT.name, FLIGHT.forbids, FLIGHT.cut, Flight::FALL.allows("")) => (Name, Names, Option<(IntentButton, f32)>, bool),
        [FLIGHT.gravity_scale, FLIGHT.control, FLIGHT.control_delay, FLIGHT.free_speed] => [f32; 4],
        [gravity.rising, gravity.falling, gravity.terminal_speed, gravity.soft_speed, gravity.speed_to_rise(1.0), gravity.rise_from(1.0)] => [f32; 6],
        gravity.advance(1.0, 1.0) => (f32, f32),
        (CUE.stick, [CUE.press, CUE.keep], CUE.until) => (Stick, [&'static [IntentButton]; 2], Until),
        (DEMO.title, DEMO.flight, DEMO.cues) => (Name, Name, &'static [Cue]),
        (Stick::Forward, [Until::TopSpeed, Until::Landed, Until::Wall], [Status::Running, Status::Resting, Status::Done]) => (_, _, _),
        [Field::PLAIN, Field::METRES, Field::SECONDS, Field::SPEED, Field::ACCELERATION, Field::DEGREES, Field::TURN_RATE] => [Field; 7],
        const { Field::unit("").min(0.0).max(1.0).group("") } => Field,
        <modules::Jump as Module>::DEMOS => &'static [Demo],
        (<modules::Crouch as Module>::State::default(), <modules::GroundMove as Module>::State::default()) => (bool, f32),
        <modules::AirJump as Module>::State::default().0 => u32,
    }
}

/// A game's module that hands its work to a built-in writes these types out.
fn associated_types() {
    fn finds<M: Module<Found = F>, F>() {}
    fn keeps<M: Module<State = S>, S>() {}
    macro_rules! pin {
        ($check:ident $type:ty: $($module:ident)*) => { $($check::<modules::$module, $type>();)* };
    }
    pin!(finds (): AirJump AirMove Backflip Crouch CrouchSlide Dash Dive Fly Glide GroundMove GroundPound Jump
        LongJump PlatformRide RootMotion SideFlip Skid SlopeSlide Sprint StrafeMove Swim WallRun WallSlide);
    pin!(finds (Flight, f32): ChainJump);
    pin!(finds Hold: ClimbWall LedgeGrab);
    pin!(finds Option<Vec3>: Knockback);
    pin!(finds (Vec3, Vec3): WallJump);
    pin!(finds <modules::LedgeShimmy as Module>::State: LedgeShimmy);
    pin!(keeps (): AirMove Backflip ChainJump Dive Fly Glide GroundPound Jump LongJump RootMotion SideFlip
        StrafeMove WallJump);
    pin!(keeps bool: Crouch Sprint);
}

fn a_module(ctx: &mut Context<'_>, solid: Solid, hit: Hit, wall: Wall, ground: Ground, wall_hit: WallHit) {
    let (v, button, now) = (Vec3::X, IntentButton::JUMP, ctx.now());
    let hold = Hold::new("", solid.collider, v, v);
    types! {
        [ctx.dt(), ctx.since(now), ctx.state_time(), ctx.height_of(v), ctx.height(), ctx.girth()] => [f32; 6],
        [ctx.upward_speed(), ctx.speed_scale(), ctx.air_control(), ctx.slope(v)] => [f32; 4],
        [ctx.within(1.0, now), ctx.just_started(), ctx.held(button), ctx.pressed(button), ctx.pressed_within(1.0, button)] => [bool; 5],
        [ctx.take_press(button), ctx.is_grounded(), ctx.is_running(""), ctx.is_carried(), ctx.stances_vetoed()] => [bool; 5],
        [ctx.stand(1.0), ctx.can_stand(), ctx.is_near(1.0, |solid: &Solid| solid.is_sensor), ctx.is_floor(v)] => [bool; 4],
        [ctx.stick(), ctx.movement(), ctx.look(), ctx.up(), ctx.level(v), ctx.feet(), ctx.at_height(1.0)] => [Vec3; 7],
        [ctx.facing(), ctx.velocity(), ctx.level_velocity(), ctx.shift(v)] => [Vec3; 4],
        [ctx.stick_direction(), ctx.root_velocity(), ctx.knock(), ctx.ride(&solid, true)] => [Option<Vec3>; 4],
        (ctx.motor(), ctx.flight(), ctx.ground(), ctx.hold(), ctx.last_phase()) => (&CharacterMotor, &Flight, Option<Ground>, Option<Hold>, Name),
        ([ctx.flight_start(), ctx.grounded_at()], ctx.running_since("")) => ([Moment; 2], Option<Moment>),
        ([ctx.gravity(), ctx.flight_gravity()], [ctx.wall_hit(), ctx.blocked_by()]) => ([Gravity; 2], [Option<WallHit>; 2]),
        [ctx.ray(v, v), ctx.ray_among(v, v, |_| true), ctx.sweep(v), ctx.sweep_from(v, 1.0, v), ctx.nearest(v, 1.0, |_| true)] => [Option<Hit>; 5],
        (ctx.wall(v, 1.0, 1.0, 1.0), [ctx.solid(solid.body), ctx.inside::<Water>(v)]) => (Option<Wall>, [Option<Solid>; 2]),
        (ctx.local_bounds(&solid), ctx.surface::<Water>(&solid)) => (Option<(Vec3, Vec3)>, Option<&Water>),
        [ctx.consume(button), ctx.set_speed_scale(1.0), ctx.set_stance_height(1.0), ctx.set_tightness(1.0)] => [(); 4],
        [ctx.set_gravity(default()), ctx.set_hold(hold), ctx.set_phase("", 1.0), ctx.announce(""), ctx.draw(v, v, ""), ctx.label_probe("")] => [(); 6],
        [ctx.set_velocity(v), ctx.set_drift(v), ctx.face(v), ctx.turn_toward(v, 1.0), ctx.walk(v), ctx.fly(v), ctx.surf(v)] => [(); 7],
        [ctx.fly_under(default(), v), ctx.coast(v), ctx.float(v), ctx.move_through([v]), ctx.convey(v)] => [(); 5],
        [ctx.launch(Flight::FALL, v), ctx.jump(Flight::FALL, 1.0, v), ctx.leap(Flight::FALL, v)] => [(); 3],
        (ctx.landing().at, ctx.landing().flight, ctx.landing().speed) => (Moment, Name, f32),
        (hold.kind, hold.collider, hold.point, hold.normal) => (Name, Entity, Vec3, Vec3),
        (wall_hit.at, wall_hit.collider, wall_hit.normal, wall_hit.velocity) => (Moment, Entity, Vec3, Vec3),
        (hit.solid, hit.distance, hit.point, hit.normal) => (Solid, f32, Vec3, Vec3),
        (wall.hit, wall.outward, wall.distance) => (Hit, Vec3, f32),
        (ground.collider, ground.point, ground.normal) => (Entity, Vec3, Vec3),
        (solid.kind, solid.layers, solid.position(), solid.rotation(), solid.has_moved()) => (SolidKind, LayerMask, Vec3, Quat, bool),
        [SolidKind::Fixed, SolidKind::Kinematic, SolidKind::Dynamic, SolidKind::Character] => [SolidKind; 4],
    }
}

fn a_tool(
    registry: &ModuleRegistry,
    module: &RegisteredModule,
    field: &FieldInfo,
    preset: &Preset,
    stroke: Stroke,
) {
    let (schema, sketch) = (module.schema(), Sketch::of(""));
    types! {
        (registry.iter().next(), registry.get(""), registry.by_rank(), registry.motor()) => (Option<&RegisteredModule>, Option<&RegisteredModule>, Vec<&RegisteredModule>, &Schema),
        (module.info(), module.default_priority()) => (&'static ModuleInfo, i32),
        (schema.doc(), schema.fields(), schema.defaults()) => (String, &[FieldInfo], Settings),
        (field.name, &field.label, &field.doc, field.group, field.unit) => (Name, &String, &String, Option<Name>, Name),
        (field.min, field.max, field.choices, &field.default, field.range(), field.is_common()) => (f32, f32, Names, &Setting, String, bool),
        [Setting::Number(1_f32), Setting::Whole(1_i64), Setting::Flag(true), Setting::Layers(1_u32), Setting::Vector(Vec3::X)] => [Setting; 5],
        [Setting::Choice, Setting::Text] => [fn(String) -> Setting; 2],
        (preset.name(), preset.description(), preset.module("")) => (&str, &str, Option<&Settings>),
        (preset.motor().get(""), preset.motor().iter().next()) => (Option<&Setting>, Option<(Name, &Setting)>),
        Preset::apply_to => fn(&Preset, &mut EntityWorldMut),
        (sketch.module(), sketch.strokes()) => (Name, &[Stroke]),
        (stroke.from, stroke.to, [stroke.ink, Ink::Hit, Ink::Miss, Ink::Guide], stroke.label) => (Vec3, Vec3, [Ink; 4], Name),
    }
}

fn a_test(scenario: &Scenario, preset: &Preset, problems: &Problems, frame: Frame, jump: JumpFigures) {
    let simulator = Simulator::new(|_: &mut App| {});
    let mut simulation: Simulation = simulator.start(scenario);
    let [measured, _]: [Measurements; 2] = [simulator.measure(preset), simulator.measure_at(preset, 64_f64)];
    types! {
        [simulator.open_scenario(""), simulator.parse_scenario("")] => [Result<Scenario, Problems>; 2],
        (simulator.parse_preset(""), simulator.modules(), scenario.ticks()) => (Result<Preset, Problems>, &ModuleRegistry, u64),
        (simulation.step(), simulation.app()) => (Vec<Frame>, &mut App),
        (simulation.world(), simulation.characters(), simulation.pieces()) => (&World, &[Entity], &[Entity]),
        problems.iter().map(Problem::is_warning).next() => Option<bool>,
        (frame.tick, frame.time, frame.character, frame.height, frame.grounded, frame.state) => (u64, f64, usize, f32, bool, Option<Name>),
        ([frame.position, frame.velocity, frame.facing], [frame.active, frame.events]) => ([Vec3; 3], [Vec<Name>; 2]),
        (frame.verdicts, frame.view) => (Option<BTreeMap<Name, String>>, CharacterView),
        (measured.rows(), measured.name, measured.top_speed, measured.jumps) => (Vec<(Name, String)>, String, f32, Vec<JumpFigures>),
        [measured.sprint_speed, measured.time_to_top_speed, measured.stopping_distance, measured.widest_gap, measured.highest_ledge, measured.lowest_gap] => [Option<f32>; 6],
        (jump.name, [jump.apex, jump.air_time, jump.range], jump.path) => (Name, [f32; 3], Vec<Vec2>),
    }
}

#[cfg(feature = "editor")]
fn with_every_feature(app: &mut App, player: Entity) -> std::process::ExitCode {
    use bevy_character_modules::{
        CharacterCamera, CharacterCameraPlugin, Figure, FigurePlugin, Perspective, cli,
        editor::CharacterEditorPlugin,
        enhanced_input::{CharacterInput, CharacterInputPlugin, HoldButton, InputBindings, Look, Steer},
    };

    implement!(CharacterCameraPlugin, FigurePlugin, CharacterEditorPlugin, CharacterInputPlugin => Plugin + Copy + Debug + Default);
    implement!(CharacterCamera, Figure => Component + Reflect + Clone + Debug + Default);
    implement!(HoldButton, Look, Steer => bevy_enhanced_input::prelude::InputAction);
    implement!(CharacterInput => Component + Copy + Debug + Default);
    CharacterCamera::first_person(player).turn(Vec2::X);
    types! { Perspective::ThirdPerson => Perspective, }
    app.world_mut().spawn((InputBindings::default().actions(), CharacterCamera::third_person(player)));
    cli::run(|_: &mut App| {})
}

/// A private field can take these away unseen.
fn auto_traits() {
    fn is_send<T: Send>() {}
    fn is_unwind_safe<T: std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {}
    is_send::<Context>();
    is_unwind_safe::<(ModuleRegistry, RegisteredModule, Schema)>();
}
