//! A skinned humanoid, 1.8 m tall, that faces +Z with its arms out.

use bevy::prelude::*;
use serde_json::json;

use super::{
    clips::Clip,
    glb::{Glb, Triangles},
};

/// The names that a tool gives bones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Naming {
    Blender,
    Mixamo,
    Unreal,
    /// Names that say nothing.
    Numbers,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Hips,
    Spine,
    Head,
    UpperArm,
    Forearm,
    Hand,
    Finger,
    Thigh,
    Shin,
    Foot,
    Toe,
}

pub(super) struct Bone {
    pub part: Part,
    /// 1 on the left, -1 on the right.
    pub side: f32,
    parent: Option<usize>,
    at: Vec3,
    /// The corners of its box, and the hue of that.
    skin: (Vec3, Vec3, f32),
}

const SHIRT: f32 = 170.0;
const TROUSERS: f32 = 260.0;
const SKIN: f32 = 30.0;

#[derive(Clone, Debug)]
pub struct Hero {
    pub naming: Naming,
    /// The file's units in a metre.
    pub unit: f32,
    /// Of its armature.
    pub turn: Quat,
    /// Whether each bone has its own axes at rest, as in real rigs.
    pub is_twisted: bool,
    /// Whether its clips carry it along.
    pub travels: bool,
    pub has_mesh: bool,
    /// Whether its clips key the place and the scale of each bone too, as Blender's do.
    pub keys_all: bool,
    /// Bones for each hand, which make a rig as large as a game's.
    pub fingers: usize,
    pub clips: Vec<(&'static str, Clip)>,
}

impl Default for Hero {
    fn default() -> Self {
        Self {
            naming: Naming::Blender,
            unit: 1.0,
            turn: Quat::IDENTITY,
            is_twisted: false,
            travels: false,
            has_mesh: true,
            keys_all: false,
            fingers: 1,
            clips: vec![
                ("Idle", Clip::Idle),
                ("Walk", Clip::Walk),
                ("Run", Clip::Run),
                ("Jump", Clip::Jump),
                ("Fall", Clip::Fall),
                ("Wave", Clip::Wave),
            ],
        }
    }
}

impl Hero {
    fn bones(&self) -> Vec<Bone> {
        let mut bones = Vec::new();
        let mut add = |part, side: f32, parent, at: [f32; 3], min: [f32; 3], max: [f32; 3], hue| {
            let [at, min, max] = [at, min, max].map(|point| Vec3::from(point) * Vec3::new(side, 1.0, 1.0));
            bones.push(Bone { part, side, parent, at, skin: (min, max, hue) });
            Some(bones.len() - 1)
        };
        let hips =
            add(Part::Hips, 1.0, None, [0.0, 0.98, 0.0], [-0.17, 0.88, -0.1], [0.17, 1.06, 0.1], TROUSERS);
        let spine =
            add(Part::Spine, 1.0, hips, [0.0, 1.06, 0.0], [-0.18, 1.04, -0.11], [0.18, 1.52, 0.11], SHIRT);
        add(Part::Head, 1.0, spine, [0.0, 1.54, 0.0], [-0.11, 1.55, -0.1], [0.11, 1.8, 0.13], SKIN);
        for side in [1.0, -1.0] {
            let arm = add(
                Part::UpperArm,
                side,
                spine,
                [0.23, 1.45, 0.0],
                [0.18, 1.4, -0.055],
                [0.52, 1.5, 0.055],
                SHIRT,
            );
            let forearm = add(
                Part::Forearm,
                side,
                arm,
                [0.51, 1.45, 0.0],
                [0.5, 1.41, -0.04],
                [0.77, 1.49, 0.04],
                SKIN,
            );
            let hand = add(
                Part::Hand,
                side,
                forearm,
                [0.77, 1.45, 0.0],
                [0.77, 1.43, -0.05],
                [0.86, 1.47, 0.05],
                SKIN,
            );
            for _ in 0..self.fingers {
                add(
                    Part::Finger,
                    side,
                    hand,
                    [0.86, 1.45, 0.0],
                    [0.86, 1.435, -0.045],
                    [0.92, 1.465, 0.045],
                    SKIN,
                );
            }
            let thigh = add(
                Part::Thigh,
                side,
                hips,
                [0.1, 0.92, 0.0],
                [0.03, 0.48, -0.08],
                [0.17, 0.92, 0.08],
                TROUSERS,
            );
            let shin = add(
                Part::Shin,
                side,
                thigh,
                [0.1, 0.5, 0.0],
                [0.04, 0.08, -0.06],
                [0.16, 0.5, 0.06],
                TROUSERS,
            );
            let foot =
                add(Part::Foot, side, shin, [0.1, 0.08, 0.0], [0.04, 0.0, -0.07], [0.16, 0.09, 0.11], SHIRT);
            add(Part::Toe, side, foot, [0.1, 0.02, 0.11], [0.04, 0.0, 0.11], [0.16, 0.06, 0.19], SHIRT);
        }
        bones
    }

