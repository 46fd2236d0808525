//! Reading avian's world: solids, their pose history, markers, and what is near a character.
//!
//! It knows a character only by [`IsCharacter`].

mod changes;
mod colliders;
mod copy;
mod first_use;
mod forecast;
mod history;
mod identity;
mod markers;
mod mobs;
mod motion;
mod neighbours;
mod one_way;
mod pairs;
mod passes;
mod path;
mod solid;
mod source;
mod surroundings;
mod survey;
mod tweened;
mod watchlist;

pub(crate) use changes::{Column, ColumnState, any_changed};
pub(crate) use colliders::{Colliders, IsLoading};
pub(crate) use copy::SceneryCopy;
pub(crate) use first_use::on_first_use;
pub(crate) use forecast::{Forecast, MovingColliders};
pub use history::PoseHistory;
pub(crate) use history::{note_poses_before_step, track_solids};
pub(crate) use identity::{Fingerprint, order_points};
pub use markers::{Marked, Surface};
pub(crate) use mobs::{Mobs, find_mobs};
pub(crate) use motion::Driven;
pub(crate) use motion::{LevelClock, Motion};
pub(crate) use neighbours::Neighbours;
pub use one_way::OneWay;
pub(crate) use one_way::OneWays;
pub(crate) use pairs::{PairSearch, drop_unused_pairs, note_listener, skip_pair_search};
pub use passes::PassThrough;
pub(crate) use passes::{Passes, list_passes, open_contacts};
pub use path::TraversalPath;
pub(crate) use solid::{IsCharacter, Isometry, ShapeKey};
pub use solid::{Solid, SolidKind};
pub(crate) use source::{Scenery, Source};
pub(crate) use surroundings::{Contact, Nearby, Surroundings};
pub(crate) use survey::{Epoch, Extent, Survey, note_change, note_reparenting, survey_scenery};
pub(crate) use tweened::{
    EasingOff, Tweened, note_replayed_tick, note_ticks_ended, sample_before_ticks, sample_tweened,
};
pub(crate) use watchlist::{Watchlist, warn_once_for, watch_components};
