//! Every tolerance and bound of the motor, with what goes wrong on either side of it.

/// A sweep ignores what it would graze by less than this, in metres. Smaller, and flush seams
/// catch the body; larger, and it sinks into things by as much.
pub const GRAZE: f64 = 2e-4;

/// Surfaces nearer than this touch the body. Smaller, and one face of a V is missed; larger, and
/// the body rests on what it is falling past.
pub const TOUCH: f64 = 1e-3;

/// A sweep looks this far past its end. Smaller, and a slow body creeps into a wall by less than
/// `GRAZE` a tick and keeps its speed; larger only costs time.
pub const LOOK_AHEAD: f64 = 0.02;

/// The thickness of a ray. Smaller, and `GRAZE` swallows it; larger, and rims are felt early.
pub const RAY_RADIUS: f64 = 2e-3;

/// A motion that closes on a surface by less than this part of its length runs along it. Smaller,
/// and rounding in a level's vertices stops a slide; larger, and a slide cuts into the surface.
pub const PARALLEL: f64 = 1e-5;

/// Slack on the cosine of `max_slope`, so that a slope of exactly that angle is ground.
pub const SLOPE_SLACK: f64 = 1e-4;

/// No setting makes ground of anything steeper, in degrees: following it would take unbounded height.
pub const STEEPEST_GROUND: f32 = 85.0;

/// A walk is cut into strides of this part of the radius. Longer, and a stride skips a stair.
pub const STRIDE: f64 = 0.75;

/// Bounds the work of a very fast walk, whose strides grow instead.
pub const MAX_STRIDES: f64 = 24.0;

/// A move that meets a floor goes on up it, this many times as far at most. Smaller, and a 45°
/// slope takes speed; larger, and a very steep `max_slope` throws the body up it.
pub const MAX_STRETCH: f64 = std::f64::consts::SQRT_2;

/// Surfaces met in one slide before it gives up the rest of its way.
pub const MAX_SLIDES: usize = 10;

/// How far past an edge the floor below is looked for, in metres. Smaller, and a bevel is taken
/// for that floor; larger, and a narrow stair is missed.
pub const PAST_EDGE: f64 = 0.1;

/// A solid that moves faster than this, in metres a second, has teleported and takes nothing along.
pub const TELEPORT_SPEED: f64 = 100.0;

/// The fastest that the body moves, in metres a second. It bounds what one tick gathers.
pub const MAX_SPEED: f32 = 2000.0;

/// The longest probe, in metres, for the same reason.
pub const MAX_PROBE: f32 = 1000.0;

/// How fast characters that overlap part, and a body widens, in metres a second.
pub const GENTLE_SPEED: f64 = 1.5;

/// A slower push upward, in metres a second, is rounding, and leaves the body on the ground.
pub const LEAST_LIFT: f32 = 0.01;

/// What stands out of a wall by up to this part of the body's girth is a bump on it: trim, a pipe or a
/// joint. Smaller, and trim on a block that stands out stops a climber; larger, and it rounds a buttress.
pub const BUMP: f64 = 0.7;

/// How fast the ground stops a velocity that is not the body's own, in metres a second squared.
pub const DRIFT_FRICTION: f32 = 12.0;

/// A contact whose normal has a greater cosine with its face's is on the flat of that face. Smaller,
/// and an edge passes for a face; larger, and rounding turns a face into an edge.
pub const FLAT_COSINE: f64 = 1.0 - 1e-9;

/// Normals that differ by less belong to one plane. Smaller, and rounding makes a crease of a flat
/// floor; larger, and a real crease is missed.
pub const SAME_PLANE: f64 = 1e-12;

/// A motion or a gap under this, in metres, is rounding. Smaller, and a motion has no direction;
/// larger, and a very slow body stands still.
pub const NO_DISTANCE: f64 = 1e-9;

/// No pose is further from the origin, in metres. Beyond it, the squares of `f32` distances overflow.
pub const MAX_COORDINATE: f32 = 1e9;
