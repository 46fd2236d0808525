//! The viewport: the world as a picture in a panel, and what is drawn over it.

use bevy::{
    camera::{RenderTarget, visibility::RenderLayers},
    core_pipeline::tonemapping::Tonemapping,
    light::{CascadeShadowConfigBuilder, cluster::ClusterConfig},
    prelude::*,
    render::{
        render_resource::{Extent3d, TextureFormat},
        renderer::RenderAdapterInfo,
    },
};
use bevy_egui::{
    EguiTextureHandle, EguiUserTextures, PrimaryEguiContext,
    egui::{self, Align2, Color32},
};
use heck::ToTitleCase;

use super::{controls, figures::Figures, gauges, preferences::Preferences, recorder::Recorder, stage::Stage};
use crate::{
    appearance::Perspective,
    character::CharacterState,
    editor::{panels::sketch::Lens, selection::Selection, style::state_color},
    module::{CharacterView, ModuleRegistry},
    player::{CharacterCamera, model::ModelStatus},
};

/// How far the trail reaches back, in ticks.
const TRAIL: u64 = 400;

#[derive(Resource)]
struct Picture {
    image: Handle<Image>,
    /// Its pixels for each of the window's.
    sharpness: f32,
    texture: egui::TextureId,
}

pub(super) fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(Color::srgb(0.53, 0.7, 0.87)))
        .insert_resource(GlobalAmbientLight { brightness: 500.0, ..default() })
        .add_systems(PostStartup, set_up)
        .add_systems(Update, draw_paths);
}

fn set_up(
    mut commands: Commands,
    camera: Single<Entity, With<CharacterCamera>>,
    (mut images, mut textures): (ResMut<Assets<Image>>, ResMut<EguiUserTextures>),
    adapter: Res<RenderAdapterInfo>,
    mut gizmos: ResMut<GizmoConfigStore>,
) {
    // Shadows, anti-aliasing and every pixel take a software adapter down to a few frames a second.
    let is_software = format!("{:?}", adapter.device_type) == "Cpu";
    let image = images.add(Image::new_target_texture(16, 16, TextureFormat::Rgba8UnormSrgb, None));
    commands.entity(*camera).insert((
        Camera3d::default(),
        Camera { order: -1, ..default() },
        Projection::Perspective(PerspectiveProjection { fov: 58_f32.to_radians(), ..default() }),
        RenderTarget::Image(image.clone().into()),
        Tonemapping::None,
        ClusterConfig::Single,
        // Each pixel is then lit once, which a software adapter needs most.
        bevy::core_pipeline::prepass::DepthPrepass,
        if is_software { Msaa::Off } else { Msaa::Sample4 },
    ));
    commands.spawn((Camera2d, PrimaryEguiContext, RenderLayers::none(), Msaa::Off, Tonemapping::None));
    commands.spawn((
        DirectionalLight { illuminance: 2400.0, shadow_maps_enabled: !is_software, ..default() },
        CascadeShadowConfigBuilder { maximum_distance: 70.0, ..default() }.build(),
        Transform::default().looking_to(Vec3::new(-0.35, -1.0, -0.55), Vec3::Y),
    ));
    gizmos.config_mut::<DefaultGizmoConfigGroup>().0.line.width = 3.0;
    commands.insert_resource(Picture {
        texture: textures.add_image(EguiTextureHandle::Strong(image.clone())),
        image,
        sharpness: if is_software { 0.6 } else { 1.0 },
    });
}

pub(super) fn show(ui: &mut egui::Ui, world: &mut World) {
    let (rect, response) = ui.allocate_exact_size(ui.available_size(), egui::Sense::click_and_drag());
    if response.is_pointer_button_down_on() {
        ui.memory_mut(|memory| memory.stop_text_input());
    }
    let scroll = if response.hovered() { ui.input(|input| input.smooth_scroll_delta.y) } else { 0.0 };
    for mut camera in world.query::<&mut CharacterCamera>().iter_mut(world) {
        camera.turn(Vec2::new(response.drag_delta().x, response.drag_delta().y) * 0.3);
        let (nearest, furthest) = (camera.distance.min(1.0), camera.distance.max(40.0));
        camera.distance = (camera.distance * ops::exp(-scroll / 300.0)).clamp(nearest, furthest);
    }
    let painter = ui.painter_at(rect);
    if let Some((image, texture, sharpness)) = world
        .get_resource::<Picture>()
        .map(|picture| (picture.image.id(), picture.texture, picture.sharpness))
    {
        let pixels = (rect.size() * ui.pixels_per_point() * sharpness).round().max(egui::Vec2::splat(16.0));
        let size = Extent3d { width: pixels.x as u32, height: pixels.y as u32, depth_or_array_layers: 1 };
        let mut images = world.resource_mut::<Assets<Image>>();
        if images.get(image).is_some_and(|image| image.texture_descriptor.size != size) {
            images.get_mut(image).into_iter().for_each(|mut image| image.resize(size));
        }
        painter.image(
            texture,
            rect,
            egui::Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0)),
            Color32::WHITE,
        );
    }
    let mut cameras = world.query_filtered::<(&Camera, &Transform), With<CharacterCamera>>();
    if let Ok((camera, transform)) = cameras.single(world) {
        overlay(&Lens::new(camera, &(*transform).into(), painter), world, transform.translation);
    }
}

