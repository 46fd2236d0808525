//! The figure's pose for each state.

use std::f32::consts::TAU;

use bevy::prelude::*;

use crate::module::CharacterView;

/// An arm or a leg, in degrees.
#[derive(Clone, Copy, Default, PartialEq, Debug)]
pub(super) struct Limb {
    /// Forward from hanging down.
    pub swing: f32,
    /// Out to its side.
    pub spread: f32,
    /// At the elbow or the knee.
    pub fold: f32,
}

const fn limb(swing: f32, spread: f32, fold: f32) -> Limb {
    Limb { swing, spread, fold }
}

#[derive(Clone, Default, PartialEq, Debug)]
pub(super) struct Pose {
    /// The turn of the whole body about the hips.
    pub body: Quat,
    /// How far the hips are lowered and moved forward, in metres.
    pub sink: f32,
    pub ahead: f32,
    /// The forward bend at the waist, in degrees.
    pub bend: f32,
    /// Left and right.
    pub arms: [Limb; 2],
    pub legs: [Limb; 2],
}

/// Where the limbs are in their cycle, in radians.
#[derive(Default)]
pub(super) struct Gait(f32);

impl Gait {
    pub fn advance(&mut self, view: &CharacterView, dt: f32) {
        let speed = view.velocity.length();
        let stride = if view.hold.is_some() { 1.3 } else { 1.2 + 0.28 * speed };
        self.0 = (self.0 + TAU * speed * dt / stride) % TAU;
    }

    /// A pair of limbs in turn, from where each is in its cycle: the sine and the cosine.
    fn pair(&self, each: impl Fn(f32, f32) -> Limb) -> [Limb; 2] {
        let (sin, cos) = ops::sin_cos(self.0);
        [each(sin, cos), each(-sin, -cos)]
    }
}

fn pitch(degrees: f32) -> Quat {
    Quat::from_rotation_x(-degrees.to_radians())
}

fn roll(degrees: f32) -> Quat {
    Quat::from_rotation_z(degrees.to_radians())
}

impl Pose {
    fn even(arm: Limb, leg: Limb) -> Self {
        Self { arms: [arm; 2], legs: [leg; 2], ..default() }
    }

