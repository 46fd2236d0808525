//! A pose of the stand-in figure, as a module declares it.

use std::f32::consts::TAU;

use bevy::prelude::*;

use super::CharacterView;

/// An arm or a leg, in degrees.
#[derive(Clone, Copy, Default, PartialEq, Debug)]
#[non_exhaustive]
pub struct Limb {
    /// Forward from hanging down.
    pub swing: f32,
    /// Out to its side.
    pub spread: f32,
    /// At the elbow or the knee.
    pub fold: f32,
}

impl Limb {
    /// From its three angles.
    pub const fn new(swing: f32, spread: f32, fold: f32) -> Self {
        Self { swing, spread, fold }
    }
}

/// Where the limbs are in their cycle.
#[derive(Clone, Copy, Default, Debug)]
pub struct Gait(f32);

impl Gait {
    /// Goes on for some seconds, at the character's pace.
    pub fn advance(&mut self, view: &CharacterView, dt: f32) {
        let speed = view.velocity.length();
        let stride = if view.hold.is_some() { 1.3 } else { 1.2 + 0.28 * speed };
        self.0 = (self.0 + TAU * speed * dt / stride) % TAU;
    }

    /// A pair of limbs in turn, from where each is in its cycle: the sine and the cosine.
    pub fn pair(self, each: impl Fn(f32, f32) -> Limb) -> [Limb; 2] {
        let (sin, cos) = ops::sin_cos(self.0);
        [each(sin, cos), each(-sin, -cos)]
    }
}

/// How a model's hands are put on the character's hold.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Grip {
    /// Side by side, with the fingers over an edge.
    #[default]
    Edge,
    /// Flat on a face, each as high as the pose has it.
    Face,
    /// They are left where the pose has them.
    Free,
    /// Close together, round a pole or a line.
    Line,
}

/// A pose of a figure that is 1.8 m tall. The default stands straight.
#[derive(Clone, Copy, Default, PartialEq, Debug)]
#[non_exhaustive]
pub struct Pose {
    /// The turn of the whole body about the hips.
    pub body: Quat,
    /// How far the hips are lowered, in metres.
    pub sink: f32,
    /// How far they are moved forward.
    pub ahead: f32,
    /// The forward bend at the waist, in degrees.
    pub bend: f32,
    /// Left and right.
    pub arms: [Limb; 2],
    /// Left and right.
    pub legs: [Limb; 2],
    /// How its hands are on a hold.
    pub grip: Grip,
}

impl Pose {
    /// Upright, with these limbs.
    pub fn new(arms: [Limb; 2], legs: [Limb; 2]) -> Self {
        Self { arms, legs, ..default() }
    }

    /// Upright, and the same on both sides.
    pub fn even(arm: Limb, leg: Limb) -> Self {
        Self::new([arm; 2], [leg; 2])
    }

    /// Leans the whole body forward, in degrees.
    pub fn pitch(self, degrees: f32) -> Self {
        Self { body: Quat::from_rotation_x(-degrees.to_radians()) * self.body, ..self }
    }

    /// Leans the whole body to its left, in degrees.
    pub fn roll(self, degrees: f32) -> Self {
        Self { body: Quat::from_rotation_z(degrees.to_radians()) * self.body, ..self }
    }

    /// Takes away the lean of the whole body.
    pub fn upright(self) -> Self {
        Self { body: Quat::IDENTITY, ..self }
    }

    /// Sets [`Self::sink`].
    pub fn sink(self, sink: f32) -> Self {
        Self { sink, ..self }
    }

    /// Sets [`Self::ahead`].
    pub fn ahead(self, ahead: f32) -> Self {
        Self { ahead, ..self }
    }

    /// Sets [`Self::bend`].
    pub fn bend(self, bend: f32) -> Self {
        Self { bend, ..self }
    }

    /// Sets [`Self::grip`].
    pub fn grip(self, grip: Grip) -> Self {
        Self { grip, ..self }
    }

