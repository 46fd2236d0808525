//! One airborne arc, and the gravity that bends it.

use crate::field::IntentButton;

/// One airborne arc. Whatever starts it says how it flies and what it allows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Flight {
    /// What kind it is, for other modules and for animation: `"jump"`, `"backflip"`.
    pub name: &'static str,
    /// Multiplies gravity.
    pub gravity_scale: f32,
    /// Multiplies air control.
    pub control: f32,
    /// The seconds, from its start, without air control.
    pub control_delay: f32,
    /// The level speed that the air does not slow, if that is more than the air module's own.
    pub free_speed: f32,
    /// The kinds of air move that it does not allow.
    pub forbids: &'static [&'static str],
    /// The button whose release cuts the rise short, and the height that is reached even so.
    pub cut: Option<(IntentButton, f32)>,
}

impl Flight {
    /// The plain flight that walking off an edge starts.
    pub const FALL: Self = Self::new("fall");

    /// The kind of air move that catches a ledge.
    pub const HANG: &'static str = "hang";
    /// The kind of air move that dives.
    pub const DIVE: &'static str = "dive";

    /// Full gravity and control, and everything allowed.
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            gravity_scale: 1.0,
            control: 1.0,
            control_delay: 0.0,
            free_speed: 0.0,
            forbids: &[],
            cut: None,
        }
    }

    /// Sets [`Self::gravity_scale`].
    pub const fn gravity_scale(self, gravity_scale: f32) -> Self {
        Self { gravity_scale, ..self }
    }

    /// Sets [`Self::control`].
    pub const fn control(self, control: f32) -> Self {
        Self { control, ..self }
    }

    /// Sets [`Self::control_delay`].
    pub const fn control_delay(self, control_delay: f32) -> Self {
        Self { control_delay, ..self }
    }

    /// Sets [`Self::free_speed`].
    pub const fn free_speed(self, free_speed: f32) -> Self {
        Self { free_speed, ..self }
    }

    /// Sets [`Self::forbids`].
    pub const fn forbidding(self, forbids: &'static [&'static str]) -> Self {
        Self { forbids, ..self }
    }

    /// Sets [`Self::cut`].
    pub const fn cut_by(self, button: IntentButton, min_height: f32) -> Self {
        Self { cut: Some((button, min_height)), ..self }
    }

    /// Whether it allows a kind of air move.
    pub fn allows(&self, kind: &str) -> bool {
        !self.forbids.contains(&kind)
    }
}

/// How a character falls. Its air module publishes this, and jumps are sized by it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gravity {
    /// On the way up, in m/s².
    pub rising: f32,
    /// On the way down.
    pub falling: f32,
    /// The fastest fall, in m/s.
    pub terminal_speed: f32,
    /// Below this speed, up or down, gravity is halved, which softens the apex.
    pub soft_speed: f32,
}

impl Default for Gravity {
    fn default() -> Self {
        Self::new(20.0, 50.0)
    }
}

impl Gravity {
    /// The same up and down, with no soft apex.
    pub const fn new(strength: f32, terminal_speed: f32) -> Self {
        Self { rising: strength, falling: strength, terminal_speed, soft_speed: 0.0 }
    }

    /// Stronger or weaker by a factor.
    pub fn scaled(self, scale: f32) -> Self {
        Self { rising: self.rising * scale, falling: self.falling * scale, ..self }
    }

    /// The upward speed that rises by `height`.
    pub fn speed_to_rise(&self, height: f32) -> f32 {
        let (plain, soft) = (2.0 * self.rising * height.max(0.0), self.soft_speed.powi(2));
        (if plain > 2.0 * soft { plain - soft } else { plain / 2.0 }).sqrt()
    }

    /// How far an upward speed rises.
    pub fn rise_from(&self, speed: f32) -> f32 {
        let speed = speed.max(0.0);
        (speed.powi(2) + speed.min(self.soft_speed).powi(2)) / (2.0 * self.rising.max(1e-6))
    }

    /// The height gained in `time` from an upward `speed`, and the speed then. It is exact, so
    /// an arc does not depend on the tick rate.
    pub fn advance(&self, speed: f32, mut time: f32) -> (f32, f32) {
        let mut height = 0.0;
        let mut speed = speed.max(-self.terminal_speed);
        let stages = [
            (self.soft_speed, self.rising),
            (0.0, self.rising / 2.0),
            (-self.soft_speed.min(self.terminal_speed), self.falling / 2.0),
            (-self.terminal_speed, self.falling),
        ];
        for (end_speed, pull) in stages {
            if speed > end_speed && pull > 0.0 {
                let whole = (speed - end_speed) / pull;
                let (spent, next) =
                    if whole <= time { (whole, end_speed) } else { (time, speed - pull * time) };
                height += (speed + next) / 2.0 * spent;
                speed = next;
                time -= spent;
            }
        }
        (height + speed * time, speed)
    }
}
