use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*};

/// Walks and runs where the stick points.
///
/// It runs whenever the character stands on something. Speed is measured along the ground, so a
/// slope neither adds nor takes any. The stance scales it: a crouch down, a sprint up.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
pub struct GroundMove {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The speed with the stick fully tilted.
    #[reflect(@Field::SPEED.group("Speed"))]
    pub speed: f32,
    /// How fast it gains speed from rest.
    #[reflect(@Field::ACCELERATION)]
    pub acceleration: f32,
    /// The acceleration lost for each m/s of speed. More makes the last of the run-up slower.
    #[reflect(@Field::unit("/s"))]
    pub acceleration_falloff: f32,
    /// The speed that it has at once when it sets off.
    #[reflect(@Field::SPEED)]
    pub start_speed: f32,
    /// How fast it loses speed when the stick asks for less.
    #[reflect(@Field::ACCELERATION)]
    pub braking: f32,
    /// How fast the body turns toward the stick.
    #[reflect(@Field::TURN_RATE.group("Turning").unused_while("facing", &["Look"]))]
    pub turn_rate: f32,
    /// What the body faces.
    pub facing: Facing,
    /// Whether it goes where the stick points, or where the body faces, in arcs.
    pub steering: Steering,
}

impl Default for GroundMove {
    fn default() -> Self {
        Self {
            priority: 10,
            enabled: true,
            speed: 5.0,
            acceleration: 25.0,
            acceleration_falloff: 0.0,
            start_speed: 0.0,
            braking: 30.0,
            turn_rate: 900.0,
            facing: Facing::Move,
            steering: Steering::Free,
        }
    }
}

/// What a character faces while it moves.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Facing {
    /// Where the stick points.
    Move,
    /// Where the player looks.
    Look,
}

impl Facing {
    pub(crate) fn turn(self, ctx: &mut Context, rate: f32) {
        match self {
            Self::Move => ctx.turn_toward(ctx.stick_direction().unwrap_or_default(), rate),
            Self::Look => ctx.face(ctx.look()),
        }
    }
}

/// How the stick steers on the ground.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Steering {
    /// It accelerates where the stick points, whatever it faces.
    Free,
    /// It runs where it faces, so a turn is an arc.
    Facing,
}

impl Module for GroundMove {
    const INFO: ModuleInfo = ModuleInfo::state("GroundMove", "Walks and runs where the stick points.")
        .family("Ground")
        .only_on_ground()
        .always_eligible()
        .restful();
    const OBSERVES: bool = false;
    /// The speed that it ran at, before any wall took its share.
    type State = f32;
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations
            .scaled_by("ice", &[("braking", 0.08), ("acceleration", 0.4), ("acceleration_falloff", 0.4)])
            .scaled_by("mud", &[("speed", 0.5), ("start_speed", 0.5)]);
        declarations.saves::<f32>().color([40, 165, 105]).other_names(&["walk", "run"]);
    }

    fn remembers(&self, _: &f32, _: Moment) -> bool {
        false
    }

    fn can_start(&self, _: &f32, ctx: &Context) -> Result<(), Reason> {
        ctx.is_grounded().then_some(()).ok_or("not on the ground")
    }

    fn enter(&self, speed: &mut f32, (): (), ctx: &mut Context) {
        *speed = ctx.horizontal_velocity().length();
    }

    fn tick(&self, speed: &mut f32, ctx: &mut Context) -> Status {
        if !ctx.is_grounded() {
            return Status::Done;
        }
        let wanted = ctx.stick() * self.speed * ctx.speed_scale();
        let wall = ctx.blocked_by().and_then(|hit| ctx.horizontal(hit.normal).try_normalize());
        if ctx.velocity().length() < 0.01 && wall.is_none() {
            if self.steering == Steering::Facing {
                ctx.face(wanted);
            }
            // A gentle start takes several short ticks to pass that speed.
            let gained = ctx.velocity().dot(wanted.normalize_or_zero());
            ctx.set_velocity(wanted.clamp_length_max(self.start_speed.max(gained)));
        }
        let faced = ctx.facing();
        self.facing.turn(ctx, self.turn_rate);
        let velocity = match (self.steering, self.facing) {
            (Steering::Facing, Facing::Move) => self.run_ahead(*speed, faced, wanted, wall, ctx),
            _ => self.run_freely(wanted, wall, ctx),
        };
        *speed = velocity.length();
        ctx.walk(velocity);
        if velocity == Vec3::ZERO { Status::Resting } else { Status::Running }
    }

    fn draw(&self, _: &f32, ctx: &Context) {
        let stop = ctx.velocity() * ctx.velocity().length() / (2.0 * self.braking.max(0.01));
        ctx.draw(ctx.at_height(0.05), ctx.at_height(0.05) + ctx.horizontal(stop), "stops here");
    }

    fn warning(&self) -> Option<&'static str> {
        (self.acceleration_falloff * self.speed > self.acceleration)
            .then_some("Acceleration Falloff uses up Acceleration before Speed is reached")
    }
}

