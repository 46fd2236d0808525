use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*};

/// Keeps the character in a plane, for a side-scroller.
///
/// The plane goes through the place where it starts, or is teleported to. Nothing leads out of it: a round
/// pillar is a wall, and knocks, slopes, wind and platforms act only along it. The stick counts along the
/// plane, unless it points right out of it, which mounts a ladder on the wall behind.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct PlaneLock {
    /// Of the passive modules, the highest runs first.
    pub priority: i32,
    /// Off, it never runs and provides nothing.
    pub enabled: bool,
    /// The direction in which it cannot move.
    pub normal: Vec3,
    /// How fast the body turns to face along the plane, with the stick at rest.
    #[reflect(@Field::TURN_RATE)]
    pub turn_rate: f32,
}

impl Default for PlaneLock {
    fn default() -> Self {
        Self::new(Vec3::Z)
    }
}

impl PlaneLock {
    /// One that allows no move along a direction.
    pub fn new(normal: Vec3) -> Self {
        Self { priority: 20, enabled: true, normal, turn_rate: 900.0 }
    }
}

/// A body that faces out of the plane by less than this sine faces along it.
const ALONG: f32 = 1e-4;

impl Module for PlaneLock {
    const INFO: ModuleInfo =
        ModuleInfo::passive("PlaneLock", "Keeps the character in a plane, for a side-scroller.")
            .replaceable()
            .restful();
    const OBSERVES: bool = false;
    type State = ();
    type Found = ();

    fn declare(declarations: &mut Declarations) {
        declarations.other_names(&["2.5d", "2d", "side scroller", "sidescroller", "side-scroller"]);
    }

    fn plane_normal(&self) -> Option<Vec3> {
        self.normal.try_normalize()
    }

    fn can_start(&self, (): &(), _: &Context) -> Result<(), Reason> {
        self.plane_normal().map(drop).ok_or("Normal is all zeros")
    }

    fn tick(&self, (): &mut (), ctx: &mut Context) -> Status {
        let Some(normal) = self.plane_normal() else { return Status::Done };
        let along = ctx.up().cross(normal).normalize_or(ctx.facing());
        let is_free = ctx.stick_direction().is_none() && ctx.hold().is_none() && self.turn_rate > 0.0;
        if !is_free || ctx.facing().cross(along).length() < ALONG {
            return Status::Resting;
        }
        ctx.turn_toward(if ctx.facing().dot(along) < -ALONG { -along } else { along }, self.turn_rate);
        Status::Running
    }

    fn warning(&self) -> Option<&'static str> {
        self.plane_normal().is_none().then_some("Normal is all zeros, so nothing is locked")
    }
}
