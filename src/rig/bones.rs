//! The bones of a humanoid, each by its place in the skeleton.

use bevy::prelude::*;

use super::skeleton::Skeleton;

/// An arm or a leg. A simple figure has only the upper bone.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Chain {
    pub upper: Option<usize>,
    pub lower: Option<usize>,
    pub end: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Bones {
    pub hips: Option<usize>,
    pub spine: Option<usize>,
    pub head: Option<usize>,
    /// Left and right.
    pub arms: [Chain; 2],
    /// Left and right.
    pub legs: [Chain; 2],
}

impl Chain {
    /// Where it ends at rest, in the frame of the file.
    pub fn tip(&self, skeleton: &Skeleton, is_leg: bool) -> Option<Vec3> {
        let (upper, last) = (self.upper?, self.lower.or(self.upper)?);
        let start = skeleton.place(last);
        let of_mesh =
            skeleton.joints[last].extent.map(|(far, bottom)| if is_leg { start.with_y(bottom) } else { far });
        let of_child = skeleton.subtree(last).nth(1).map(|child| skeleton.place(child));
        let onward = match self.lower {
            _ if is_leg => start.with_y(skeleton.bounds?.min.y),
            Some(_) => 2.0 * start - skeleton.place(upper),
            None => start + start.with_y(0.0).normalize_or_zero() * skeleton.height() / 3.0,
        };
        let tips = [self.end.map(|end| skeleton.place(end)), of_mesh, of_child, Some(onward)];
        tips.into_iter().flatten().find(|tip| tip.distance(start) > 0.01 * skeleton.height())
    }
}

impl Bones {
    /// In the order of `Model::BONES`.
    pub fn slots(&mut self) -> impl Iterator<Item = &mut Option<usize>> {
        let chains = self.arms.iter_mut().chain(&mut self.legs);
        let limbs = chains.flat_map(|Chain { upper, lower, end }| [upper, lower, end]);
        [&mut self.hips, &mut self.spine, &mut self.head].into_iter().chain(limbs)
    }

    /// Whether it has two arms above two legs, so that the stand-in's poses fit it.
    pub fn is_humanoid(&self, skeleton: &Skeleton) -> bool {
        /// The sine of the least slope of a spine that is upright.
        const UPRIGHT: f32 = 0.7;
        let middle = |[left, right]: [Chain; 2]| {
            Some(skeleton.place(left.upper?).midpoint(skeleton.place(right.upper?)))
        };
        let trunk = middle(self.arms).zip(middle(self.legs)).map(|(shoulders, hips)| shoulders - hips);
        trunk.is_some_and(|trunk| trunk.normalize_or_zero().y > UPRIGHT)
    }

    /// The way that it faces, by which side its left limbs are on.
    pub fn forward(&self, skeleton: &Skeleton) -> Option<Vec3> {
        let across =
            |[left, right]: [Chain; 2]| Some(skeleton.place(left.upper?) - skeleton.place(right.upper?));
        [self.arms, self.legs].into_iter().filter_map(across).sum::<Vec3>().cross(Vec3::Y).try_normalize()
    }

    /// Finds the hips and the spine from where the limbs meet, if they have no names.
    pub fn complete_trunk(&mut self, skeleton: &Skeleton) {
        let fork = |[left, right]: [Chain; 2]| skeleton.fork(left.upper?, right.upper?);
        let (pelvis, chest) = (fork(self.legs), fork(self.arms));
        self.hips = self.hips.or(pelvis);
        let bears_legs = |joint: usize| {
            self.legs.iter().flat_map(|leg| leg.upper).any(|leg| skeleton.is_under(leg, joint))
        };
        let is_spine = |joint: &usize| !bears_legs(*joint) && Some(*joint) != self.hips;
        self.spine = self.spine.or_else(|| skeleton.branch(chest?).take_while(is_spine).last());
        let is_in_limb = |joint| {
            self.arms
                .iter()
                .chain(&self.legs)
                .flat_map(|it| it.upper)
                .any(|it| skeleton.subtree(it).contains(&joint))
        };
        let over_chest = |chest: usize| {
            let shoulder = self.arms[0].upper.map_or(f32::MAX, |arm| skeleton.place(arm).y);
            // What sticks out of the top, such as an antenna or hair, is not the head.
            let heights = shoulder + 0.02 * skeleton.height()..shoulder + 0.2 * skeleton.height();
            let above = skeleton.subtree(chest).filter(|&it| skeleton.joints[it].deforms && !is_in_limb(it));
            let above = above.filter(|&it| heights.contains(&skeleton.place(it).y));
            above.max_by(|a, b| skeleton.place(*a).y.total_cmp(&skeleton.place(*b).y))
        };
        self.head = self.head.or_else(|| over_chest(chest?));
    }
}