    /// Stands, walks or runs, and leans into a turn.
    pub fn run(view: &CharacterView, gait: Gait) -> Self {
        let effort = (view.speed / 5.0).min(1.3);
        let arms = gait.pair(|sin, _| Limb::new(-45.0 * effort * sin, 6.0, 10.0 + 60.0 * effort));
        let legs = gait.pair(|sin, cos| {
            Limb::new(effort * (12.0 + 40.0 * sin), 2.0, effort * (20.0 + 55.0 * cos.max(0.0)))
        });
        let lean = (view.turn_rate * view.speed / 250.0).clamp(-18.0, 18.0);
        Self::new(arms, legs).pitch(9.0 * effort).roll(lean).sink(0.05 * effort).bend(6.0 * effort)
    }

    /// Squats, or walks bent low.
    pub fn crouch(view: &CharacterView, gait: Gait) -> Self {
        let effort = view.speed.min(1.0);
        let arms = gait.pair(|sin, _| Limb::new(65.0 - 20.0 * effort * sin, 12.0, 50.0));
        let legs = gait.pair(|sin, _| Limb::new(88.0 + 16.0 * effort * sin, 10.0, 135.0));
        Self::new(arms, legs).sink(0.55).ahead(-0.17).bend(58.0)
    }

    /// Rises with one knee up, and comes down with its arms out.
    pub fn fall(view: &CharacterView, _: Gait) -> Self {
        let rising = Self::new(
            [Limb::new(150.0, 12.0, 20.0), Limb::new(-35.0, 15.0, 30.0)],
            [Limb::new(-12.0, 3.0, 25.0), Limb::new(65.0, 3.0, 95.0)],
        );
        let falling = Self::even(Limb::new(25.0, 65.0, 25.0), Limb::new(18.0, 9.0, 30.0)).bend(8.0);
        falling.blend(rising, (0.5 + view.velocity.dot(view.up) / 6.0).clamp(0.0, 1.0))
    }

    /// Comes up from half a crouch, as the phase goes on.
    pub fn get_up(view: &CharacterView, gait: Gait) -> Self {
        Self::run(view, gait).blend(Self::crouch(view, gait), 0.5 * (1.0 - view.progress))
    }

    /// Sits back, with one leg out in front.
    pub fn sit(_: &CharacterView, _: Gait) -> Self {
        let legs = [Limb::new(42.0, 6.0, 10.0), Limb::new(70.0, 8.0, 75.0)];
        Self::new([Limb::new(-35.0, 35.0, 15.0); 2], legs).pitch(-42.0).sink(0.66).bend(25.0)
    }

    /// Pushes off, with its arms out in front.
    pub fn push_off(_: &CharacterView, _: Gait) -> Self {
        Self::even(Limb::new(140.0, 25.0, 15.0), Limb::new(-15.0, 6.0, 55.0)).pitch(22.0)
    }

    /// Curled up.
    pub fn tuck() -> Self {
        Self::even(Limb::new(55.0, 15.0, 60.0), Limb::new(110.0, 8.0, 130.0)).bend(35.0)
    }

    /// Turns head over heels in the first seconds of a flight, and then falls. A negative number of
    /// turns goes backward.
    pub fn somersault(view: &CharacterView, gait: Gait, turns: f32, seconds: f32) -> Self {
        if view.flight_time >= seconds {
            return Self::fall(view, gait);
        }
        Self::tuck()
            .pitch(360.0 * turns * EaseFunction::SmoothStep.sample_clamped(view.flight_time / seconds))
    }

    /// A part of the way to another pose, from 0 to 1.
    pub fn blend(self, other: Self, part: f32) -> Self {
        let limbs = |own: [Limb; 2], other: [Limb; 2]| {
            [0, 1].map(|side| Limb {
                swing: own[side].swing.lerp(other[side].swing, part),
                spread: own[side].spread.lerp(other[side].spread, part),
                fold: own[side].fold.lerp(other[side].fold, part),
            })
        };
        Self {
            body: self.body.slerp(other.body, part).normalize(),
            sink: self.sink.lerp(other.sink, part),
            ahead: self.ahead.lerp(other.ahead, part),
            bend: self.bend.lerp(other.bend, part),
            arms: limbs(self.arms, other.arms),
            legs: limbs(self.legs, other.legs),
            grip: if part > 0.0 { other.grip } else { self.grip },
        }
    }

    /// Whether the body is visibly lower than it stands.
    pub(crate) fn is_low(view: &CharacterView) -> bool {
        view.height < view.standing_height - 0.05
    }
}
