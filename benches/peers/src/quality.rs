//! Four cases that controllers are known to get wrong.

use avian3d::prelude::*;
use bevy::prelude::*;

use crate::{
    controller::{Contacts, Controller, Game, TICK},
    level::{block, floor},
};

pub struct Case {
    pub name: &'static str,
    pub measure: fn(Controller) -> f32,
}

pub const ALL: &[Case] = &[
    Case { name: "turntable_drift_mm", measure: turntable },
    Case { name: "lift_gap_mm", measure: lift },
    Case { name: "stairs_speed_percent", measure: stairs },
    Case {
        name: "seams_speed_percent",
        measure: |controller| 100.0 * seams(controller).distance / flat(controller).distance,
    },
    Case { name: "seams_bump_mm", measure: |controller| 1e3 * seams(controller).bump },
];

/// A character that has settled for two seconds.
fn settled(controller: Controller, feet: Vec3, level: impl FnOnce(&mut World)) -> (Game, Entity) {
    let mut game = Game::new(
        controller,
        &Game::preset_text(crate::scenes::Kit::ModernPlatformer, Contacts::OutOfTheBox),
        |_| {},
    );
    level(game.app.world_mut());
    let character = game.spawn(feet, Contacts::OutOfTheBox);
    (0..128).for_each(|_| step(&mut game, character, Vec3::ZERO));
    (game, character)
}

fn step(game: &mut Game, character: Entity, stick: Vec3) {
    game.steer(character, stick, false);
    game.app.update();
}

/// The furthest, in millimetres, that an idle rider gets from its spot on a platform.
fn ride<B: Bundle>(controller: Controller, seconds: f32, motion: impl Fn(f32) -> B) -> f32 {
    let mut platform = Entity::PLACEHOLDER;
    let (mut game, rider) = settled(controller, Vec3::X * 4.0, |world| {
        platform = world.spawn(floor(12.0)).insert((RigidBody::Kinematic, SleepingDisabled)).id();
    });
    let spot = |game: &Game| {
        let (position, rotation) = game.app.world().entity(platform).components::<(&Position, &Rotation)>();
        rotation.0.inverse() * (game.feet(rider) - position.0)
    };
    let start = spot(&game);
    let strays = (0..(seconds / TICK) as u32).map(|tick| {
        game.app.world_mut().entity_mut(platform).insert(motion(tick as f32 * TICK));
        step(&mut game, rider, Vec3::ZERO);
        spot(&game).distance(start)
    });
    1e3 * strays.fold(0.0, f32::max)
}

/// 4 m out, at 1 rad/s, for 60 s.
fn turntable(controller: Controller) -> f32 {
    ride(controller, 60.0, |_| AngularVelocity(Vec3::Y))
}

/// At 5 m/s, reversing at once each second.
fn lift(controller: Controller) -> f32 {
    ride(controller, 10.0, |time| LinearVelocity(Vec3::Y * if time % 2.0 < 1.0 { 5.0 } else { -5.0 }))
}

struct Walk {
    /// Along the way that it was told to go.
    distance: f32,
    /// The most that its height changed.
    bump: f32,
}

/// Three seconds toward +X, after a run-up of half a second.
fn walk(controller: Controller, level: impl FnOnce(&mut World)) -> Walk {
    let (mut game, character) = settled(controller, Vec3::ZERO, level);
    (0..32).for_each(|_| step(&mut game, character, Vec3::X));
    let start = game.feet(character);
    let bumps = (0..192).map(|_| {
        step(&mut game, character, Vec3::X);
        (game.feet(character).y - start.y).abs()
    });
    Walk { bump: bumps.fold(0.0, f32::max), distance: game.feet(character).x - start.x }
}

fn flat(controller: Controller) -> Walk {
    walk(controller, |world| _ = world.spawn(floor(100.0)))
}

/// Up steps of 0.18 by 0.28 m, as a share of the speed on the flat.
fn stairs(controller: Controller) -> f32 {
    let climb = walk(controller, |world| {
        world.spawn(floor(100.0));
        for step in 1..100 {
            let top = Vec3::new(2.0 + 0.28 * step as f32, 0.18 * step as f32, 0.0);
            world.spawn(block(Vec3::new(0.28, top.y, 4.0), top.with_y(top.y / 2.0)));
        }
    });
    100.0 * climb.distance / flat(controller).distance
}

/// Along a seam, and across others, of a floor of flush 1 m boxes.
fn seams(controller: Controller) -> Walk {
    walk(controller, |world| {
        for (x, z) in (-2..30).flat_map(|x| (-2..2).map(move |z| (x, z))) {
            world.spawn(block(Vec3::ONE, IVec3::new(x, -1, z).as_vec3() + 0.5));
        }
    })
}
