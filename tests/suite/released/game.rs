//! A game written against 0.1: its globs, its own names and its own module.

use bevy::prelude::*;
use bevy_character_modules::{authoring::*, prelude::*, scenario::Simulator};

use self::own::*;

#[path = "../../files/released/jetpack.rs"]
mod jetpack;

/// Declares names that a game may have. Using one is an error if another glob has it too.
macro_rules! own_names {
    ($($name:ident)*) => {
        mod own {
            $(pub struct $name;)*
        }

        const _: () = { $(let _ = $name;)* };
    };
}

own_names! {
    Anchor Declarations Declare Dwell Emitted Footsteps Gait Leg LetGo Limb LipGrab Marked Marker ModuleStates Nudge
    Pose Roll Route Stamina StartModule Stepper Tell Tightness Vault Wind WindDrift Zipline
}

/// A marker that is neither `Clone` nor registered.
#[derive(Component)]
struct Spring(f32);

impl Surface for Spring {}

#[derive(Component, Reflect, Clone, PartialEq)]
struct Bounce {
    priority: i32,
    enabled: bool,
    /// Of a type that presets could not hold.
    offset: f64,
}

impl Default for Bounce {
    fn default() -> Self {
        Self { priority: 30, enabled: true, offset: -1.0 }
    }
}

impl Module for Bounce {
    const INFO: ModuleInfo = ModuleInfo::state("Bounce", "Bounces off springs.").needs(&["AirMove"]);
    type State = ();
    type Found = f32;

    fn can_start(&self, (): &(), ctx: &Context) -> Result<f32, Reason> {
        let floor = ctx.ground().and_then(|ground| ctx.solid(ground.collider)).ok_or("in the air")?;
        Ok(ctx.surface::<Spring>(&floor).ok_or("no spring")?.0)
    }

    fn enter(&self, (): &mut (), height: f32, ctx: &mut Context) {
        ctx.jump(Flight::new("bounce"), height + self.offset as f32, Vec3::ZERO);
    }
}

#[test]
fn its_own_modules_and_marker_work_as_they_did() {
    use crate::harness::{Scene, Stretch, near, simulator};

    simulator();
    let simulator = Simulator::new(|app| _ = app.add_module::<Bounce>().add_module::<jetpack::Jetpack>());
    let mut run = Scene::floor().modules(&["Bounce", "Jetpack"]).start_in(&simulator);
    run.piece(0).insert(Spring(3.0));
    near(run.seconds(0.6).highest(), 2.0, 0.01);
    near(run.press(IntentButton::JUMP).after(1.0).velocity.y, 5.0, 1e-3);
}
