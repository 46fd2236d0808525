//! Clips: how each node moves over time.

use std::collections::BTreeMap;

use bevy::{math::StableInterpolate, prelude::*};
use gltf::json::{
    animation::{Interpolation, Sampler},
    validation::Checked::Valid,
};

use super::scene::Scene;

/// A step is a line that is this short, in seconds.
const STEP: f32 = 1e-3;

/// The most keys of all clips, since many channels may name one accessor.
const MOST_KEYS: usize = 20_000_000;

/// Values at rising times, with straight lines between them. It is empty if nothing sets the value.
#[derive(Clone, Debug, Default)]
pub(crate) struct Keys<T>(pub Vec<(f32, T)>);

impl<T: StableInterpolate + Copy> Keys<T> {
    pub fn at(&self, time: f32) -> Option<T> {
        let next = self.0.partition_point(|(at, _)| *at <= time);
        let &(start, from) = self.0.get(next.saturating_sub(1))?;
        let ahead = self.0.get(next).filter(|_| next > 0);
        Some(ahead.map_or(from, |(end, to)| from.interpolate_stable(to, (time - start) / (end - start))))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Track {
    pub translation: Keys<Vec3>,
    pub rotation: Keys<Quat>,
    pub scale: Keys<Vec3>,
}

impl Track {
    pub fn at(&self, time: f32, rest: Transform) -> Transform {
        Transform {
            translation: self.translation.at(time).unwrap_or(rest.translation),
            rotation: self.rotation.at(time).unwrap_or(rest.rotation),
            scale: self.scale.at(time).unwrap_or(rest.scale),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Clip {
    pub name: String,
    /// In seconds.
    pub start: f32,
    pub end: f32,
    /// By each node's place in the scene.
    pub tracks: BTreeMap<usize, Track>,
}

impl Scene<'_> {
    /// The clips that move any of its nodes.
    pub fn clips(&self) -> Result<Vec<Clip>, String> {
        let (mut clips, mut count) = (Vec::new(), 0);
        for (index, animation) in self.gltf.json.animations.iter().enumerate() {
            let name = animation.name.clone().filter(|name| !name.is_empty());
            let name = name.unwrap_or_else(|| format!("Animation{index}"));
            let mut clip = Clip { name, start: f32::MAX, end: 0.0, tracks: default() };
            for channel in &animation.channels {
                let place = channel.target.node.and_then(|node| *self.places.get(node)?);
                let (Some(place), Some(sampler)) = (place, animation.samplers.get(channel.sampler)) else {
                    continue;
                };
                let path = channel.target.path.as_str();
                let fail = |cause| format!("the clip {:?} {cause}", clip.name);
                let mut track = clip.tracks.remove(&place).unwrap_or_default();
                let turn =
                    |parts| Vec4::from_array(parts).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4);
                match path {
                    "translation" => {
                        track.translation = self.keys(sampler, Vec3::from_array).map_err(fail)?
                    }
                    "rotation" => track.rotation = self.keys(sampler, turn).map_err(fail)?,
                    "scale" => track.scale = self.keys(sampler, Vec3::from_array).map_err(fail)?,
                    _ => {}
                }
                let vectors = track.translation.0.iter().chain(&track.scale.0).map(|(time, _)| *time);
                for time in vectors.chain(track.rotation.0.iter().map(|(time, _)| *time)) {
                    (clip.start, clip.end) = (clip.start.min(time), clip.end.max(time));
                    count += 1;
                }
                if count > MOST_KEYS {
                    return Err(format!("is over the limit of {MOST_KEYS} keys in its clips"));
                }
                clip.tracks.insert(place, track);
            }
            clips.extend((clip.start <= clip.end).then_some(clip));
        }
        Ok(clips)
    }

    fn keys<const N: usize, T: Copy>(
        &self,
        sampler: &Sampler,
        value: fn([f32; N]) -> T,
    ) -> Result<Keys<T>, String> {
        /// A spline is followed with this many lines between two of its keys.
        const PIECES: u8 = 4;
        let times = self.gltf.floats::<1>(sampler.input)?.into_flattened();
        let outputs = self.gltf.floats::<N>(sampler.output)?;
        let is_spline = matches!(sampler.interpolation, Valid(Interpolation::CubicSpline));
        let are_finite = times.iter().chain(outputs.as_flattened()).all(|number| number.is_finite());
        if outputs.len() != times.len() * if is_spline { 3 } else { 1 } || !are_finite || !times.is_sorted() {
            return Err("has keys that are not finite, not in order, or not one for each time".to_owned());
        }
        let mut keys = Vec::with_capacity(times.len());
        for (index, &time) in times.iter().enumerate() {
            let next = times.get(index + 1).copied();
            keys.push((time, value(outputs[if is_spline { 3 * index + 1 } else { index }])));
            match (sampler.interpolation, next) {
                (Valid(Interpolation::Step), Some(next)) if next - STEP > time => {
                    keys.push((next - STEP, value(outputs[index])))
                }
                (Valid(Interpolation::CubicSpline), Some(next)) => {
                    let [from, leaving, arriving, to] = [1, 2, 3, 4].map(|place| outputs[3 * index + place]);
                    keys.extend((1..PIECES).map(|piece| {
                        let (t, span) = (f32::from(piece) / f32::from(PIECES), next - time);
                        let hermite = |part: usize| {
                            let bend = (1.0 - t) * leaving[part] - t * arriving[part];
                            from[part].lerp(to[part], t * t * (3.0 - 2.0 * t)) + span * t * (1.0 - t) * bend
                        };
                        (time + t * span, value(std::array::from_fn(hermite)))
                    }));
                }
                _ => {}
            }
        }
        keys.dedup_by_key(|(time, _)| *time);
        Ok(Keys(keys))
    }
}
