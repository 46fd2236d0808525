//! Drawing the reach map and the goals over the level.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use bevy::{
    asset::RenderAssetUsages,
    light::NotShadowCaster,
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
    time::common_conditions::on_real_timer,
};

use super::{reach::ReachMap, stage::Stage};
use crate::search::reach::Finding;

/// A tile floats this far over its floor, in metres.
const LIFT: f32 = 0.05;

#[derive(Component)]
struct Tiles;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, (lay_tiles.run_if(on_real_timer(Duration::from_millis(250))), draw_goals));
}

fn mesh(layers: Vec<(Finding, &[Vec3])>) -> Option<Mesh> {
    let mut cells = BTreeMap::new();
    for (finding, places) in layers {
        cells.extend(
            places.iter().map(|place| {
                (place.with_y(place.y + 0.005).floor().as_ivec3().to_array(), (finding, *place))
            }),
        );
    }
    let (mut positions, mut colors) = (Vec::new(), Vec::new());
    for &(finding, place) in cells.values() {
        let ([red, green, blue], middle) = (finding.color(), (place.floor() + 0.5).with_y(place.y + LIFT));
        // A way out stands on its edge, since it is in the air.
        let axes = if finding == Finding::Escape {
            vec![(Vec3::X, Vec3::Y), (Vec3::Z, Vec3::Y)]
        } else {
            vec![(Vec3::X, Vec3::Z)]
        };
        for (one, other) in axes {
            positions.extend(
                [one + other, one - other, -one - other, other - one].map(|corner| middle + 0.4 * corner),
            );
            colors.extend([Color::srgba_u8(red, green, blue, 170).to_linear().to_f32_array(); 4]);
        }
    }
    let indices = (0..positions.len() as u32)
        .step_by(4)
        .flat_map(|first| [0, 1, 2, 0, 2, 3].map(|corner| first + corner));
    let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_indices(Indices::U32(indices.collect()));
    let mesh = mesh.with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Y; positions.len()]);
    (!cells.is_empty()).then(|| {
        mesh.with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
            .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
    })
}

fn lay_tiles(
    mut commands: Commands,
    (map, stage, old): (Res<ReachMap>, Res<Stage>, Query<Entity, With<Tiles>>),
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    mut laid: Local<(u64, usize)>,
) {
    let now = (map.version, Arc::as_ptr(&stage.level).addr());
    if std::mem::replace(&mut *laid, now) == now {
        return;
    }
    old.iter().for_each(|tiles| commands.entity(tiles).despawn());
    if let Some(mesh) = mesh(map.layers(&stage.level)) {
        let material =
            StandardMaterial { unlit: true, alpha_mode: AlphaMode::Blend, cull_mode: None, ..default() };
        commands.spawn((
            Tiles,
            Mesh3d(meshes.add(mesh)),
            MeshMaterial3d(materials.add(material)),
            NotShadowCaster,
        ));
    }
}

fn draw_goals(mut gizmos: Gizmos, stage: Res<Stage>) {
    for goal in &stage.level.goals {
        let color = if goal.is_wanted { Color::srgb(1.0, 0.85, 0.2) } else { Color::srgb(0.9, 0.2, 0.2) };
        gizmos.sphere(goal.at, goal.radius.max(0.1), color);
    }
}
