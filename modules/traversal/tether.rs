//! What a swing hangs from: a rope that the body touches, or an anchor that it aims at.

use bevy::prelude::*;
use bevy_character_modules::{authoring::*, declaring::*, parts::*};
use serde::{Deserialize, Serialize};

/// On a `TraversalPath`: a rope to swing on, which hangs from its higher end.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
pub struct RopePath;

impl Surface for RopePath {}

/// A point to swing from: the origin of its entity, which needs no collider.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
#[require(Transform)]
pub struct SwingAnchor;

impl Surface for SwingAnchor {}

/// No rope is followed further, in metres.
const LONGEST: f32 = 500.0;

/// What is within this of an anchor, in metres, is its mount, and does not hide it.
const MOUNT: f32 = 0.6;

/// The look says nothing of the aim if less of it than this is level and in the body's plane.
const LEAST_LOOK: f32 = 0.3;

/// A swing's upper end.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Tether {
    /// Where it was when last seen.
    pub pivot: Vec3,
    /// Where it is in the frame of a rope's collider. An anchor has none.
    on_rope: Option<Vec3>,
    /// How far down from it the hands may go.
    pub longest: f32,
    /// The velocity of that end.
    pub velocity: Vec3,
}

impl Tether {
    pub fn declare(declarations: &mut Declarations) {
        let rope = Marker::new::<RopePath>("rope").path().replaceable().color([0.85, 0.7, 0.45, 1.0]);
        declarations.marker(rope.piece(r#"(shape: {"Path": [[0, 7, 0], [0, 1.5, 0]]}, tags: ["rope"])"#));
        let anchor = Marker::new::<SwingAnchor>("anchor").replaceable().color([1.0, 0.45, 0.1, 1.0]);
        declarations.marker(anchor.piece(r#"(shape: "Point", at: [0, 7, 0], tags: ["anchor"])"#));
        declarations.finds::<SwingAnchor>();
    }

    /// The top of a rope that the body is at, and the entity of that.
    pub fn of_rope(touched: &Track<RopePath>, ctx: &Context) -> Result<(Entity, Self), Reason> {
        require(dismount::is_upright(ctx, touched.way()), "the rope lies too flat")?;
        dismount::moves_into(ctx, touched.solid(), touched.point())?;
        let [top, foot] = [LONGEST, -LONGEST].map(|distance| touched.toward(ctx.up()).moved(distance, ctx));
        let (rope, pivot) = (top.track.solid(), top.track.point());
        let tether = Self {
            pivot,
            on_rope: Some(rope.rotation().inverse() * (pivot - rope.position())),
            longest: pivot.distance(foot.track.point()),
            velocity: ctx.velocity_at(rope, pivot),
        };
        Ok((rope.collider, tether))
    }

    /// Of the anchors that are over the hands, in sight and within `range` of them, the one that is nearest to
    /// the aim, if that is within `max_angle` degrees.
    pub fn of_anchor(
        ctx: &Context,
        hands: Vec3,
        range: f32,
        max_angle: f32,
    ) -> Result<(Entity, Self), Reason> {
        let level_look = ctx.confine(ctx.horizontal(ctx.look()));
        let is_steep = ctx.horizontal(ctx.look()).length() < LEAST_LOOK;
        let look = if level_look.length() >= LEAST_LOOK || is_steep { ctx.look() } else { ctx.facing() };
        let held = ctx.hold().map(|hold| hold.collider);
        let mut best: Result<(f32, Marked<SwingAnchor>), Reason> = Err("no anchor within Range");
        for anchor in ctx.markers::<SwingAnchor>(range + ctx.height_of(hands)) {
            let (line, is_mount) =
                (anchor.position - hands, |hit: &Hit| ctx.surface::<SwingAnchor>(&hit.solid).is_some());
            let off_aim = degrees_between(line, look);
            let aside = off_aim.min(degrees_between(ctx.horizontal(line), ctx.horizontal(look)));
            let verdict = match () {
                () if line.length() > range || Some(anchor.entity) == held => continue,
                () if best.as_ref().is_ok_and(|(least, _)| *least <= off_aim) => continue,
                () if line.dot(ctx.up()) <= 0.0 => Err("the anchor is below the hands"),
                () if aside > max_angle => {
                    Err(ctx.miss("not aiming at the anchor", || Miss::by(aside - max_angle, "by {}°")))
                }
                () => {
                    let from = ctx.at_height(ctx.height() - ctx.girth());
                    let sight = (anchor.position - from).move_towards(Vec3::ZERO, MOUNT);
                    require(ctx.ray(from, sight).as_ref().is_none_or(is_mount), "the anchor is out of sight")
                }
            };
            best = verdict.map(|()| (off_aim, anchor)).or_else(|reason| best.map_err(|_| reason));
        }
        let (_, Marked { entity, position, velocity, .. }) = best?;
        Ok((entity, Self { pivot: position, on_rope: None, longest: range, velocity }))
    }

    /// Finds where the end is now, and returns its entity. `None` if it has gone, or teleported.
    pub fn follow(&mut self, held: Entity, ctx: &Context) -> Option<Entity> {
        let furthest = MOUNT + Solid::TELEPORT_SPEED * ctx.dt();
        let (entity, pivot, velocity) = match self.on_rope {
            Some(local) => {
                let rope = ctx.solid(held).filter(|rope| ctx.surface::<RopePath>(rope).is_some())?;
                let pivot = rope.position() + rope.rotation() * local;
                (held, pivot, ctx.velocity_at(&rope, pivot))
            }
            None => {
                // After a load it may be another entity.
                let fit = |it: &Marked<_>| {
                    let is_in_place = (it.position - it.velocity * ctx.dt()).distance(self.pivot) < 0.01;
                    2 * u8::from(is_in_place) + u8::from(it.entity == held)
                };
                let near = ctx.markers::<SwingAnchor>(self.pivot.distance(ctx.feet()) + furthest);
                let anchor = near.filter(|it| fit(it) > 0).max_by_key(fit)?;
                (anchor.entity, anchor.position, anchor.velocity)
            }
        };
        self.velocity = velocity;
        (std::mem::replace(&mut self.pivot, pivot).distance(pivot) <= furthest).then_some(entity)
    }
}