    fn name(&self, index: usize, bone: &Bone) -> String {
        let [blender, mixamo, unreal] = match bone.part {
            Part::Hips => ["hips", "Hips", "pelvis"],
            Part::Spine => ["spine", "Spine", "spine_01"],
            Part::Head => ["head", "Head", "head"],
            Part::UpperArm => ["upper_arm", "Arm", "upperarm"],
            Part::Forearm => ["forearm", "ForeArm", "lowerarm"],
            Part::Hand => ["hand", "Hand", "hand"],
            Part::Finger => ["finger", "HandIndex", "index"],
            Part::Thigh => ["thigh", "UpLeg", "thigh"],
            Part::Shin => ["shin", "Leg", "calf"],
            Part::Foot => ["foot", "Foot", "foot"],
            Part::Toe => ["toe", "ToeBase", "ball"],
        };
        let [dotted, spelt, letter] = match bone.side {
            _ if bone.at.x == 0.0 => [""; 3],
            1.0 => [".L", "Left", "_l"],
            _ => [".R", "Right", "_r"],
        };
        let number = if bone.part == Part::Finger { index.to_string() } else { String::new() };
        match self.naming {
            Naming::Blender => format!("{blender}{number}{dotted}"),
            Naming::Mixamo => format!("mixamorig:{spelt}{mixamo}{number}"),
            Naming::Unreal => format!("{unreal}{number}{letter}"),
            Naming::Numbers => format!("Bone.{index:03}"),
        }
    }

    pub fn build(&self) -> Glb {
        let (mut glb, bones) = (Glb::default(), self.bones());
        let twist = |index: usize| {
            Quat::from_scaled_axis(Vec3::new(1.3, 0.7, 2.1).map(|it| ops::sin(it * (index + 1) as f32)))
        };
        let axes = |index: Option<usize>| index.filter(|_| self.is_twisted).map_or(Quat::IDENTITY, twist);
        // From a turn and a shift in the model's own axes.
        let local = |index: usize, turn: Quat, shift: Vec3| {
            let Bone { parent, at, .. } = bones[index];
            let (back, from) = (axes(parent).inverse(), parent.map_or(Vec3::ZERO, |parent| bones[parent].at));
            (back * (at + shift - from) * self.unit, back * turn * axes(Some(index)))
        };
        let armature = glb.node(None, json!({"name": "Armature", "rotation": self.turn}));
        let node = |index: usize| armature + 1 + index;
        for (index, bone) in bones.iter().enumerate() {
            let (translation, rotation) = local(index, Quat::IDENTITY, Vec3::ZERO);
            let own =
                json!({"name": self.name(index, bone), "translation": translation, "rotation": rotation});
            glb.node(Some(bone.parent.map_or(armature, node)), own);
        }
        if self.has_mesh {
            let bind = |index: usize| {
                Mat4::from_rotation_translation(
                    self.turn * axes(Some(index)),
                    self.turn * bones[index].at * self.unit,
                )
            };
            let unbinds = glb.floats((0..bones.len()).map(|index| bind(index).inverse().to_cols_array()));
            let skin = glb.add(
                "skins",
                json!({"joints": Vec::from_iter((0..bones.len()).map(node)), "inverseBindMatrices": unbinds}),
            );
            let primitives = [SHIRT, TROUSERS, SKIN].map(|hue| self.primitive(&mut glb, &bones, hue));
            let mesh = glb.add("meshes", json!({"primitives": primitives}));
            glb.node(None, json!({"name": "Body", "mesh": mesh, "skin": skin}));
        }
        for &(name, clip) in &self.clips {
            const KEYS: u8 = 32;
            let parts = || (0..=KEYS).map(|key| f32::from(key) / f32::from(KEYS));
            let times = glb.floats(parts().map(|part| [part * clip.seconds()]));
            let shift = |part: f32| {
                clip.shift(part)
                    + Vec3::Z * if self.travels { part * clip.seconds() * clip.speed() } else { 0.0 }
            };
            let mut outputs = vec![(
                0,
                "translation",
                glb.floats(parts().map(|part| local(0, Quat::IDENTITY, shift(part)).0.to_array())),
            )];
            for (index, bone) in bones.iter().enumerate() {
                let turns = parts().map(|part| local(index, clip.turn(bone, part), Vec3::ZERO).1.to_array());
                outputs.push((index, "rotation", glb.floats(turns)));
                let rest =
                    [("scale", Vec3::ONE), ("translation", local(index, Quat::IDENTITY, Vec3::ZERO).0)];
                for (path, value) in
                    rest.into_iter().filter(|(path, _)| self.keys_all && (index, *path) != (0, "translation"))
                {
                    outputs.push((index, path, glb.floats(parts().map(|_| value.to_array()))));
                }
            }
            let channel = |(sampler, &(bone, path, output))| {
                (
                    json!({"sampler": sampler, "target": {"node": node(bone), "path": path}}),
                    json!({"input": times, "output": output}),
                )
            };
            let (channels, samplers): (Vec<_>, Vec<_>) = outputs.iter().enumerate().map(channel).unzip();
            glb.add("animations", json!({"name": name, "channels": channels, "samplers": samplers}));
        }
        glb
    }

    /// The boxes of one colour, each bound to its bone.
    fn primitive(&self, glb: &mut Glb, bones: &[Bone], hue: f32) -> serde_json::Value {
        let own = Vec::from_iter((0_u8..).zip(bones).filter(|(_, bone)| bone.skin.2 == hue));
        let boxes =
            Triangles::from_iter(own.iter().map(|(_, bone)| Triangles::block(bone.skin.0, bone.skin.1)));
        let count = boxes.0.len();
        let mut primitive =
            glb.primitive(&boxes.map(|corner| self.turn * corner * self.unit), Color::hsl(hue, 0.55, 0.55));
        let joints = own.iter().flat_map(|(index, _)| [*index, 0, 0, 0].repeat(count / own.len()));
        primitive["attributes"]["JOINTS_0"] =
            glb.accessor(joints, json!({"componentType": 5121, "type": "VEC4", "count": count})).into();
        primitive["attributes"]["WEIGHTS_0"] = glb.floats(vec![[1.0, 0.0, 0.0, 0.0]; count]).into();
        primitive
    }
}
