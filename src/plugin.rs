//! The plugin that puts the parts together.

use bevy::{
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
};

use crate::{
    appearance::{CameraSettings, Model},
    character, modules, preset,
};

/// Runs characters, with the built-in modules and presets.
///
/// Add it after Bevy's `AssetPlugin`, which presets need, and beside avian's `PhysicsPlugins`.
#[derive(Clone, Copy, Debug, Default)]
pub struct CharacterModulesPlugin;

impl CharacterModulesPlugin {
    /// The same plugin in another schedule than `FixedPostUpdate`: the one that `PhysicsPlugins::new` is given.
    ///
    /// Outside Bevy's fixed schedules, characters are not drawn between ticks.
    pub fn in_schedule(schedule: impl ScheduleLabel) -> impl Plugin {
        Scheduled(schedule.intern())
    }
}

impl Plugin for CharacterModulesPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(Self::in_schedule(FixedPostUpdate));
    }
}

struct Scheduled(InternedScheduleLabel);

impl Plugin for Scheduled {
    fn build(&self, app: &mut App) {
        character::build(app, self.0);
        preset::build(app, self.0);
        modules::plugin(app);
        app.register_type::<Model>().register_type::<CameraSettings>();
        #[cfg(feature = "gltf_level")]
        crate::level::add_to_game(app);
    }

    fn finish(&self, app: &mut App) {
        character::finish(app, self.0);
        preset::finish(app);
        #[cfg(feature = "model")]
        crate::player::model::finish(app);
    }
}
