//! Finding a humanoid's bones by the names that rigging tools give them.

use super::{
    bones::{Bones, Chain},
    skeleton::Skeleton,
    words::{without_namespace, words},
};

/// Each list has the likeliest name first.
const HIPS: &[&str] = &["hips", "pelvis", "hip"];
const HEAD: &[&str] = &["head"];
const ARM: [&[&str]; 3] = [
    &["upperarm", "armupper", "uparm", "arm", "bicep", "humerus", "shldr", "shoulder"],
    &["lowerarm", "forearm", "armlower", "lowarm", "elbow"],
    &["hand", "wrist", "palm", "fist"],
];
const LEG: [&[&str]; 3] = [
    &["upperleg", "legupper", "upleg", "thigh", "femur", "leg", "hip"],
    &["lowerleg", "leglower", "lowleg", "calf", "shin", "knee", "leg"],
    &["foot", "ankle"],
];

/// Words of bones that steer or help others.
const HELPERS: &[&str] =
    &["ik", "fk", "pole", "target", "twist", "roll", "ctrl", "control", "mch", "tweak", "share"];

/// Words that say only that it is a bone.
const FILLERS: &[&str] =
    &["joint", "jnt", "bone", "bn", "bind", "def", "x", "m", "c", "stretch", "bend", "skin"];

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Left,
    Right,
}

/// What a joint's name says that it is.
struct Label {
    joint: usize,
    side: Option<Side>,
    part: &'static str,
}

fn label(joint: usize, name: &str) -> Option<Label> {
    let (mut side, mut rest) = (None, Vec::new());
    for word in words(without_namespace(name)) {
        let is_on = |(short, long, side): (&str, &str, Side)| {
            let part = word.strip_prefix(long).or_else(|| word.strip_suffix(long));
            Some((side, if word == short { "" } else { part? }))
        };
        let sided = [("l", "left", Side::Left), ("r", "right", Side::Right)].into_iter().find_map(is_on);
        side = sided.map(|(side, _)| side).or(side);
        let word = sided.map_or(word.as_str(), |(_, part)| part);
        if HELPERS.contains(&word) {
            return None;
        }
        rest.extend((!word.is_empty() && !FILLERS.contains(&word)).then(|| word.to_owned()));
    }
    // Whatever comes first, such as `Bip01`, is the rig's own.
    let known = [HIPS, HEAD].into_iter().chain(ARM).chain(LEG).flatten();
    let part =
        (0..rest.len()).find_map(|first| known.clone().find(|part| **part == rest[first..].concat()))?;
    Some(Label { joint, side, part })
}

pub(super) fn find(skeleton: &Skeleton) -> Bones {
    let joints = skeleton.joints.iter().enumerate().filter(|(_, joint)| !joint.is_skinned);
    let labels = Vec::from_iter(joints.filter_map(|(place, joint)| label(place, &joint.name)));
    let best = |names: &[&str], side: Option<Side>, is_allowed: &dyn Fn(usize) -> bool| {
        let candidates = labels.iter().filter(|label| label.side == side && is_allowed(label.joint));
        let ranked = candidates.filter_map(|Label { joint, part, .. }| {
            let moves_nothing = skeleton.subtree(*joint).all(|under| !skeleton.joints[under].deforms);
            let rank = names.iter().position(|name| name == part)?;
            Some((moves_nothing, !skeleton.joints[*joint].deforms, rank, *joint))
        });
        ranked.min().map(|(.., joint)| joint)
    };
    let chain = |[upper, lower, end]: [&[&str]; 3], side| {
        let is_under =
            |above: Option<usize>, joint| above.is_some_and(|above| skeleton.is_under(joint, above));
        let upper = best(upper, Some(side), &|_| true);
        // A rigid part may have a mesh of its own name under it, at the same place.
        let is_apart = |joint| {
            upper.is_some_and(|upper| {
                skeleton.place(upper).distance(skeleton.place(joint)) > 0.02 * skeleton.height()
            })
        };
        let lower = best(lower, Some(side), &|joint| is_under(upper, joint) && is_apart(joint));
        // Some rigs keep the feet under the root, to plant them.
        let loose = || best(end, Some(side), &|joint| skeleton.joints[joint].deforms);
        Chain {
            upper,
            lower,
            end: best(end, Some(side), &|joint| is_under(lower.or(upper), joint)).or_else(loose),
        }
    };
    Bones {
        hips: best(HIPS, None, &|_| true),
        spine: None,
        head: best(HEAD, None, &|_| true),
        arms: [Side::Left, Side::Right].map(|side| chain(ARM, side)),
        legs: [Side::Left, Side::Right].map(|side| chain(LEG, side)),
    }
}
