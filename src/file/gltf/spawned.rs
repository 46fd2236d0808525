//! A scene as Bevy's own loader spawns it.

use bevy::{
    asset::{AssetLoadError, RecursiveDependencyLoadState, UntypedAssetId},
    camera::{
        primitives::Aabb,
        visibility::{DynamicSkinnedMeshBounds, NoFrustumCulling, VisibilityClass},
    },
    gltf::{
        GltfMaterialExtras, GltfMaterialName, GltfMeshExtras, GltfMeshName, GltfSceneExtras, GltfSceneName,
    },
    mesh::{
        morph::{MeshMorphWeights, MorphWeights},
        skinning::SkinnedMesh,
    },
    prelude::*,
};

use super::scene::Scene;

/// The names and the parents of a scene's nodes, by which their entities are found.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outline(Vec<(String, Option<usize>)>);

impl Outline {
    pub fn of(scene: &Scene) -> Self {
        Self(scene.nodes.iter().map(|node| (node.label(), node.parent)).collect())
    }

    /// The entity that Bevy has put all of a scene under, among the children of its `WorldAssetRoot`.
    pub fn top(&self, world: &World, root: Entity) -> Option<Entity> {
        let (first, _) = self.0.first()?;
        let has_first = |top: &Entity| children(world, *top).any(|node| is_named(world, node, first));
        children(world, root).find(has_first)
    }

    /// The entity of each node, unless the game has taken it away.
    pub fn entities(&self, world: &World, root: Entity) -> Vec<Option<Entity>> {
        let top = self.top(world, root);
        let mut entities = Vec::<Option<Entity>>::with_capacity(self.0.len());
        // Siblings may share a name, so the search among them goes on from the last one found.
        let mut searched = vec![0; self.0.len() + 1];
        for (name, parent) in &self.0 {
            let searched = &mut searched[parent.map_or(0, |parent| parent + 1)];
            let siblings =
                parent.map_or(top, |parent| entities[parent]).and_then(|it| world.get::<Children>(it));
            let rest = siblings.and_then(|siblings| siblings.get(*searched..)).unwrap_or_default();
            let place = rest.iter().position(|&node| is_named(world, node, name));
            *searched += place.map_or(0, |place| place + 1);
            entities.push(place.map(|place| rest[place]));
        }
        entities
    }
}

fn children(world: &World, parent: Entity) -> impl Iterator<Item = Entity> {
    world.get::<Children>(parent).into_iter().flatten().copied()
}

/// A primitive may have the name of a node.
fn is_named(world: &World, node: Entity, name: &str) -> bool {
    world.get::<Name>(node).is_some_and(|own| own.as_str() == name) && world.get::<Mesh3d>(node).is_none()
}

/// Why a scene or one of its textures has not loaded, if it has failed to.
pub(crate) fn load_failure(server: &AssetServer, scene: impl Into<UntypedAssetId>) -> Option<String> {
    match server.recursive_dependency_load_state(scene) {
        RecursiveDependencyLoadState::Failed(cause) => Some(match &*cause {
            // Without the file's path and the loader's type.
            AssetLoadError::AssetLoaderError(failure) => {
                failure.error().to_string().lines().next()?.to_owned()
            }
            other => other.to_string(),
        }),
        _ => None,
    }
}

/// A file's name as an asset path. It is not parsed, since a name may have a `#`.
#[cfg(any(feature = "editor", feature = "model"))]
pub(crate) fn asset_path(file: &str) -> bevy::asset::AssetPath<'static> {
    use bevy::asset::AssetPath;
    match file.split_once("://") {
        Some((source, path)) => AssetPath::from_path_buf(path.into()).with_source(source.to_owned()),
        None => AssetPath::from_path_buf(file.into()),
    }
}

/// Loads a scene without its cameras and lights.
#[cfg(any(feature = "editor", feature = "model"))]
pub(crate) fn load_scene(server: &AssetServer, file: &str, scene: usize) -> Handle<WorldAsset> {
    let only_meshes = |settings: &mut bevy::gltf::GltfLoaderSettings| {
        settings.load_cameras = false;
        settings.load_lights = false;
    };
    server
        .load_builder()
        .with_settings(only_meshes)
        .load(GltfAssetLabel::Scene(scene).from_asset(asset_path(file)))
}

/// Bevy panics at a scene with a type that is not registered, and registers these only with `reflect_auto_register`.
pub(crate) fn register_scene_types(app: &mut App) {
    macro_rules! register {
        ($($type:ty),*) => {$(app.register_type::<$type>();)*};
    }
    register!(Transform, GlobalTransform, TransformTreeChanged, Name, ChildOf, Children);
    register!(Visibility, InheritedVisibility, ViewVisibility, VisibilityClass, Aabb, NoFrustumCulling);
    register!(Mesh3d, SkinnedMesh, DynamicSkinnedMeshBounds, MorphWeights, MeshMorphWeights);
    register!(GltfExtras, GltfSceneExtras, GltfMeshExtras, GltfMaterialExtras);
    register!(GltfSceneName, GltfMeshName, GltfMaterialName);
    #[cfg(feature = "figure")]
    register!(MeshMaterial3d<StandardMaterial>);
    #[cfg(feature = "model")]
    register!(AnimationPlayer, bevy::animation::AnimationTargetId, bevy::animation::AnimatedBy);
}