impl GroundMove {
    fn run_freely(&self, wanted: Vec3, wall: Option<Vec3>, ctx: &mut Context) -> Vec3 {
        if let Some(wall) = wall {
            lean_on(wall, wanted, ctx);
        }
        let velocity = ctx.velocity();
        match wall {
            // Apart, or the push into the wall would use up the acceleration along it.
            Some(wall) => [Vec3::project_onto_normalized, Vec3::reject_from_normalized]
                .map(|part| {
                    let (has, wants) = (part(velocity, wall), part(wanted, wall));
                    let share = if has.dot(wants) >= -1e-3 && has.length() < wants.length() {
                        wants.length() / wanted.length()
                    } else {
                        1.0
                    };
                    self.approach(has, wants, ctx.dt() * share)
                })
                .iter()
                .sum(),
            None => self.approach(velocity, wanted, ctx.dt()),
        }
    }

    fn run_ahead(&self, ran: f32, faced: Vec3, wanted: Vec3, wall: Option<Vec3>, ctx: &Context) -> Vec3 {
        let (velocity, facing) = (ctx.velocity(), ctx.facing());
        let speed = match wall {
            Some(wall) => ran
                .min(velocity.length() / facing.cross(wall).length().max(0.1))
                .max(self.start_speed.min(wanted.length())),
            None => velocity.length(),
        };
        // A body that comes down backward, or is let go, slows along the line that it is on. One that has
        // only turned far in a long tick is not backward.
        let is_backward = velocity.dot(facing) < 0.0 && velocity.dot(faced) < 0.0;
        if wanted == Vec3::ZERO || (wall.is_none() && is_backward) {
            return self.approach(velocity, Vec3::ZERO, ctx.dt());
        }
        self.approach(facing * speed, facing * wanted.length(), ctx.dt())
    }

    fn approach(&self, velocity: Vec3, wanted: Vec3, dt: f32) -> Vec3 {
        let (speed, falloff) = (velocity.length(), self.acceleration_falloff);
        // Integrated exactly, so that the run-up is the same at any tick rate.
        let time = if falloff * dt > 1e-4 { (1.0 - ops::exp(-falloff * dt)) / falloff } else { dt };
        let (gain, loss) = ((self.acceleration - falloff * speed).max(0.0) * time, self.braking * dt);
        let change = if speed > wanted.length() + 1e-3 {
            loss
        } else if speed > 1e-3 && velocity.dot(wanted) < ON_COURSE * speed * wanted.length() {
            // Brakes that are far stronger must not go on to speed it up for the rest of the tick.
            let turn = if loss > 2.0 * gain { change_to_course(velocity, wanted).min(loss) } else { loss };
            gain.max(if turn < loss { turn + gain * (1.0 - turn / loss) } else { loss })
        } else {
            gain
        };
        velocity.move_towards(wanted, change)
    }
}

/// Braking helps a turn until the velocity is within this cosine of the stick, about 26°.
const ON_COURSE: f32 = 0.9;

/// How far a velocity moves toward the wanted one until it is on course.
fn change_to_course(velocity: Vec3, wanted: Vec3) -> f32 {
    let (way, speed) = wanted.normalize_and_length();
    let (along, across) = (velocity.dot(way), velocity.reject_from_normalized(way).length());
    let spread = (1.0 - ON_COURSE * ON_COURSE).sqrt() / ON_COURSE;
    velocity.distance(wanted) * (across - spread * along) / (across + spread * (speed - along))
}

/// Gives back the push that a wall took, so that the body meets the next wall going the stick's
/// way. Going along the first, it would glance out of a wide corner and back for ever.
fn lean_on(wall: Vec3, wanted: Vec3, ctx: &mut Context) {
    let (velocity, wanted_along) = (ctx.velocity(), wanted.reject_from_normalized(wall));
    let part =
        velocity.dot(wanted_along) / wanted_along.length_squared().max(0.005 * wanted.length_squared());
    let lacking = part.clamp(0.0, 1.0) * -wanted.dot(wall) + velocity.dot(wall);
    if wanted.dot(wall) < 0.0 && velocity.dot(wall) < 1e-3 && lacking > 0.0 {
        ctx.set_velocity(velocity - wall * lacking);
    }
}
