//! Quick searches for changes among many entities. In most ticks there are few, and a `Changed` filter would
//! still visit each entity in turn.

use bevy::{
    ecs::{
        change_detection::Tick, entity_disabling::Disabled, query::ArchetypeFilter, system::SystemChangeTick,
    },
    prelude::*,
};

/// Ticks are tested this many at a time.
const RUN: usize = 64;

/// The `C` of every entity that passes `F`, disabled or not.
pub(crate) type Column<'w, 's, C, F = ()> = Query<'w, 's, (Entity, Ref<'static, C>), (F, DisabledOrNot)>;

/// A [`Column`] outside a system.
pub(crate) type ColumnState<C> = QueryState<(Entity, Ref<'static, C>), ((), DisabledOrNot)>;

type DisabledOrNot = Or<(With<Disabled>, Without<Disabled>)>;

/// Whether any may have changed since the system last ran.
pub(crate) fn any_changed<C: Component, F: ArchetypeFilter>(column: &Column<C, F>) -> bool {
    let Ok(mut tables) = column.contiguous_iter() else { return true };
    tables.any(|(_, it)| any_newer(it.changed_ticks_slice(), it.last_run_tick(), it.this_run_tick()))
}

/// With no early exit, and nothing but a subtraction for each, this is vectorised.
#[inline]
fn any_newer(ticks: &[Tick], since: Tick, now: Tick) -> bool {
    let age = |tick: Tick| now.get().wrapping_sub(tick.get());
    ticks.iter().fold(false, |any, &tick| any | (age(tick) < age(since)))
}

/// The entities that have changed in any of several columns.
#[derive(Default)]
pub(crate) struct ChangeList(Vec<Entity>);

impl ChangeList {
    /// Adds those that changed in the system's last run, or since.
    pub(super) fn add<C: Component, F: ArchetypeFilter>(
        &mut self,
        column: &Column<C, F>,
        ticks: &SystemChangeTick,
    ) {
        let (since, now) = (Tick::new(ticks.last_run().get().wrapping_sub(1)), ticks.this_run());
        let Ok(tables) = column.contiguous_iter() else {
            let changed = column.iter().filter(|(_, it)| any_newer(&[it.last_changed()], since, now));
            return self.0.extend(changed.map(|(entity, _)| entity));
        };
        for (entities, table) in tables {
            let runs = entities.chunks(RUN).zip(table.changed_ticks_slice().chunks(RUN));
            for (entities, ticks) in runs.filter(|(_, ticks)| any_newer(ticks, since, now)) {
                let changed = entities.iter().zip(ticks).filter(|(_, tick)| any_newer(&[**tick], since, now));
                self.0.extend(changed.map(|(entity, _)| *entity));
            }
        }
    }

    pub(super) fn extend(&mut self, entities: impl IntoIterator<Item = Entity>) {
        self.0.extend(entities);
    }

    /// Each of them once.
    pub(super) fn drain(&mut self) -> impl Iterator<Item = Entity> {
        self.0.sort_unstable();
        self.0.dedup();
        self.0.drain(..)
    }
}
