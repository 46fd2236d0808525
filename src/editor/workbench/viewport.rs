//! The viewport: the world as a picture in a panel.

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
    egui::{self, Color32},
};

use super::{blockout, free_camera::FreeCamera, overlay};
use crate::{editor::panels::sketch::Lens, player::CharacterCamera};

/// In degrees.
const FIELD_OF_VIEW: f32 = 58.0;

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
        .add_systems(PostStartup, set_up);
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
        Projection::Perspective(PerspectiveProjection { fov: FIELD_OF_VIEW.to_radians(), ..default() }),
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

/// The camera's view, in a painter's rectangle.
pub(in crate::editor) fn lens(world: &mut World, painter: egui::Painter) -> Option<Lens> {
    let mut cameras = world.query_filtered::<(&Transform, Option<&Projection>), With<CharacterCamera>>();
    let (eye, projection) = cameras.single(world).ok()?;
    let fov = if let Some(Projection::Perspective(own)) = projection {
        own.fov
    } else {
        FIELD_OF_VIEW.to_radians()
    };
    Some(Lens::new(
        Mat4::perspective_infinite_reverse_rh(fov, painter.clip_rect().aspect_ratio(), 0.1),
        *eye,
        painter,
    ))
}

fn move_camera(ui: &egui::Ui, response: &egui::Response, world: &mut World, may_drag: bool) {
    let scroll = if response.hovered() { ui.input(|input| input.smooth_scroll_delta.y) } else { 0.0 };
    let drag =
        if may_drag { Vec2::new(response.drag_delta().x, response.drag_delta().y) } else { Vec2::ZERO };
    let mut free = world.resource_mut::<FreeCamera>();
    if free.0.is_some() {
        let (pan, turn) = if response.dragged_by(egui::PointerButton::Middle) {
            (drag, Vec2::ZERO)
        } else {
            (Vec2::ZERO, drag)
        };
        free.turn(turn * 0.2);
        return free.shift(Vec3::new(-pan.x, pan.y, -scroll) * 0.03);
    }
    for mut camera in world.query::<&mut CharacterCamera>().iter_mut(world) {
        camera.turn(drag * 0.3);
        let (nearest, furthest) = (camera.distance.min(1.0), camera.distance.max(40.0));
        camera.distance = (camera.distance * ops::exp(-scroll / 300.0)).clamp(nearest, furthest);
    }
}

pub(super) fn show(ui: &mut egui::Ui, world: &mut World) {
    blockout::show_toolbar(ui, world);
    let (rect, response) =
        ui.allocate_exact_size(ui.available_size().max([16.0; 2].into()), egui::Sense::click_and_drag());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Image, true, "The world"));
    if response.is_pointer_button_down_on() {
        ui.memory_mut(|memory| memory.stop_text_input());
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
    let Some(lens) = lens(world, painter) else { return };
    let is_dragging = blockout::interact(ui, &response, &lens, world);
    move_camera(ui, &response, world, !is_dragging);
    overlay::show(ui, &lens, world);
}
