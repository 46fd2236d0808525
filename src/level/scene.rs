//! Making a level of a scene that Bevy's own glTF loader has spawned.

use avian3d::prelude::*;
use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
    tasks::{IoTaskPool, Task, futures::check_ready},
    world_serialization::{WorldInstance, WorldInstanceSpawner},
};

use super::{
    gltf::import,
    piece::{Import, Part, Shape},
};
use crate::{
    file::{
        Findings, Problem, Problems, Severity,
        gltf::{Gltf, load_failure, register_scene_types},
    },
    module::ModuleRegistry,
    scenery::IsLoading,
};

/// Beside a `WorldAssetRoot` of a glTF file: makes its meshes solid, and gives its nodes the markers that
/// their names and custom properties ask for.
///
/// Until it is ready, characters that are new, teleported or over nothing wait where they are.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use bevy_character_modules::{art::{GltfLevel, LevelReady}, prelude::*};
/// fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
///     let player = commands.spawn(CharacterPreset(assets.load(presets::MODERN_PLATFORMER))).id();
///     commands.spawn((WorldAssetRoot(assets.load("town.glb#Scene0")), GltfLevel::default())).observe(
///         move |level: On<LevelReady>, mut commands: Commands| {
///             commands.entity(player).queue(level.teleport());
///         },
///     );
/// }
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
#[require(RigidBody::Static, Transform, LevelStatus, Progress)]
#[component(on_add = hold_characters, on_remove = release_characters)]
#[non_exhaustive]
pub struct GltfLevel {}

/// How far a [`GltfLevel`] is.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub enum LevelStatus {
    /// It has no colliders yet.
    #[default]
    Loading,
    /// It has its colliders and its markers.
    Ready,
    /// Its file cannot be read. The log says why.
    Failed,
}

/// A [`GltfLevel`] has its colliders and its markers: at first, and after each reload. Observe it, or read it as
/// a message.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LevelReady {
    /// The level.
    pub entity: Entity,
    /// Where characters start, in the world: at the node that is marked as the spawn, or else on the
    /// ground nearest to the level's origin.
    pub spawn: Transform,
}

impl LevelReady {
    /// A command that takes a character to the spawn.
    pub fn teleport(&self) -> crate::character::Teleport {
        crate::character::Teleport::to(self.spawn.translation).facing(self.spawn.forward())
    }
}

#[derive(Component, Default)]
struct Progress {
    /// The scene that is being read, or has been.
    scene: Option<AssetId<WorldAsset>>,
    task: Option<Task<Result<(Import, Problems), Problems>>>,
    /// It waits for Bevy's scene.
    read: Option<Import>,
    colliders: Vec<Entity>,
}

fn hold_characters(mut world: DeferredWorld, level: HookContext) {
    world.commands().entity(level.entity).try_insert(IsLoading);
}

fn release_characters(mut world: DeferredWorld, level: HookContext) {
    world.commands().entity(level.entity).try_remove::<IsLoading>();
}

pub(crate) fn add_to_game(app: &mut App) {
    app.register_type::<GltfLevel>().register_type::<LevelStatus>().add_message::<LevelReady>();
    if app.world().contains_resource::<AssetServer>() {
        register_scene_types(app);
        // Before the ticks, so that none comes between a scene that is spawned anew and its colliders.
        app.add_systems(
            PreUpdate,
            (read_files, finish_levels).chain().run_if(any_with_component::<GltfLevel>),
        );
    }
}

fn read_files(
    mut levels: Query<(Entity, Option<&WorldAssetRoot>, &mut Progress, &mut LevelStatus), With<GltfLevel>>,
    (server, registry): (Res<AssetServer>, Res<ModuleRegistry>),
    changes: Option<MessageReader<AssetEvent<WorldAsset>>>,
    mut commands: Commands,
) {
    let changes = changes.map(|mut changes| Vec::from_iter(changes.read().copied())).unwrap_or_default();
    for (level, root, mut progress, mut status) in &mut levels {
        let scene = root.map_or_else(AssetId::default, |root| root.id());
        let is_mended = |change: &AssetEvent<_>| *status == LevelStatus::Failed && change.is_added(scene);
        if progress.scene == Some(scene) && !changes.iter().any(|it| it.is_modified(scene) || is_mended(it)) {
            continue;
        }
        let path = root.and_then(|root| root.0.path()).cloned();
        let (server, registry) = (server.clone(), registry.clone());
        let task = IoTaskPool::get().spawn(async move {
            let path = path.ok_or_else(|| {
                Problem::error(level, "a GltfLevel needs a WorldAssetRoot from a glTF file beside it")
            })?;
            path.label().ok_or_else(|| {
                Problem::error(&path, "names a whole file, and no scene of it: add #Scene0")
            })?;
            let index = path.label().and_then(|label| label.strip_prefix("Scene")?.parse().ok());
            let file = path.without_label();
            let gltf = Gltf::fetch(&server, &file).await?;
            let findings = Findings::default();
            let import =
                findings.note(import(&gltf, index, &file.to_string(), registry.markers(), &findings));
            findings.conclude(import, Severity::Warning)
        });
        progress.scene = Some(scene);
        progress.task = Some(task);
        progress.read = None;
        *status = LevelStatus::Loading;
        commands.entity(level).try_insert(IsLoading);
    }
}

