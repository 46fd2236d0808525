use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*, platforming::OneWay};

/// Drops through the one-way platform that it stands on.
///
/// Jump does it while the character crouches, or crouch is held. It falls through that platform alone, and
/// lands on the next.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct DropThrough {
    /// Of the eligible modules in its slot, the highest runs.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// Off, a press of crouch is enough.
    pub needs_jump: bool,
    /// The speed downward that it starts with.
    #[reflect(@Field::SPEED.min(0.5))]
    pub speed: f32,
}

impl Default for DropThrough {
    fn default() -> Self {
        Self { priority: 23, enabled: true, needs_jump: true, speed: 2.0 }
    }
}

/// Once it has sunk by this part of its girth, the edge of the next platform no longer bears it.
const DEPTH: f32 = 0.6;

/// Solid ground that is this near to the feet, in metres, would stop the drop.
const UNDERFOOT: f32 = 0.05;

impl Module for DropThrough {
    const INFO: ModuleInfo = ModuleInfo::state("DropThrough", "Drops through a one-way platform.")
        .family("Ground")
        .needs(&["AirMove"])
        .only_on_ground()
        .replaceable()
        .restful();
    const OBSERVES: bool = false;
    /// How far it has sunk.
    type State = f32;
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.button(IntentButton::CROUCH).button(IntentButton::JUMP).flight(grip::DROP, Pose::fall);
        declarations.saves::<f32>().other_names(&["one way", "one-way", "jump through", "fall through"]);
    }

    fn remembers(&self, _: &f32, _: Moment) -> bool {
        false
    }

    fn can_start(&self, _: &f32, ctx: &Context) -> Result<(), Reason> {
        if self.needs_jump {
            require(ctx.held(IntentButton::CROUCH) || ctx.is_running("Crouch"), "not crouching")?;
            jump_pressed(ctx)?;
        } else {
            require(ctx.pressed(IntentButton::CROUCH), "crouch was not pressed")?;
        }
        let is_one_way = |solid: &Solid| ctx.surface::<OneWay>(solid).is_some();
        let ground = ctx.ground().and_then(|ground| ctx.solid(ground.collider)).ok_or("not on the ground")?;
        require(is_one_way(&ground), "not on a one-way platform")?;
        let solid = ctx.nearest(ctx.feet(), UNDERFOOT, |solid| !solid.is_sensor && !is_one_way(solid));
        require(solid.is_none(), "solid ground is underfoot too")?;
        has_settled(ctx)
    }

    fn enter(&self, sunk: &mut f32, (): (), ctx: &mut Context) {
        *sunk = 0.0;
        ctx.consume(IntentButton::JUMP);
        ctx.consume(IntentButton::CROUCH);
        ctx.launch(Flight::new(grip::DROP), ctx.horizontal_velocity() - ctx.up() * self.speed);
    }

    fn tick(&self, sunk: &mut f32, ctx: &mut Context) -> Status {
        let is_held_up = ctx.is_grounded() || ctx.upward_speed() >= 0.0;
        if is_held_up || *sunk >= DEPTH * ctx.girth() {
            return Status::Done;
        }
        let from = ctx.feet();
        ctx.pass_one_ways();
        ctx.fly(ctx.horizontal_velocity());
        *sunk += ctx.height_of(from);
        Status::Running
    }
}
