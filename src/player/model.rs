//! A rigged glTF file as the character: loading it, playing its clips, and posing it where it has none.

mod baking;
mod cache;
mod cues;
mod feet;
mod fitting;
mod gaits;
mod hands;
mod mixer;
mod overlay;
mod playback;
mod posing;
mod posture;
mod shown;
mod stand_in;

use bevy::{app::AnimationSystems, prelude::*};

pub use overlay::PlayClip;
pub use shown::{ModelRig, ModelStatus, OwnAnimation};
#[cfg(feature = "editor")]
pub(crate) use {cache::ModelCache, fitting::Fitted};

use crate::{character::CharacterSystems, file::gltf::register_scene_types};

/// It waits until every plugin is built, since an app with no scenes or no animation has no use for it.
pub(crate) fn finish(app: &mut App) {
    app.register_type::<ModelStatus>().register_type::<OwnAnimation>();
    let world = app.world();
    if !(world.contains_resource::<Assets<AnimationGraph>>()
        && world.contains_resource::<Assets<WorldAsset>>())
    {
        return;
    }
    register_scene_types(app);
    super::figure::add_to(app);
    let cache = cache::ModelCache::new(app);
    app.insert_resource(cache)
        .add_observer(fitting::take_off)
        .add_observer(playback::take_back)
        .add_systems(FixedFirst, playback::note_last_tick)
        .add_systems(Update, (cache::follow_reloads, fitting::ask, fitting::put_on).chain())
        .add_systems(
            PostUpdate,
            (
                (overlay::play, playback::play).chain().before(AnimationSystems),
                posing::pose.after(CharacterSystems::Draw).before(TransformSystems::Propagate),
            )
                .run_if(any_with_component::<ModelRig>),
        );
}
