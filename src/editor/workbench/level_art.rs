//! Drawing a glTF level with its own materials, over its colliders.

use std::{collections::HashSet, path::Path, sync::Arc};

use bevy::{
    camera::visibility::RenderLayers,
    prelude::*,
    world_serialization::{WorldInstance, WorldInstanceSpawner},
};
use bevy_egui::egui;

use super::{preferences::Preferences, stage::Stage};
use crate::{
    appearance::absolute,
    file::gltf::{load_failure, load_scene},
    level::{Import, Level, Piece, Shape, look},
    module::CharacterView,
    rulebook::Pickup,
    scenery::TraversalPath,
};

pub(super) const SWITCH: &str = "Collision view";

/// Bevy's scene of a piece's file. The piece's parts are the children before it.
#[derive(Component)]
struct Art {
    import: Arc<Import>,
    /// Why Bevy cannot draw it.
    failure: Option<String>,
    /// The parts that it is drawn in place of, once it is there.
    covered: Option<Vec<Entity>>,
    is_shown: bool,
}

/// On a part that can be picked up: the node that goes when it does.
#[derive(Component)]
struct DrawnAs(Entity);

pub(super) fn plugin(app: &mut App) {
    let has_scenes = resource_exists::<Assets<WorldAsset>>;
    app.add_systems(Update, (follow_reloads, match_parts, switch, follow_pickups).chain().run_if(has_scenes));
    app.add_systems(Update, hide_swung_ropes.run_if(any_with_component::<TraversalPath>));
}

fn whole_path(import: &Import) -> String {
    absolute(Path::new(&import.file))
}

/// Gives a piece its look.
pub(super) fn add_look(entity: &mut EntityWorldMut, piece: &Piece) {
    look::add_look(entity, piece);
    if let Shape::Parts(import) = &piece.shape
        && entity.world().contains_resource::<Assets<WorldAsset>>()
    {
        let scene = WorldAssetRoot(load_scene(entity.resource(), &whole_path(import), import.scene));
        let art = Art { import: import.clone(), failure: None, covered: None, is_shown: false };
        let size = Transform::from_scale(Vec3::splat(import.scale.unwrap_or(1.0)));
        entity.insert(Visibility::default()).with_child((scene, art, size, Visibility::Hidden));
    }
}

/// Bevy would go on with a file as it was when it was last opened.
pub(super) fn read_again(level: &Level, world: &mut World) {
    let files = Vec::from_iter(level.imports().map(|(import, _)| whole_path(import)));
    let mut arts = world.query::<(&Art, &WorldAssetRoot)>();
    let again = arts.iter(world).filter(|(art, _)| files.contains(&whole_path(&art.import)));
    for path in HashSet::<_>::from_iter(again.filter_map(|(_, scene)| scene.0.path())) {
        world.resource::<AssetServer>().reload(path);
    }
}

fn follow_reloads(mut arts: Query<(Entity, &mut Art), Changed<Children>>, mut commands: Commands) {
    for (entity, mut art) in &mut arts {
        for part in art.covered.take().into_iter().flatten() {
            commands.entity(part).try_remove::<RenderLayers>();
        }
        art.is_shown = false;
        commands.entity(entity).try_insert(Visibility::Hidden);
    }
}

fn match_parts(
    world: &mut World,
    arts: &mut QueryState<(Entity, &Art, &WorldAssetRoot, Option<&WorldInstance>)>,
) {
    let (server, spawner) = (world.resource::<AssetServer>(), world.resource::<WorldInstanceSpawner>());
    let waiting = arts.iter(world).filter(|(_, art, ..)| art.covered.is_none());
    let outcomes = waiting.filter_map(|(entity, art, scene, instance)| {
        let failure = load_failure(server, scene.id());
        let is_ready = instance.is_some_and(|it| spawner.instance_is_ready(**it))
            && server.is_loaded_with_dependencies(scene.id());
        (is_ready || failure != art.failure).then(|| (entity, art.import.clone(), is_ready, failure))
    });
    for (entity, import, is_ready, failure) in outcomes.collect::<Vec<_>>() {
        let covered = is_ready.then(|| cover(entity, &import, world));
        if let Some(mut art) = world.get_mut::<Art>(entity) {
            (art.covered, art.failure) = (covered, failure);
        }
    }
}

