//! The lines in the world: trails, the path before a change, and the jump arc.

use bevy::prelude::*;

use super::{figures::Figures, preferences::Preferences, recorder::Recorder, stage::Stage};
use crate::{
    appearance::Perspective,
    editor::selection::Selection,
    module::{CharacterView, ModuleRegistry},
    player::CharacterCamera,
};

/// How far the trail reaches back, in ticks.
const TRAIL: u64 = 400;

/// Keeps a line out of the floor.
const LIFT: Vec3 = Vec3::new(0.0, 0.04, 0.0);

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, draw);
}

fn draw(
    mut gizmos: Gizmos,
    (recorder, stage, selection): (Res<Recorder>, Res<Stage>, Res<Selection>),
    (preferences, figures, registry): (Res<Preferences>, Res<Figures>, Res<ModuleRegistry>),
    (characters, camera): (Query<(&Transform, &CharacterView)>, Single<(&CharacterCamera, &Transform)>),
) {
    /// Further than this in a tick, in metres, is a teleport.
    const LEAP: f32 = 3.0;

    let Some(index) = stage.characters.iter().position(|character| Some(*character) == selection.character)
    else {
        return;
    };
    let path = recorder
        .path(index)
        .filter(|(tick, _)| preferences.shows_trail && tick + TRAIL > recorder.tick)
        .map(|(_, state)| state);
    for (from, to) in path
        .clone()
        .zip(path.skip(1))
        .filter(|(from, to)| (1e-4..LEAP).contains(&from.position().distance(to.position())))
    {
        let [red, green, blue] = crate::palette::state_color(to.view().state, &registry);
        gizmos.line(from.position() + LIFT, to.position() + LIFT, Color::srgb_u8(red, green, blue));
    }
    let ghost =
        recorder.ghost_path().filter(|(tick, _)| preferences.shows_trail && tick + TRAIL > recorder.tick);
    let ghost = ghost.map(|(_, state)| state.position() + LIFT);
    for (from, to) in
        ghost.clone().zip(ghost.skip(1)).filter(|(from, to)| (1e-4..LEAP).contains(&from.distance(*to)))
    {
        gizmos.line(from, to, super::ghost::COLOR.with_alpha(0.8));
    }
    // Dashed, and a little to one side, so that it shows where the two paths are the same.
    for dash in recorder
        .old_path
        .iter()
        .flat_map(|(_, path)| path.chunks_exact(3))
        .filter(|dash| dash[0].distance(dash[2]) < LEAP)
    {
        gizmos.line(
            dash[0] + LIFT + Vec3::X * 0.06,
            dash[2] + LIFT + Vec3::X * 0.06,
            Color::srgb(0.15, 0.15, 0.18),
        );
    }

    let Ok((body, view)) = characters.get(stage.characters[index]) else { return };
    let running = figures.own.plain.iter().flat_map(|measured| &measured.jumps).find(|jump| jump.range > 0.1);
    let shows_arc = preferences.shows_arc && camera.0.perspective != Perspective::FirstPerson;
    if let Some(jump) = running.filter(|_| shows_arc && view.grounded && !recorder.is_rewound()) {
        draw_arc(&mut gizmos, &jump.path, body, camera.1);
    }
}

/// A ring where a running jump would land. The arc itself fades as it is seen from behind, where it would be a
/// pole through the character.
fn draw_arc(gizmos: &mut Gizmos, path: &[Vec2], body: &Transform, eye: &Transform) {
    let place = |point: &Vec2| body.translation + body.forward() * point.x + body.up() * (point.y + LIFT.y);
    let from_side = (body.translation - eye.translation).normalize_or_zero().dot(*body.right()).abs();
    let color = |alpha: f32| Color::WHITE.with_alpha(0.6 * alpha.clamp(0.0, 1.0));
    if from_side > 0.25 {
        gizmos
            .linestrip(path.iter().filter(|point| point.x > 0.4).map(place), color(4.0 * (from_side - 0.25)));
    }
    if let Some(end) = path.last() {
        gizmos.circle(
            Isometry3d::new(place(end), Quat::from_rotation_arc(Vec3::Z, *body.up())),
            0.3,
            color(1.0),
        );
    }
}
