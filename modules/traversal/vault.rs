use bevy::prelude::*;
use bevy_character_modules::{CharacterView, authoring::*, declaring::*, parts::*};
use serde::{Deserialize, Serialize};

/// Goes over a thin obstacle that is about waist high, and keeps its speed.
///
/// Jump while pushing at it, or sprint at it. The faster the run, the sooner it takes off. A jump that is held
/// and would not clear the obstacle vaults it too. It ducks through a window if the character can crouch.
///
/// A thicker top is left to Mantle. One that is marked `NoGrab` is never vaulted, nor is a dynamic body unless it is `Grabbable`.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct Vault {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The lowest obstacle that is vaulted.
    #[reflect(@Field::BODY_LENGTH.group("Finding an obstacle"))]
    pub min_height: f32,
    /// The highest.
    #[reflect(@Field::BODY_LENGTH)]
    pub max_height: f32,
    /// The thickest.
    #[reflect(@Field::BODY_LENGTH)]
    pub max_depth: f32,
    /// How far from the body's side it may be, from rest.
    #[reflect(@Field::BODY_LENGTH)]
    pub reach: f32,
    /// At a run, it takes off this long before it would be within Reach.
    #[reflect(@Field::SECONDS.max(1.0))]
    pub lead_time: f32,
    /// Whether a sprint vaults with no jump.
    pub on_sprint: bool,
    /// A sprint vaults only if there is ground behind, at most this far under the feet.
    #[reflect(@Field::METRES.unused_while("on_sprint", &["false"]))]
    pub max_drop: f32,
    /// The slowest that it goes over.
    #[reflect(@Field::SPEED.min(0.1).group("Going over"))]
    pub min_speed: f32,
    /// The fastest that it rises. From close by, the rise takes longer than the run would.
    #[reflect(@Field::SPEED.min(0.1))]
    pub rise_speed: f32,
}

