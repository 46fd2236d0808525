//! The keys of a model's clips, and finding the clip for each by its name.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    library::NamedClip,
    words::{stem, words},
};
use crate::module::{ClipUse, ModuleRegistry};

pub(crate) const IDLE: &str = "idle";
pub(crate) const WALK: &str = "walk";
pub(crate) const RUN: &str = "run";
pub(crate) const GAITS: [&str; 3] = [WALK, RUN, "sprint"];
pub(crate) const JUMP: &str = "jump";
pub(crate) const FALL: &str = "fall";
pub(crate) const LAND: &str = "land";
pub(crate) const CROUCH: &str = "crouch";
pub(crate) const CROUCH_WALK: &str = "crouch_walk";

/// The keys that need no module, each with the names of its clip, the likeliest first.
const PLAIN: [(&str, &[&str]); 9] = [
    (IDLE, &["idle", "stand", "breathe", "wait", "survey"]),
    (WALK, &["walk", "move"]),
    (RUN, &["run", "jog", "gallop"]),
    (GAITS[2], &["sprint", "fast_run"]),
    (JUMP, &["jump_start", "jump_up", "jump_takeoff", "jump_begin", "jump", "jump_air"]),
    (
        FALL,
        &[
            "fall_idle",
            "fall",
            "jump_fall",
            "jump_loop",
            "jump_idle",
            "air",
            "airborne",
            "air_idle",
            "jump_down",
        ],
    ),
    (LAND, &["land", "jump_land", "air_land", "fall_land", "jump_end"]),
    (CROUCH, &["crouch_idle", "crouch", "duck", "sneak_idle"]),
    (CROUCH_WALK, &["crouch_walk", "crouch_fwd", "crouch_forward", "crouch_move", "sneak", "sneak_walk"]),
];

/// Words that say nothing of what a clip shows.
const NOISE: &str = "loop cycle anim animation armature character action root rig take layer mixamo com fwd forward f \
    in place inplace ip rm motion default normal standard base basic neutral unarmed a mm mf human humanoid";

/// Words that make a clip another thing than its other words say.
const DEPARTURES: &str = "sit lie lay sleep kneel crawl prone back backward bwd b left right l r strafe side turn start stop \
    end enter exit to from up down death dead die dying hit hurt react attack punch kick shoot fire reload throw dance drive \
    push pull talk anticipation roll stair";

/// The key of the clip that takes a stride's place while the character is still.
pub(crate) fn still_key(key: &str) -> String {
    format!("{key}_{IDLE}")
}

#[derive(Clone, Debug)]
pub(crate) struct Key {
    pub name: String,
    /// What its clip may be called.
    pub(super) names: Vec<String>,
    /// Whether it is one of those that every character uses.
    pub is_plain: bool,
    /// The modules that use it.
    pub modules: Vec<&'static str>,
}

/// The plain keys, and then those of the modules.
pub(super) fn all(registry: &ModuleRegistry) -> Vec<Key> {
    let plain = |(name, names): (&str, &[&str])| Key {
        name: name.to_owned(),
        names: names.iter().map(|name| (*name).to_owned()).collect(),
        is_plain: true,
        modules: Vec::new(),
    };
    let mut keys = Vec::from(PLAIN.map(plain));
    for module in registry.iter() {
        for ClipUse { names, is_stride, .. } in module.clips() {
            let still = is_stride.then(|| names.iter().map(|name| still_key(name)).collect());
            for names in std::iter::once(names.clone()).chain(still).filter(|names| !names.is_empty()) {
                let place = keys.iter().position(|key| key.name == names[0]).unwrap_or_else(|| {
                    keys.push(Key {
                        name: names[0].clone(),
                        names: Vec::new(),
                        is_plain: false,
                        modules: Vec::new(),
                    });
                    keys.len() - 1
                });
                keys[place].names.extend(names);
                keys[place].modules.push(module.info().name);
            }
        }
    }
    keys
}

fn stems(name: &str) -> BTreeSet<String> {
    let bare = |word: &String| {
        stem(
            ["cycle", "loop"]
                .iter()
                .find_map(|it| word.strip_suffix(it))
                .filter(|it| !it.is_empty())
                .unwrap_or(word),
        )
    };
    words(name).iter().map(bare).collect()
}

/// The best clip for each key that has any.
pub(super) fn assign(keys: &[Key], clips: &[NamedClip]) -> BTreeMap<String, usize> {
    // Words that three clips or more all start with are the character's name, whatever they mean.
    let titles = Vec::from_iter(clips.iter().map(|clip| words(&clip.title)));
    let is_prefix = |place: &usize| {
        titles.len() > 2 && titles.iter().all(|it| it.len() > place + 1 && it[*place] == titles[0][*place])
    };
    let prefix = (0..).take_while(is_prefix).count();
    let bags = Vec::from_iter(titles.iter().map(|title| stems(&title[prefix..].join(" "))));
    let meant = BTreeSet::from_iter(keys.iter().flat_map(|key| &key.names).flat_map(|name| stems(name)));
    // A word that every clip has is the character's name, or its rig's.
    let is_shared =
        |word: &String| bags.len() > 1 && !meant.contains(word) && bags.iter().all(|bag| bag.contains(word));
    let (noise, departures) = (stems(NOISE), stems(DEPARTURES));
    let best = |key: &Key| {
        let mut matches = Vec::new();
        for (rank, name) in key.names.iter().enumerate() {
            let wanted = stems(name);
            for (clip, bag) in bags.iter().enumerate().filter(|(_, bag)| wanted.is_subset(bag)) {
                let extra = Vec::from_iter(
                    bag.difference(&wanted).filter(|it| !noise.contains(*it) && !is_shared(it)),
                );
                // "Idle_Torch" is still an idle, where there is no better. "Swim_Idle" is not.
                let is_own = |word: &String| key.names.iter().any(|name| stem(name) == *word);
                let is_variant = |word: &&String| {
                    key.is_plain && (is_own(word) || !meant.contains(*word)) && !departures.contains(*word)
                };
                if extra.iter().all(is_variant) {
                    let travels = !clips[clip].motion.correction.0.is_empty();
                    matches.push((extra.len(), rank, travels, bag.len(), clips[clip].title.len(), clip));
                }
            }
        }
        matches.into_iter().min().map(|(.., clip)| (key.name.clone(), clip))
    };
    keys.iter().filter_map(best).collect()
}