/// Returns the parts that Bevy draws. A mesh that has no material, or that it would misplace, keeps its chequer.
fn cover(art: Entity, import: &Import, world: &mut World) -> Vec<Entity> {
    let children =
        |world: &World, parent| world.get::<Children>(parent).map(|it| it.to_vec()).unwrap_or_default();
    let parts = world.get::<ChildOf>(art).map(|of| children(world, of.parent())).unwrap_or_default();
    let nodes = import.outline.entities(world, art);
    let mut has_material = vec![false; nodes.len()];
    import.parts.iter().for_each(|part| has_material[part.node] |= part.has_material);
    let mut covered = Vec::new();
    for (part, entity) in import.parts.iter().zip(parts) {
        let Some(node) = nodes[part.node] else { continue };
        let below = children(world, node);
        if !has_material[part.node] || import.misdrawn.contains(&part.node) {
            for mesh in Vec::from_iter(below.into_iter().filter(|it| world.get::<Mesh3d>(*it).is_some())) {
                world.entity_mut(mesh).insert(Visibility::Hidden);
            }
        } else if !below.is_empty() {
            covered.push(entity);
            if world.get::<Pickup>(entity).is_some() {
                world.entity_mut(entity).insert(DrawnAs(node));
            }
        }
    }
    covered
}

/// A collider is hidden by its layers, since its `Visibility` is a pickup's own.
fn switch(
    mut commands: Commands,
    preferences: Res<Preferences>,
    mut arts: Query<(&mut Art, &mut Visibility)>,
) {
    for (mut art, mut visibility) in &mut arts {
        let is_shown = art.covered.is_some() && !preferences.shows_colliders;
        if art.is_shown != is_shown {
            art.is_shown = is_shown;
            *visibility = if is_shown { Visibility::Inherited } else { Visibility::Hidden };
            for &part in art.covered.iter().flatten() {
                commands.entity(part).try_insert(if is_shown { RenderLayers::none() } else { default() });
            }
        }
    }
}

fn follow_pickups(
    parts: Query<(&DrawnAs, &Visibility)>,
    mut nodes: Query<&mut Visibility, Without<DrawnAs>>,
) {
    for (DrawnAs(node), visibility) in &parts {
        nodes.get_mut(*node).into_iter().for_each(|mut own| _ = own.set_if_neq(*visibility));
    }
}

/// A rope that is swung on is drawn with its character.
fn hide_swung_ropes(
    views: Query<&CharacterView>,
    mut paths: Query<(Entity, &mut Visibility), With<TraversalPath>>,
) {
    let swung =
        Vec::from_iter(views.iter().filter_map(|view| view.tether.and(view.hold)).map(|hold| hold.collider));
    for (path, mut visibility) in &mut paths {
        visibility.set_if_neq(if swung.contains(&path) { Visibility::Hidden } else { Visibility::Inherited });
    }
}

/// The switch, and for each file what its names and properties have made of its nodes.
pub(super) fn show(ui: &mut egui::Ui, world: &mut World) {
    let level = world.resource::<Stage>().level.clone();
    let mut imports = Vec::from_iter(level.imports().map(|(import, _)| import));
    imports.sort_by_key(|import| &import.file);
    imports.dedup_by_key(|import| &import.file);
    if imports.is_empty() {
        return;
    }
    ui.checkbox(&mut world.resource_mut::<Preferences>().shows_colliders, SWITCH)
        .on_hover_text("Draws what is solid, coloured by its markers");
    let mut arts = world.query::<&Art>();
    for import in imports {
        let name = Path::new(&import.file).file_name().unwrap_or_default().to_string_lossy();
        if let Some(failure) =
            arts.iter(world).filter(|art| art.import.file == import.file).find_map(|art| art.failure.as_ref())
        {
            ui.colored_label(
                ui.visuals().warn_fg_color,
                format!("⚠ {name} is drawn as its colliders: {failure}"),
            );
        }
        if !import.notes.is_empty() {
            let heading = egui::CollapsingHeader::new(format!("Marked in {name}")).id_salt(&import.file);
            heading.default_open(true).show(ui, |ui| {
                let height = ui.text_style_height(&egui::TextStyle::Body);
                egui::ScrollArea::vertical().max_height(160.0).show_rows(
                    ui,
                    height,
                    import.notes.len(),
                    |ui, rows| {
                        import.notes[rows]
                            .iter()
                            .for_each(|note| _ = ui.add(egui::Label::new(note).truncate()));
                    },
                );
            });
        }
    }
}