    /// A state that this does not know, such as a game's own, runs on the ground and falls in the air.
    pub fn of(view: &CharacterView, gait: &Gait) -> Self {
        match (view.state.unwrap_or_default(), view.phase) {
            (_, "pull_up") => Self::pull_up(view.progress),
            (_, "step_on") => Self::pull_up(1.0 - view.progress),
            (_, "recover") => {
                Self::run(view, gait).blended(&Self::crouch(view, gait), 0.5 * (1.0 - view.progress))
            }
            (_, "hang" | "shimmy") => Self::hang(view, gait),
            ("Ladder", "slide") => {
                Self { ahead: 0.08, ..Self::even(limb(120.0, 20.0, 30.0), limb(25.0, 16.0, 30.0)) }
            }
            ("Ladder", _) => Self::climb(gait, 0.0),
            ("ClimbWall", _) => Self::climb(gait, 28.0),
            (_, "slide") => Self {
                body: pitch(-42.0),
                sink: 0.66,
                bend: 25.0,
                arms: [limb(-35.0, 35.0, 15.0); 2],
                legs: [limb(42.0, 6.0, 10.0), limb(70.0, 8.0, 75.0)],
                ..default()
            },
            (_, "dive" | "belly_slide") => Self {
                body: pitch(85.0),
                sink: 0.72,
                ..Self::even(limb(172.0, 8.0, 5.0), limb(-5.0, 5.0, 12.0))
            },
            (_, "wind_up") => Self::tuck(pitch(360.0 * view.progress)),
            (_, "drop") => {
                Self { sink: 0.7, bend: 15.0, ..Self::even(limb(20.0, 120.0, 20.0), limb(90.0, 14.0, 10.0)) }
            }
            (_, "stunned") => Self {
                body: pitch(-32.0),
                sink: 0.15,
                bend: 20.0,
                ..Self::even(limb(80.0, 35.0, 20.0), limb(35.0, 10.0, 35.0))
            },
            (_, "dash") => Self {
                body: pitch(42.0),
                sink: 0.15,
                arms: [limb(-60.0, 12.0, 5.0); 2],
                legs: [limb(-5.0, 2.0, 20.0), limb(70.0, 2.0, 105.0)],
                ..default()
            },
            (_, "wall_on_left") => Self { body: roll(-24.0), ..Self::run(view, gait) },
            (_, "wall_on_right") => Self { body: roll(24.0), ..Self::run(view, gait) },
            ("Skid", _) => Self {
                body: pitch(-28.0),
                sink: 0.2,
                arms: [limb(30.0, 70.0, 20.0); 2],
                legs: [limb(18.0, 6.0, 0.0), limb(10.0, 6.0, 70.0)],
                ..default()
            },
            ("Glide", _) => {
                Self { body: pitch(55.0), ..Self::even(limb(5.0, 92.0, 0.0), limb(-8.0, 10.0, 10.0)) }
            }
            ("WallSlide", _) => Self {
                body: pitch(-8.0),
                sink: 0.15,
                arms: [limb(145.0, 15.0, 20.0), limb(10.0, 55.0, 30.0)],
                legs: [limb(55.0, 10.0, 90.0), limb(25.0, 10.0, 45.0)],
                ..default()
            },
            ("Fly", _) => Self {
                body: pitch(75.0 * (view.speed / 6.0).min(1.0)),
                arms: [limb(170.0, 5.0, 0.0), limb(-10.0, 10.0, 10.0)],
                legs: [limb(0.0, 0.0, 5.0), limb(25.0, 0.0, 60.0)],
                ..default()
            },
            ("Swim", _) => Self::swim(view, gait),
            _ if view.grounded && view.height < view.standing_height - 0.05 => Self::crouch(view, gait),
            _ if view.stance == Some("Sprint") && view.grounded => {
                Self { bend: 22.0, ..Self::run(view, gait) }
            }
            _ if view.grounded => Self::run(view, gait),
            _ => Self::flight(view),
        }
    }

    fn run(view: &CharacterView, gait: &Gait) -> Self {
        let effort = (view.speed / 5.0).min(1.3);
        Self {
            body: roll((view.turn_rate * view.speed / 250.0).clamp(-18.0, 18.0)) * pitch(9.0 * effort),
            sink: 0.05 * effort,
            bend: 6.0 * effort,
            arms: gait.pair(|sin, _| limb(-45.0 * effort * sin, 6.0, 10.0 + 60.0 * effort)),
            legs: gait.pair(|sin, cos| {
                limb(effort * (12.0 + 40.0 * sin), 2.0, effort * (20.0 + 55.0 * cos.max(0.0)))
            }),
            ..default()
        }
    }

    fn crouch(view: &CharacterView, gait: &Gait) -> Self {
        let effort = view.speed.min(1.0);
        Self {
            sink: 0.55,
            ahead: -0.17,
            bend: 58.0,
            arms: gait.pair(|sin, _| limb(65.0 - 20.0 * effort * sin, 12.0, 50.0)),
            legs: gait.pair(|sin, _| limb(88.0 + 16.0 * effort * sin, 10.0, 135.0)),
            ..default()
        }
    }

    /// The hands go to the hold, however deep the hang is.
    fn hang(view: &CharacterView, gait: &Gait) -> Self {
        let shuffle = view.speed.min(1.0);
        Self {
            sink: 0.42,
            ahead: 0.14,
            arms: gait.pair(|sin, _| limb(165.0, 10.0 + 14.0 * shuffle * sin, 5.0)),
            legs: [limb(14.0, 4.0, 45.0), limb(4.0, 4.0, 25.0)],
            ..default()
        }
    }

    fn climb(gait: &Gait, spread: f32) -> Self {
        Self {
            sink: 0.05,
            arms: gait.pair(|sin, _| limb(110.0 + 32.0 * sin, spread, 45.0 - 30.0 * sin)),
            legs: gait.pair(|sin, _| limb(45.0 - 28.0 * sin, spread, 70.0 - 40.0 * sin)),
            ..default()
        }
    }

