//! Carrying unsaved edits over to a level that has changed on disk.

use std::{collections::VecDeque, sync::Arc};

use bevy::platform::collections::{HashMap, HashSet};

use super::{Draft, Item, ItemId, Kind};
use crate::module::Marker;

/// Gives each of the `new` that has no match yet the first of the `old` with the same likeness.
fn pair(old: &Draft, new: &Draft, matches: &mut [Option<usize>], likeness: impl Fn(&Item) -> Option<String>) {
    let taken = HashSet::<_>::from_iter(matches.iter().flatten().copied());
    let mut free = HashMap::<(Kind, String), VecDeque<usize>>::default();
    for (index, item) in old.items.iter().enumerate().filter(|(index, _)| !taken.contains(index)) {
        if let Some(likeness) = likeness(item) {
            free.entry((item.kind(), likeness)).or_default().push_back(index);
        }
    }
    for (item, found) in new.items.iter().zip(matches).filter(|(_, found)| found.is_none()) {
        *found = likeness(item).and_then(|likeness| free.get_mut(&(item.kind(), likeness))?.pop_front());
    }
}

impl Draft {
    /// Files give things no ids, so each takes that of the thing in an `earlier` reading that is most like it.
    pub fn identified_with(mut self, earlier: &Self) -> Self {
        let mut matches = vec![None; self.items.len()];
        pair(earlier, &self, &mut matches, |item| Some(format!("{:?}", item.keys)));
        for key in ["name", "at", "shape"] {
            pair(earlier, &self, &mut matches, |item| Some(format!("{:?}", item.keys.get(key)?)));
        }
        pair(earlier, &self, &mut matches, |item| (item.kind() == Kind::Spawn).then(String::new));
        for (item, old) in self.items.iter_mut().zip(matches) {
            match old.map(|index| &earlier.items[index]) {
                Some(old) if old.keys == item.keys => *item = old.clone(),
                Some(old) => Arc::make_mut(item).id = old.id,
                None => {}
            }
        }
        self
    }

    /// `self`, with every difference between `before` and `edited` carried over. Where both have changed one key, the
    /// edit wins. Returns those places too, for people.
    pub fn with_edits(&self, before: &Self, edited: &Self, markers: &[Marker]) -> (Self, Vec<String>) {
        let by_id =
            |draft: &Self| HashMap::<ItemId, _>::from_iter(draft.items.iter().map(|it| (it.id, it.clone())));
        let (olds, ours, theirs) = (by_id(before), by_id(edited), by_id(self));
        let mut conflicts = Vec::new();
        let mut merge = |own: &Arc<Item>| match (olds.get(&own.id), theirs.get(&own.id)) {
            (None, _) => Some(own.clone()),
            (Some(old), their) if old.keys == own.keys => their.cloned(),
            (Some(_), None) => {
                conflicts.push(format!("{}, which the file has removed", own.title()));
                Some(own.clone())
            }
            (Some(old), Some(their)) if old.keys == their.keys => Some(own.clone()),
            (Some(old), Some(their)) => {
                let mut keys = own.keys.clone();
                let names = std::collections::BTreeSet::from_iter(
                    old.keys.iter().chain(their.keys.iter()).map(|it| it.0),
                );
                for key in names.into_iter().filter(|key| their.keys.get(key) != old.keys.get(key)) {
                    if own.keys.get(key) == old.keys.get(key) {
                        keys.set(key, their.keys.get(key).cloned());
                    } else if own.keys.get(key) != their.keys.get(key) {
                        let [here, there] = [own, their].map(|item| {
                            let text = item.keys.get(key).and_then(|value| serde_json::to_string(value).ok());
                            text.unwrap_or_else(|| "nothing".to_owned())
                        });
                        conflicts.push(format!("{}: {key}: {here} here, {there} in the file", own.title()));
                    }
                }
                let merged = own.rewritten(keys, markers).inspect_err(|_| conflicts.push(own.title()));
                Some(merged.map_or_else(|_| own.clone(), Arc::new))
            }
        };
        let mut merged =
            HashMap::<_, _>::from_iter(edited.items.iter().filter_map(&mut merge).map(|it| (it.id, it)));
        let mut items = Vec::new();
        for their in &self.items {
            match olds.get(&their.id) {
                Some(old) if old.keys != their.keys && !ours.contains_key(&their.id) => {
                    conflicts.push(format!("{}, which was deleted here", their.title()));
                }
                Some(_) => items.extend(merged.remove(&their.id)),
                None => items.push(their.clone()),
            }
        }
        items.extend(edited.items.iter().filter_map(|own| merged.remove(&own.id)));
        let is_renamed = edited.name != before.name;
        if is_renamed && ![&before.name, &edited.name].contains(&&self.name) {
            conflicts.push("the level's name".to_owned());
        }
        (Self { name: if is_renamed { edited } else { self }.name.clone(), items }, conflicts)
    }
}
