//! A quick test for changes in a crowd. In most ticks there are none, and a `Changed` filter would still
//! visit each character in turn.

use bevy::{
    ecs::{entity_disabling::Disabled, query::ArchetypeFilter},
    prelude::*,
};

/// The `C` of every entity that passes `F`, disabled or not.
pub(crate) type Column<'w, 's, C, F = ()> =
    Query<'w, 's, Ref<'static, C>, (F, Or<(With<Disabled>, Without<Disabled>)>)>;

/// Whether any may have changed since the system last ran.
pub(crate) fn any_changed<C: Component, F: ArchetypeFilter>(column: &Column<C, F>) -> bool {
    let Ok(mut tables) = column.contiguous_iter() else { return true };
    tables.any(|table| {
        let (last_run, this_run) = (table.last_run_tick(), table.this_run_tick());
        // With no early exit, this is vectorised.
        let ticks = table.changed_ticks_slice().iter();
        ticks.fold(false, |any, tick| any | tick.is_newer_than(last_run, this_run))
    })
}