    fn pull_up(progress: f32) -> Self {
        let tuck = ops::sin(progress * TAU / 2.0);
        Self {
            sink: 0.3 * tuck + 0.2 * (1.0 - progress),
            bend: 45.0 * tuck,
            arms: [limb(150.0 * (1.0 - progress).powi(2) + 15.0, 18.0, 60.0 * tuck); 2],
            legs: [limb(100.0 * tuck, 6.0, 120.0 * tuck), limb(25.0 * tuck, 6.0, 60.0 * tuck)],
            ..default()
        }
    }

    fn swim(view: &CharacterView, gait: &Gait) -> Self {
        let effort = (view.speed / 2.5).min(1.0);
        Self {
            body: pitch(72.0 * effort),
            sink: -0.3 * effort,
            arms: gait.pair(|sin, _| limb(40.0 + effort * (60.0 + 70.0 * sin), 55.0 - 30.0 * effort, 25.0)),
            legs: gait.pair(|sin, _| limb(10.0 + 18.0 * sin, 8.0, 25.0)),
            ..default()
        }
    }

    fn tuck(body: Quat) -> Self {
        Self { body, bend: 35.0, ..Self::even(limb(55.0, 15.0, 60.0), limb(110.0, 8.0, 130.0)) }
    }

    fn flight(view: &CharacterView) -> Self {
        let turn = |seconds: f32| 360.0 * EaseFunction::SmoothStep.sample_clamped(view.flight_time / seconds);
        match view.flight.unwrap_or_default() {
            "backflip" if view.flight_time < 0.8 => return Self::tuck(pitch(-turn(0.8))),
            "triple_jump" if view.flight_time < 0.9 => return Self::tuck(pitch(turn(0.9))),
            "air_jump" if view.flight_time < 0.4 => return Self::tuck(pitch(turn(0.4))),
            "side_flip" => {
                return Self {
                    body: roll(turn(0.8)),
                    ..Self::even(limb(0.0, 140.0, 0.0), limb(0.0, 25.0, 0.0))
                };
            }
            "long_jump" => {
                return Self {
                    body: pitch(25.0),
                    arms: [limb(-70.0, 25.0, 5.0); 2],
                    legs: [limb(85.0, 4.0, 20.0), limb(-25.0, 4.0, 45.0)],
                    ..default()
                };
            }
            "double_jump" => return Self::even(limb(20.0, 150.0, 10.0), limb(20.0, 14.0, 40.0)),
            "wall_jump" | "leap" => {
                return Self {
                    body: pitch(22.0),
                    ..Self::even(limb(140.0, 25.0, 15.0), limb(-15.0, 6.0, 55.0))
                };
            }
            _ => {}
        }
        let rising = Self {
            arms: [limb(150.0, 12.0, 20.0), limb(-35.0, 15.0, 30.0)],
            legs: [limb(-12.0, 3.0, 25.0), limb(65.0, 3.0, 95.0)],
            ..default()
        };
        let falling = Self { bend: 8.0, ..Self::even(limb(25.0, 65.0, 25.0), limb(18.0, 9.0, 30.0)) };
        falling.blended(&rising, (0.5 + view.velocity.dot(view.up) / 6.0).clamp(0.0, 1.0))
    }

    fn blended(mut self, other: &Self, part: f32) -> Self {
        self.blend_toward(other, part);
        self
    }

    pub fn blend_toward(&mut self, other: &Self, part: f32) {
        self.body = self.body.slerp(other.body, part).normalize();
        (self.sink, self.ahead, self.bend) = (
            self.sink.lerp(other.sink, part),
            self.ahead.lerp(other.ahead, part),
            self.bend.lerp(other.bend, part),
        );
        for (own, other) in
            self.arms.iter_mut().chain(&mut self.legs).zip(other.arms.iter().chain(&other.legs))
        {
            *own = limb(
                own.swing.lerp(other.swing, part),
                own.spread.lerp(other.spread, part),
                own.fold.lerp(other.fold, part),
            );
        }
    }
}
