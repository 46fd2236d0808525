//! What `measure` finds for the selected character and for the ghost, kept up to date off the main thread.

use std::time::Duration;

use bevy::prelude::*;

use super::{ghost::Ghost, job::Job};
use crate::{
    editor::document::Edited,
    preset::Preset,
    scenario::{Measurements, Simulator},
    search::Quantity,
};

/// A search starts once the values have stayed the same for this long.
pub(super) const SETTLING: Duration = Duration::from_millis(400);

#[derive(Resource, Default)]
pub(in crate::editor) struct Figures {
    pub own: Measurer,
    pub ghost: Measurer,
}

#[derive(Default)]
pub(in crate::editor) struct Measurer {
    /// The latest of those that need no search.
    pub(super) plain: Option<Measurements>,
    /// The latest of all, and whether they are of the values as they are now.
    searched: Option<Measurements>,
    pub is_current: bool,
    /// Whether a panel has shown them since this was last asked. Nothing is searched for that nobody sees.
    pub(super) is_seen: bool,
    /// The preset that was last sent off, and when.
    asked: Option<(Preset, Duration)>,
    quick: Option<Job<Measurements>>,
    search: Option<Job<Measurements>>,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Figures>().add_systems(Update, follow_edits);
}

/// What makes a difference to where it can go.
pub(super) fn abilities(world: &mut World) -> Option<Preset> {
    Edited::selected(world).map(|edited| Preset {
        name: default(),
        description: default(),
        model: None,
        camera: None,
        ..edited.preset()
    })
}

fn follow_edits(world: &mut World) {
    let presets = [abilities(world), world.resource::<Ghost>().preset().cloned()];
    let (simulator, now) = (world.resource::<Simulator>().clone(), world.resource::<Time<Real>>().elapsed());
    let Figures { own, ghost } = world.resource_mut::<Figures>().into_inner();
    for (measurer, preset) in [own, ghost].into_iter().zip(presets) {
        preset.into_iter().for_each(|preset| measurer.follow(preset, simulator.clone(), now));
    }
}

impl Measurer {
    /// The latest that have a figure.
    pub(super) fn of(&self, quantity: Quantity) -> Option<&Measurements> {
        if Quantity::LIMITS.contains(&quantity) { self.searched.as_ref() } else { self.plain.as_ref() }
    }

    fn follow(&mut self, preset: Preset, simulator: Simulator, now: Duration) {
        if let Some(measured) = Job::poll(&mut self.quick).pop() {
            self.plain = Some(measured);
            debug!("measured");
        }
        let since = self.asked.as_ref().filter(|(asked, _)| *asked == preset).map(|(_, since)| *since);
        let Some(since) = since else {
            (self.search, self.is_current) = (None, false);
            if self.quick.is_none() {
                self.asked = Some((preset.clone(), now));
                self.quick = Some(Job::start(move |_, results| {
                    _ = results.send(simulator.measure_until(&preset, None))
                }));
            }
            return;
        };
        if let Some(measured) = Job::poll(&mut self.search).pop() {
            (self.searched, self.is_current) = (Some(measured), true);
            debug!("searched");
        }
        if std::mem::take(&mut self.is_seen)
            && !self.is_current
            && self.search.is_none()
            && now > since + SETTLING
        {
            self.search = Some(Job::start(move |cancel, results| {
                _ = results.send(simulator.measure_until(&preset, Some(cancel)))
            }));
        }
    }
}
