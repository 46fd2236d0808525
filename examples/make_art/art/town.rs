//! A level, marked by names and properties as one from Blender is.

use bevy::prelude::*;
use serde_json::json;

use super::glb::{Glb, Triangles};

/// From the spawn, stairs are ahead, and then a house with a ladder. A pool is to the left, and ivy to the right.
pub fn town() -> Glb {
    let mut glb = Glb::default();
    let [grass, stone, brick, wood, leaves, gold] =
        [(105.0, 0.35), (40.0, 0.1), (12.0, 0.45), (30.0, 0.5), (135.0, 0.5), (48.0, 1.0)]
            .map(|(hue, saturation)| Color::hsl(hue, saturation, 0.5));
    let block = |min: [f32; 3], max: [f32; 3]| Triangles::block(min, max);
    let named = |name: &str| json!({"name": name});
    glb.node(None, json!({"name": "Start-spawn", "translation": [0, 0, 4]}));

    let ground = [
        block([-6.0, -4.0, -24.0], [20.0, 0.0, 12.0]),
        block([-20.0, -4.0, -24.0], [-14.0, 0.0, 12.0]),
        block([-14.0, -4.0, -24.0], [-6.0, 0.0, -4.0]),
        block([-14.0, -4.0, 4.0], [-6.0, 0.0, 12.0]),
        block([-14.0, -4.0, -4.0], [-6.0, -3.0, 4.0]),
    ];
    glb.solid(None, named("Ground"), ground.into_iter().collect(), grass);
    let surface =
        [[-14.0, 4.0], [-6.0, 4.0], [-6.0, -4.0], [-14.0, -4.0]].map(|[x, z]| Vec3::new(x, -0.3, z));
    glb.solid(None, named("Water"), Triangles::quad(surface), Color::hsla(205.0, 0.8, 0.5, 0.6));

    let steps = (1..=6_u8)
        .map(f32::from)
        .map(|step| block([-2.0, 0.0, -0.4 * step], [2.0, 0.2 * step, -0.4 * step + 0.4]));
    glb.solid(
        None,
        named("Stairs"),
        steps.chain([block([-2.0, 0.0, -8.0], [2.0, 1.2, -2.4])]).collect(),
        stone,
    );
    let house = glb.solid(
        None,
        json!({"name": "House", "translation": [0, 0, -8]}),
        block([-4.0, 0.0, -6.0], [4.0, 5.4, 0.0]),
        brick,
    );
    let rails = [-0.4, 0.34].map(|x| block([x, 1.2, 0.0], [x + 0.06, 5.4, 0.1]));
    let rungs =
        (5..18_u8).map(|rung| 0.3 * f32::from(rung)).map(|y| block([-0.34, y, 0.04], [0.34, y + 0.05, 0.09]));
    glb.solid(Some(house), named("Ladder"), rails.into_iter().chain(rungs).collect(), wood);
    let tower =
        glb.node(None, json!({"name": "Tower", "translation": [10, 0, -8], "extras": {"climbable": true}}));
    glb.solid(Some(tower), named("Ivy"), block([-2.0, 0.0, -2.0], [2.0, 8.0, 2.0]), leaves);

    for (number, [x, z]) in [[3.5, 1.0], [-3.5, 1.0], [0.0, 2.0]].into_iter().enumerate() {
        let flowers = json!({"name": format!("Flowers-decoration.{number:03}"), "translation": [x, 0.0, z]});
        glb.solid(None, flowers, block([-0.3, 0.0, -0.1], [0.3, 0.45, 0.1]), Color::hsl(320.0, 0.7, 0.7));
    }
    for at in [[0.0, 2.2, -5.0], [0.0, 6.4, -11.0], [10.0, 9.0, -8.0], [-10.0, 0.2, 0.0]] {
        glb.solid(
            None,
            json!({"name": "Gold-coin", "translation": at}),
            block([-0.25, -0.25, -0.05], [0.25, 0.25, 0.05]),
            gold,
        );
    }
    glb
}
