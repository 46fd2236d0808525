//! Setting each camera as its character asks.

use bevy::prelude::*;

use super::component::CharacterCamera;
use crate::appearance::{CameraSettings, Perspective};

/// The settings that a camera has taken, and its own values from before them.
#[derive(Component)]
pub(super) struct Taken {
    pub settings: CameraSettings,
    own: CameraSettings,
}

fn pitch(settings: &CameraSettings) -> f32 {
    let usual = match settings.view {
        Perspective::ThirdPerson => -15.0,
        Perspective::FirstPerson => 0.0,
        Perspective::Side => -6.0,
        Perspective::TopDown => -65.0,
    };
    // Straight down, there would be no telling which way is forward.
    settings.pitch.unwrap_or(usual).clamp(-89.5, 89.5)
}

impl CharacterCamera {
    /// Takes the view of some settings, and its angles.
    #[cfg(feature = "editor")]
    pub(crate) fn take_view(&mut self, settings: &CameraSettings) {
        self.perspective = settings.view;
        self.pitch = pitch(settings);
        self.yaw = if self.is_fixed() { settings.yaw } else { self.yaw };
    }
}

pub(super) fn follow_settings(
    mut commands: Commands,
    mut cameras: Query<(Entity, &mut CharacterCamera, Option<&mut Projection>, Option<&Taken>)>,
    characters: Query<&CameraSettings>,
) {
    for (entity, mut camera, mut projection, taken) in &mut cameras {
        let mut asked = characters.get(camera.target).ok().cloned();
        let complaint = asked.as_mut().and_then(|asked| CameraSettings::schema().clamp_to_range(asked));
        if asked.as_ref() == taken.map(|taken| &taken.settings) {
            continue;
        }
        complaint.inspect(|complaint| warn!("the camera of {}: {complaint}", camera.target));
        let mut lens = projection.as_deref_mut().and_then(|projection| match projection {
            Projection::Perspective(lens) => Some(lens),
            _ => None,
        });
        let now = CameraSettings {
            distance: camera.distance,
            field_of_view: lens.as_ref().map_or(0.0, |lens| lens.fov.to_degrees()),
            yaw: camera.yaw,
            pitch: Some(camera.pitch),
            ..CameraSettings::new(camera.perspective)
        };
        let own = taken.map_or(now, |taken| taken.own.clone());
        let wanted = asked.as_ref().unwrap_or(&own);
        let before = taken.map(|taken| &taken.settings).filter(|_| asked.is_some());
        let is_new_view = before.map_or(camera.perspective, |before| before.view) != wanted.view;
        if is_new_view || before.and_then(|before| before.pitch) != wanted.pitch {
            camera.pitch = pitch(wanted);
        }
        if is_new_view {
            camera.perspective = wanted.view;
        }
        if camera.is_fixed() && (is_new_view || before.is_none_or(|before| before.yaw != wanted.yaw)) {
            camera.yaw = wanted.yaw;
        }
        if before.is_none_or(|before| before.distance != wanted.distance) {
            camera.distance = wanted.distance;
        }
        if wanted.field_of_view > 0.0
            && before.is_none_or(|before| before.field_of_view != wanted.field_of_view)
        {
            lens.iter_mut().for_each(|lens| lens.fov = wanted.field_of_view.to_radians());
        }
        match asked {
            Some(settings) => commands.entity(entity).try_insert(Taken { settings, own }),
            None => commands.entity(entity).try_remove::<Taken>(),
        };
    }
}
