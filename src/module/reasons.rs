//! Adding figures to the reason that a module gives.

use bevy::math::Vec3;

use super::{Context, Miss, Missed, Reason};

/// Near misses.
impl Context<'_> {
    /// Returns `reason`, and notes by how much it was missed. `measure` is called only for a character that has
    /// [`Verdicts`](crate::Verdicts), so it may probe freely.
    #[inline]
    pub fn miss(&self, reason: Reason, measure: impl FnOnce() -> Option<Miss>) -> Reason {
        if !matches!(self.missed.get(), Missed::Unasked) {
            let was_drawing = self.is_drawing.replace(false);
            let is_nearer = |new: &Miss| match self.missed.get() {
                Missed::By(known, old) => known != reason || new.amount < old.amount,
                _ => true,
            };
            if let Some(miss) = measure().filter(is_nearer) {
                self.missed.set(Missed::By(reason, miss));
            }
            self.is_drawing.set(was_drawing);
        }
        reason
    }

    /// How far a wall that is ahead at some height is beyond a `reach` from the body's side.
    pub fn beyond_reach(&self, direction: Vec3, height: f32, reach: f32) -> Option<Miss> {
        /// What is further than this, in metres, was not aimed at.
        const FURTHEST: f32 = 1.0;
        let length = self.motor().radius + reach;
        let hit = self.ray(self.at_height(height), direction.normalize_or_zero() * (length + FURTHEST))?;
        Miss::by(hit.distance - length, "the wall is {} m too far")
    }

    /// Takes the miss that goes with a reason. Only for a character whose verdicts are read.
    pub(crate) fn take_miss(&self, reason: Reason) -> Option<Miss> {
        match self.missed.replace(Missed::Nothing) {
            Missed::By(known, miss) if known == reason => Some(miss),
            _ => None,
        }
    }
}