fn overlay(lens: &Lens, world: &World, eye: Vec3) {
    let (rect, taken) = (lens.painter.clip_rect().shrink(6.0), &mut Vec::new());
    let (stage, recorder) = (world.resource::<Stage>(), world.resource::<Recorder>());
    let Some((view, body)) = world
        .resource::<Selection>()
        .character
        .and_then(|character| world.entity(character).get_components::<(&CharacterView, &Transform)>().ok())
    else {
        return;
    };
    let states = [
        view.state.or(Some("No state")),
        Some(view.phase).filter(|phase| !phase.is_empty()),
        view.stance,
        view.carrier,
    ];
    let states = states.into_iter().flatten().map(str::to_title_case).collect::<Vec<_>>().join("  ·  ");
    let color = state_color(view.state, world.resource()).lerp_to_gamma(Color32::WHITE, 0.75);
    lens.tag(
        rect.left_top(),
        Align2::LEFT_TOP,
        &format!("{states}\n{:.1} m/s  ·  {:.2} m up", view.speed, body.translation.y),
        color,
        taken,
    );
    let state =
        world.resource::<Selection>().character.and_then(|character| world.get::<CharacterState>(character));
    if let Some((ledger, corner)) =
        state.and_then(CharacterState::ledger).zip(taken.last().map(egui::Rect::left_bottom))
    {
        gauges::show(lens, corner, ledger, taken);
    }
    lens.tag(
        rect.left_bottom(),
        Align2::LEFT_BOTTOM,
        &controls::reminder(world.resource()),
        Color32::from_gray(225),
        taken,
    );

    let character = world.resource::<Selection>().character;
    if character.and_then(|character| world.get(character)) == Some(&ModelStatus::Failed) {
        let note = "The model cannot be shown. Its card in the inspector says why.";
        lens.tag(
            rect.center_top() + egui::vec2(0.0, 40.0),
            Align2::CENTER_TOP,
            note,
            Color32::from_rgb(255, 150, 140),
            taken,
        );
    }

    let nearest = stage
        .level
        .stations
        .iter()
        .filter(|station| station.at.distance(body.translation) < 7.0)
        .min_by_key(|station| station.at.distance(body.translation) as u32);
    let note = match (recorder.is_rewound(), world.resource::<Time<Virtual>>().is_paused()) {
        (true, true) => Some("Rewound. Change a value, and the same input is played again."),
        (true, false) => Some("Playing the recording. Move to take over."),
        (false, true) => Some("Paused"),
        (false, false) => nearest.map(|station| station.hint.as_str()).filter(|hint| !hint.is_empty()),
    };
    note.inspect(|note| lens.tag(rect.right_top(), Align2::RIGHT_TOP, note, Color32::WHITE, taken));

    let mut stations: Vec<_> = stage
        .level
        .stations
        .iter()
        .map(|station| (station.at + *station.facing * 3.0 + Vec3::Y * 4.4, &station.name))
        .collect();
    stations.sort_by_key(|(sign, _)| sign.distance(eye) as u32);
    // One that is right overhead would cover a climber.
    let is_shown = |sign: Vec3| sign.distance(eye) < 32.0 && sign.distance(body.translation) > 3.5;
    for (sign, name) in stations.into_iter().filter(|(sign, _)| is_shown(*sign)) {
        lens.project(sign).inspect(|at| {
            lens.tag(*at, Align2::CENTER_CENTER, name, Color32::from_rgb(255, 225, 150), taken)
        });
    }
    lens.draw_sketch(world);
}

fn draw_paths(
    mut gizmos: Gizmos,
    (recorder, stage, selection): (Res<Recorder>, Res<Stage>, Res<Selection>),
    (preferences, figures, registry): (Res<Preferences>, Res<Figures>, Res<ModuleRegistry>),
    (characters, camera): (Query<(&Transform, &CharacterView)>, Single<&CharacterCamera>),
) {
    const LIFT: Vec3 = Vec3::new(0.0, 0.04, 0.0);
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
    let running = figures.measured.iter().flat_map(|measured| &measured.jumps).find(|jump| jump.range > 0.1);
    let shows_arc = preferences.shows_arc && camera.perspective != Perspective::FirstPerson;
    if let Some(jump) = running.filter(|_| shows_arc && view.grounded && !recorder.is_rewound()) {
        let place = |point: &Vec2| body.translation + body.forward() * point.x + body.up() * point.y;
        gizmos.linestrip(jump.path.iter().map(place), Color::srgba(1.0, 1.0, 1.0, 0.55));
    }
}
