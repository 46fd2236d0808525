//! Spawning a model under its character, and swapping it for what was shown before.

use std::sync::Arc;

use bevy::{
    animation::AnimatedBy,
    prelude::*,
    world_serialization::{WorldInstance, WorldInstanceSpawner},
};

use super::{
    baking::top_target,
    cache::{Loaded, ModelCache, Reading},
    playback::{Animator, new_graph},
    shown::{ModelRig, ModelStatus},
};
use crate::{
    appearance::Model,
    file::{Problem, Problems, gltf::load_failure},
    module::ModuleRegistry,
    player::body::{Body, NeedsStandIn},
};

/// Bevy takes this many frames to make a new graph ready. Until then the model would show its rest pose.
const GRAPH_FRAMES: u8 = 3;

/// The model that a character has asked for.
#[derive(Component)]
#[require(Visibility)]
pub(crate) struct Fitted {
    reading: Arc<Reading>,
    /// Why it is not shown.
    pub failure: Option<Problems>,
}

/// A model that is not shown yet.
#[derive(Component, Default)]
pub(super) struct Waiting {
    root: Option<Entity>,
    frames: u8,
}

pub(super) fn ask(
    mut commands: Commands,
    characters: Query<(Entity, Ref<Model>, Option<&Fitted>, Option<&Waiting>)>,
    (mut cache, server, registry): (ResMut<ModelCache>, Res<AssetServer>, Res<ModuleRegistry>),
) {
    let is_stale = std::mem::take(&mut cache.is_stale);
    for (character, model, fitted, waiting) in &characters {
        if !(is_stale || model.is_changed() || fitted.is_none()) {
            continue;
        }
        let reading = cache.get(&model, &server, &registry);
        if fitted.is_none_or(|fitted| !Arc::ptr_eq(&fitted.reading, &reading)) {
            waiting.and_then(|waiting| waiting.root).inspect(|root| commands.entity(*root).try_despawn());
            commands.entity(character).try_insert((
                Fitted { reading, failure: None },
                Waiting::default(),
                ModelStatus::Loading,
            ));
        }
    }
}

pub(super) fn put_on(world: &mut World, waiting: &mut QueryState<(Entity, &Fitted), With<Waiting>>) {
    let read = waiting
        .iter(world)
        .filter_map(|(character, fitted)| Some((character, fitted.reading.get()?.clone())));
    for (character, loaded) in read.collect::<Vec<_>>() {
        let Ok(mut character) = world.get_entity_mut(character) else { continue };
        match loaded.and_then(|loaded| spawn(&mut character, loaded)) {
            Ok(None) => {}
            Ok(Some((rig, graph))) => {
                character.remove::<Waiting>();
                strip(&mut character);
                character.insert((Body(rig.root), Animator::new(graph), rig, ModelStatus::Ready));
            }
            Err(problems) => {
                strip(&mut character);
                character
                    .get_mut::<Fitted>()
                    .into_iter()
                    .for_each(|mut it| it.failure = Some(problems.clone()));
                character.insert((NeedsStandIn, ModelStatus::Failed));
            }
        }
    }
}

/// Takes the next step toward showing a model, and returns it once it is whole.
fn spawn(
    character: &mut EntityWorldMut,
    loaded: Arc<Loaded>,
) -> Result<Option<(ModelRig, Handle<AnimationGraph>)>, Problems> {
    let fail = |cause: String| {
        let file = loaded.scene.path().map(|path| path.without_label().to_string()).unwrap_or_default();
        let problem = Problem::error(file, format!("Bevy cannot draw it: {cause}"));
        error!("the stand-in takes the place of a model: {problem}");
        Problems::from(problem)
    };
    let id = character.id();
    let Some(Waiting { root, frames }) = character.take::<Waiting>() else { return Ok(None) };
    let root = root.unwrap_or_else(|| {
        let graph = AnimationGraphHandle(character.resource_mut::<Assets<AnimationGraph>>().add(new_graph()));
        let parts =
            (ChildOf(id), Name::new("Model"), WorldAssetRoot(loaded.scene.clone()), Visibility::Hidden);
        character.world_scope(|world| world.spawn((parts, AnimationPlayer::default(), graph)).id())
    });
    character.insert(Waiting { root: Some(root), frames: frames.saturating_add(1) });
    let (world, server) = (character.world(), character.resource::<AssetServer>());
    if frames < GRAPH_FRAMES {
        return Ok(None);
    }
    load_failure(server, &loaded.scene).map_or(Ok(()), |cause| Err(fail(cause)))?;
    let is_spawned =
        |instance: &WorldInstance| world.resource::<WorldInstanceSpawner>().instance_is_ready(**instance);
    if !(world.get(root).is_some_and(is_spawned) && server.is_loaded_with_dependencies(&loaded.scene)) {
        return Ok(None);
    }
    let joints = Option::<Vec<_>>::from_iter(loaded.outline.entities(world, root));
    let (top, joints) = loaded
        .outline
        .top(world, root)
        .zip(joints)
        .ok_or_else(|| fail("its scene has other nodes than its file".into()))?;
    let graph = world.get::<AnimationGraphHandle>(root).map(|graph| graph.0.clone()).unwrap_or_default();
    character.world_scope(|world| {
        world.entity_mut(root).insert(Visibility::Inherited);
        // A game may have Bevy turn its scenes round, and the model has its own turn.
        world.entity_mut(top).insert((Transform::IDENTITY, top_target(), AnimatedBy(root)));
        for (&joint, &target) in joints.iter().zip(&loaded.targets) {
            world.entity_mut(joint).remove::<AnimationPlayer>().insert((target, AnimatedBy(root)));
        }
    });
    Ok(Some((ModelRig { loaded, root, top, joints }, graph)))
}

/// Despawns the figure or the model that is shown, and one that is on its way.
fn strip(character: &mut EntityWorldMut) {
    let roots =
        [character.take::<Body>().map(|body| body.0), character.take::<Waiting>().and_then(|it| it.root)];
    character.remove::<(ModelRig, Animator, NeedsStandIn)>();
    character.world_scope(|world| roots.into_iter().flatten().for_each(|root| _ = world.try_despawn(root)));
}

pub(super) fn take_off(removal: On<Remove, Model>, mut commands: Commands) {
    commands.entity(removal.entity).queue_silenced(|mut character: EntityWorldMut| {
        if !character.contains::<Model>() && character.take::<Fitted>().is_some() {
            strip(&mut character);
            character.remove::<ModelStatus>();
        }
    });
}