fn finish_levels(world: &mut World, levels: &mut QueryState<Entity, (With<GltfLevel>, With<IsLoading>)>) {
    for level in levels.iter(world).collect::<Vec<_>>() {
        world.get_entity_mut(level).ok().and_then(finish);
    }
}

fn finish(mut level: EntityWorldMut) -> Option<()> {
    let mut progress = level.get_mut::<Progress>()?;
    if let Some(read) = progress.task.as_mut().and_then(check_ready) {
        progress.task = None;
        match read {
            Ok((import, warnings)) => {
                warnings.iter().for_each(|warning| warn!("{warning}"));
                progress.read = Some(import);
            }
            Err(problems) => {
                error!("the level has no colliders: {problems}");
                level.insert(LevelStatus::Failed).remove::<IsLoading>();
                return None;
            }
        }
    }
    let (root, server) = (level.get::<WorldAssetRoot>()?, level.resource::<AssetServer>());
    let spawner = level.get_resource::<WorldInstanceSpawner>();
    let is_spawned =
        level.get::<WorldInstance>().zip(spawner).is_some_and(|(it, all)| all.instance_is_ready(**it));
    let failure = load_failure(server, root.id());
    if failure.is_none() && !(is_spawned && server.is_loaded_with_dependencies(root.id())) {
        return None;
    }
    let mut progress = level.get_mut::<Progress>()?;
    let (import, old) = (progress.read.take()?, std::mem::take(&mut progress.colliders));
    if let Some(failure) = &failure {
        warn!("{} is solid, but is drawn as its colliders: {failure}", import.file);
    }
    let entity = level.insert(LevelStatus::Ready).remove::<IsLoading>().id();
    let world = level.into_world_mut();
    old.into_iter().for_each(|collider| _ = world.try_despawn(collider));
    let nodes = import.outline.entities(world, entity);
    let spawn = |part| spawn_part(part, &import, entity, &nodes, failure.is_none(), world);
    let colliders = import.parts.iter().map(spawn).collect();
    world.get_mut::<Progress>(entity)?.colliders = colliders;
    for node in import.misdrawn.iter().filter_map(|&node| nodes[node]) {
        let children = world.get::<Children>(node).map(|children| children.to_vec()).unwrap_or_default();
        for child in children.into_iter().filter(|&it| world.get::<Mesh3d>(it).is_some()).collect::<Vec<_>>()
        {
            world.despawn(child);
        }
    }

    let ready = LevelReady { entity, spawn: frames_to(entity, None, world).0 * import.start() };
    world.write_message(ready);
    world.trigger(ready);
    Some(())
}

/// From an entity to an ancestor, or to the world: as avian composes transforms, and as Bevy does. They differ
/// where a scale shears.
fn frames_to(entity: Entity, ancestor: Option<Entity>, world: &World) -> (Transform, Mat4) {
    let branch = std::iter::successors(Some(entity), |&link| Some(world.get::<ChildOf>(link)?.parent()));
    let locals =
        branch.take_while(|&link| Some(link) != ancestor).filter_map(|link| world.get::<Transform>(link));
    locals.fold((Transform::IDENTITY, Mat4::IDENTITY), |(below, matrix), own| {
        (*own * below, own.to_matrix() * matrix)
    })
}

/// The transform that gives a child of a node some pose in the level, if there is one.
fn under_node(pose: Transform, node: Entity, level: Entity, world: &World) -> Option<Transform> {
    let (frame, matrix) = frames_to(node, Some(level), world);
    let local = Transform {
        translation: frame.rotation.inverse() * (pose.translation - frame.translation) / frame.scale,
        rotation: (frame.rotation.inverse() * pose.rotation).normalize(),
        scale: frame.scale.recip(),
    };
    (local.is_finite() && (matrix * local.to_matrix()).abs_diff_eq(pose.to_matrix(), 1e-3)).then_some(local)
}

/// A collider goes under its node, so that it moves and is despawned with that, and has the markers that the
/// game puts there.
fn spawn_part(
    part: &Part,
    import: &Import,
    level: Entity,
    nodes: &[Option<Entity>],
    is_drawn: bool,
    world: &mut World,
) -> Entity {
    let Part { piece, bearers, .. } = part;
    let is_misdrawn = import.misdrawn.contains(&part.node);
    let node = nodes[part.node].filter(|_| !is_misdrawn);
    let attached = node.and_then(|node| Some((node, under_node(piece.pose, node, level, world)?)));
    let (parent, transform) = attached.unwrap_or((level, piece.pose));
    let collider = world.spawn((ChildOf(parent), transform)).id();
    for (placed, &bearer) in piece.markers.iter().zip(bearers) {
        // A thing, such as a coin, is its node. Surfaces are each collider's own.
        let is_thing =
            !placed.marker.is_named_by_word && !import.overridden.contains(&(bearer, placed.marker.name));
        let bearer = nodes[bearer].filter(|_| is_thing && attached.is_some());
        placed.insert(&mut world.entity_mut(bearer.unwrap_or(collider)));
    }
    let mut entity = world.entity_mut(collider);
    if piece.is_sensor() && !matches!(piece.shape, Shape::Point) {
        entity.insert(Sensor);
    }
    match &piece.shape {
        Shape::Solid(shape) => entity.insert(shape.clone()),
        Shape::Path { path, .. } => entity.insert(path.clone()),
        Shape::Point | Shape::Parts(_) => return collider,
    };
    if is_misdrawn || !is_drawn {
        #[cfg(feature = "figure")]
        super::look::add_look(&mut entity, piece);
    }
    collider
}
