//! Fading a character's figure or model when its camera comes close, and keeping it out of its own eyes.

use bevy::{
    camera::visibility::{VisibilitySystems, VisibleEntities},
    ecs::entity::{EntityHashMap, EntityHashSet},
    prelude::*,
    transform::helper::TransformHelper,
};

use super::component::CharacterCamera;
use crate::{appearance::Perspective, module::CharacterView, player::body::Body};

/// It is gone and whole at these distances from the body's surface, as parts of its height.
const FADE: (f32, f32) = (0.08, 0.36);

/// The materials of a mesh that is faded.
#[derive(Component)]
struct Faded {
    own: Handle<StandardMaterial>,
    copy: Handle<StandardMaterial>,
    opacity: f32,
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        PostUpdate,
        (
            fade.run_if(resource_exists::<Assets<StandardMaterial>>)
                .after(super::follow::follow)
                .before(bevy::asset::AssetEventSystems),
            hide.after(VisibilitySystems::CheckVisibility),
        ),
    );
}

fn opacity(eye: Vec3, feet: Vec3, view: &CharacterView) -> f32 {
    let axis = [view.radius, view.height - view.radius].map(|height| feet + view.up * height);
    let gap = eye.distance(Segment3d::new(axis[0], axis[1]).closest_point(eye)) - view.radius;
    EaseFunction::SmoothStep
        .sample_clamped((gap / view.standing_height.max(0.01) - FADE.0) / (FADE.1 - FADE.0))
}

fn fade(
    mut commands: Commands,
    cameras: Query<(Entity, &CharacterCamera, Option<&Camera>)>,
    (characters, children, places): (Query<(&CharacterView, &Body)>, Query<&Children>, TransformHelper),
    mut meshes: Query<(Entity, &mut MeshMaterial3d<StandardMaterial>, Option<&mut Faded>)>,
    (faded, mut materials): (Query<Entity, With<Faded>>, ResMut<Assets<StandardMaterial>>),
    mut wanted: Local<EntityHashMap<f32>>,
) {
    wanted.clear();
    for (entity, camera, lens) in &cameras {
        let place = |entity| places.compute_global_transform(entity).ok().map(|place| place.translation());
        let is_outside =
            camera.perspective != Perspective::FirstPerson && lens.is_none_or(|lens| lens.is_active);
        if let Some((view, body)) = characters.get(camera.target).ok().filter(|_| is_outside)
            && let Some(opacity) =
                place(entity).zip(place(camera.target)).map(|(eye, feet)| opacity(eye, feet, view))
            && opacity < 1.0
        {
            wanted.extend(children.iter_descendants(body.0).map(|part| (part, opacity)));
        }
    }
    let mut touched = meshes
        .iter_many_mut(wanted.keys().copied().chain(faded.iter().filter(|it| !wanted.contains_key(it))));
    while let Some((mesh, mut material, faded)) = touched.fetch_next() {
        // The game may have given it another material meanwhile.
        let faded = faded.filter(|faded| faded.copy == material.0);
        let own = faded.as_ref().map_or(&material.0, |faded| &faded.own).clone();
        let Some(&opacity) = wanted.get(&mesh) else {
            material.0 = own;
            commands.entity(mesh).try_remove::<Faded>();
            continue;
        };
        let Some(mut copy) =
            materials.get(&own).filter(|_| faded.as_ref().is_none_or(|it| it.opacity != opacity)).cloned()
        else {
            continue;
        };
        copy.base_color.set_alpha(copy.base_color.alpha() * opacity);
        copy.alpha_mode = AlphaMode::Blend;
        match faded {
            Some(mut faded) => {
                faded.opacity = opacity;
                let _ = materials.insert(&faded.copy, copy);
            }
            None => {
                material.0 = materials.add(copy);
                commands.entity(mesh).try_insert(Faded { own, copy: material.0.clone(), opacity });
            }
        }
    }
}

/// From this view alone, so that other players still see it, and it still casts its shadow.
fn hide(
    mut cameras: Query<(&CharacterCamera, &mut VisibleEntities)>,
    (bodies, children): (Query<&Body>, Query<&Children>),
    mut parts: Local<EntityHashSet>,
) {
    for (camera, mut visible) in &mut cameras {
        if let Some(body) =
            bodies.get(camera.target).ok().filter(|_| camera.perspective == Perspective::FirstPerson)
        {
            parts.clear();
            parts.extend(children.iter_descendants(body.0));
            visible.entities.values_mut().for_each(|class| class.retain(|entity| !parts.contains(entity)));
        }
    }
}