impl Default for Vault {
    fn default() -> Self {
        Self {
            priority: 29,
            enabled: true,
            min_height: 0.5,
            max_height: 1.3,
            max_depth: 0.9,
            reach: 0.4,
            lead_time: 0.2,
            on_sprint: true,
            max_drop: 3.0,
            min_speed: 3.0,
            rise_speed: 6.0,
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Memory {
    route: Route,
    speed: f32,
    gave_up_at: Moment,
    ended_at: Moment,
}

/// A vault that was given up is not tried again for this long, in seconds.
const RETRY_DELAY: f32 = 0.4;

/// The top is looked for this far past the face, and then felt along in steps of the same, in metres.
const FEEL: f32 = 0.1;

/// The steepest top that is vaulted, in degrees.
const STEEPEST_TOP: f32 = 50.0;

/// A speed that a wall has taken within this many seconds still counts.
const MOMENTUM_TIME: f32 = 0.15;

impl Vault {
    /// Its phase.
    pub const VAULTING: &str = "vault";
}

impl Module for Vault {
    const INFO: ModuleInfo = ModuleInfo::state("Vault", "Goes over a thin obstacle, and keeps its speed.")
        .family("Traversal")
        .needs(&["AirMove"])
        .holding()
        .replaceable()
        .on_foot_only_by(&[Prompt::Button])
        .restful();
    const OBSERVES: bool = false;
    type State = Memory;
    type Found = (Hold, Route, f32);

    fn declare(declarations: &mut Declarations) {
        ledge::declare(declarations);
        declarations.button(IntentButton::JUMP).button(IntentButton::SPRINT).saves::<Memory>();
        declarations
            .other_names(&["hurdle", "fence", "hop over"])
            .piece("Hurdle", r#"(shape: {"Box": [4, 1, 0.3]})"#);
        declarations.flight(grip::DROP, Pose::fall).phase(Self::VAULTING, pose);
        declarations.clip(Self::VAULTING, &["vault", "speed_vault", "jump_over", "hurdle"]);
        declarations.event("vaulted");
    }

    fn remembers(&self, memory: &Memory, now: Moment) -> bool {
        memory.gave_up_at.is_recent(RETRY_DELAY, now) || memory.ended_at.is_recent(0.0, now)
    }

    fn can_start(&self, memory: &Memory, ctx: &Context) -> Result<Self::Found, Reason> {
        let jumps =
            if ctx.is_grounded() { ctx.pressed(IntentButton::JUMP) } else { ctx.held(IntentButton::JUMP) };
        let sprints = || self.on_sprint && (ctx.held(IntentButton::SPRINT) || ctx.is_running("Sprint"));
        require(jumps || sprints(), "no jump and no sprint")?;
        let direction = ctx.stick_direction().ok_or("not pushing at anything")?;
        require(ctx.flight().allows(Flight::HANG), "this flight allows no hang")?;
        require(ctx.has_passed(RETRY_DELAY, memory.gave_up_at), "has just given up")?;
        require(ctx.since(memory.ended_at) > 1.5 * ctx.dt(), "has only just ended")?;
        has_settled(ctx).or_else(|reason| require(jumps, reason))?;
        let stopped = ctx.wall_hit().filter(|hit| ctx.within(MOMENTUM_TIME, hit.at));
        let speed = ctx.velocity().dot(direction).max(stopped.map_or(0.0, |hit| hit.velocity.dot(direction)));
        let lead = speed.max(0.0) * if ctx.is_grounded() { self.lead_time } else { ctx.dt() };
        let wall =
            ctx.wall_ahead(ctx.feet(), direction * (self.reach + lead)).ok_or("nothing within Reach")?;
        require(degrees_between(direction, -wall.outward) <= grip::HEAD_ON, "not facing it")?;

        let lowest = if ctx.is_grounded() { self.min_height } else { ctx.motor().step_height };
        let rise = ctx.flight_gravity().rise_from(ctx.velocity_relative_to(&wall.hit.solid).dot(ctx.up()));
        let beside = ctx.horizontal(wall.hit.point - ctx.feet()).reject_from_normalized(wall.outward);
        let search =
            ledge::Search::past(ctx, &wall, FEEL, lowest - 0.005..=self.max_height + 0.01, STEEPEST_TOP);
        let search = search.offset(beside);
        let over = |hold: Hold| {
            require(ctx.is_grounded() || rise < ctx.height_of(hold.point), "the jump will clear it")?;
            let (depth, top) = self.section(&hold, ctx)?;
            let behind = hold.point - hold.normal * (depth + ctx.girth());
            let drop = -ctx.up() * (ctx.height_of(behind) + self.max_drop);
            require(jumps || ctx.wide_ray(behind, drop).is_some(), "the drop behind it is over Max Drop")?;
            Ok((hold, Route::across(ctx, &hold, direction, depth, top)?, speed.max(self.min_speed)))
        };
        search.find_and(ctx, over).or_else(|reason| search.find_crest(ctx).and_then(over).map_err(|_| reason))
    }

    fn enter(&self, memory: &mut Memory, (hold, route, speed): Self::Found, ctx: &mut Context) {
        ctx.consume(IntentButton::JUMP);
        ctx.announce("vaulted");
        ctx.set_hold(hold);
        *memory = Memory { route, speed, ..default() };
    }

    fn tick(&self, memory: &mut Memory, ctx: &mut Context) -> Status {
        let hold = ctx.hold().filter(|hold| ctx.solid(hold.collider).is_some());
        match hold.map(|hold| memory.route.run(ctx, &hold, memory.speed, self.rise_speed)) {
            Some(Leg::Moved | Leg::Blocked) => {
                ctx.turn_toward(ctx.velocity(), grip::TURN_RATE);
                ctx.set_phase(Self::VAULTING, memory.route.progress());
                return Status::Running;
            }
            Some(Leg::Arrived) => {
                let velocity = ctx.horizontal_velocity();
                ctx.launch(Flight::new(Flight::FALL.name).free_speed(velocity.length()), velocity);
            }
            _ => self.on_let_go(memory, ctx),
        }
        Status::Done
    }

    fn on_let_go(&self, memory: &mut Memory, ctx: &mut Context) {
        memory.gave_up_at = ctx.now();
        grip::let_go(ctx, 0.0);
    }

    fn exit(&self, memory: &mut Memory, ctx: &mut Context) {
        memory.ended_at = ctx.now();
    }

    fn draw(&self, memory: &Memory, ctx: &Context) {
        if let Some(hold) = ctx.hold().filter(|_| ctx.is_running(Self::INFO.name)) {
            return memory.route.draw(ctx, &hold, "");
        }
        let ahead =
            ctx.facing() * (ctx.girth() + self.reach + ctx.horizontal_velocity().length() * self.lead_time);
        for (height, label) in [(self.min_height, "Min Height"), (self.max_height, "Max Height")] {
            ctx.draw(ctx.at_height(height), ctx.at_height(height) + ahead, label);
        }
    }

    fn warning(&self) -> Option<&'static str> {
        (self.min_height > self.max_height).then_some("Min Height is above Max Height, so nothing is vaulted")
    }
}

impl Vault {
    /// How far behind the hold the top ends, and how far over the hold its highest point is.
    fn section(&self, hold: &Hold, ctx: &Context) -> Result<(f32, f32), Reason> {
        /// The most probes, however thick Max Depth is.
        const MOST: f32 = 20.0;
        let (span, count) = (ctx.girth(), (self.max_depth / FEEL).ceil().clamp(1.0, MOST));
        let mut highest = 0.0_f32;
        for index in 1..=count as u8 {
            let depth = self.max_depth * f32::from(index) / count + 0.01;
            match ctx.wide_ray(hold.point - hold.normal * depth + ctx.up() * span, -ctx.up() * 2.0 * span) {
                Some(top) => highest = highest.max(span - top.distance),
                None => return Ok((depth, highest)),
            }
        }
        ctx.label_probe("Max Depth");
        Err("it is thicker than Max Depth")
    }
}

/// On one hand, with the legs tucked to the other side.
fn pose(view: &CharacterView, _: Gait) -> Pose {
    let tuck = ops::sin(view.progress.sqrt() * std::f32::consts::PI * 0.85);
    let arms = [Limb::new(20.0, 10.0 + 25.0 * tuck, 5.0), Limb::new(40.0, 70.0 * tuck, 30.0)];
    let legs =
        [Limb::new(95.0 * tuck, -12.0, 100.0 * tuck), Limb::new(80.0 * tuck, 25.0 * tuck, 50.0 * tuck)];
    Pose::new(arms, legs).sink(0.55 * tuck).bend(30.0 * tuck).roll(28.0 * tuck).grip(Grip::Free)
}
