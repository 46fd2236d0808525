//! How a camera trails its character, looks ahead of it, and swings round behind it.

use bevy::prelude::*;

use crate::{appearance::CameraSettings, module::CharacterView};

/// At this speed, in metres a second, it looks as far ahead and swings as fast as it is set to.
const RUNNING: f32 = 4.0;
/// How fast the look ahead follows a change of direction, as a rate a second.
const LEAD_RATE: f32 = 2.5;
/// After the player has turned it, it is left alone for this many seconds.
const HANDS_OFF: f32 = 0.8;
/// It does not swing behind a character that runs at it from within this angle, in degrees: the stick would
/// chase it round for ever.
const HEAD_ON: f32 = 50.0;

#[derive(Default)]
pub(super) struct Pursuit {
    feet: Option<Vec3>,
    trail: Vec3,
    lead: Vec3,
    /// Its yaw at the end of the last frame, and the time that it must still be left alone.
    yaw: Option<f32>,
    wait: f32,
}

impl Pursuit {
    /// Returns where it looks, from the character.
    pub fn offset(
        &mut self,
        settings: &CameraSettings,
        view: &CharacterView,
        feet: Vec3,
        distance: f32,
        dt: f32,
    ) -> Vec3 {
        let moved = feet - self.feet.replace(feet).unwrap_or(feet);
        if settings.lag > 0.0 && dt > 0.0 {
            // Exact for a steady speed, so that it is the same at any frame rate.
            let kept = ops::exp(-dt / settings.lag);
            self.trail = self.trail * kept - moved * (1.0 - kept) * settings.lag / dt;
        }
        // However fast it falls, the character stays in the picture.
        let most = if settings.lag > 0.0 {
            distance.abs() * ops::tan(settings.field_of_view.to_radians() / 2.0) / 2.0
        } else {
            0.0
        };
        self.trail = self.trail.clamp_length_max(most);
        let level = view.velocity - view.up * view.velocity.dot(view.up);
        self.lead.smooth_nudge(
            &((level / RUNNING).clamp_length_max(1.0) * settings.look_ahead),
            LEAD_RATE,
            dt,
        );
        self.trail + self.lead
    }

    /// Returns the new yaw, given the one that is behind the character.
    pub fn recentre(
        &mut self,
        settings: &CameraSettings,
        view: &CharacterView,
        yaw: f32,
        behind: f32,
        dt: f32,
    ) -> f32 {
        self.wait = if self.yaw.is_some_and(|last| last != yaw) { HANDS_OFF } else { self.wait - dt };
        let turn = (behind - yaw + 180.0).rem_euclid(360.0) - 180.0;
        let swings = settings.recentre > 0.0 && self.wait <= 0.0 && turn.abs() < 180.0 - HEAD_ON;
        // After three time constants, a twentieth is left.
        let rate = if swings { 3.0 / settings.recentre * (view.speed / RUNNING).min(1.0) } else { 0.0 };
        *self.yaw.insert(yaw + turn * (1.0 - ops::exp(-rate * dt)))
    }
}
