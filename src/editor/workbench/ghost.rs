//! A second preset that runs on the selected character's input.
//!
//! It is a snapshot on the stepper, so it pushes nothing, takes nothing and is in nobody's way.

use std::{path::PathBuf, sync::Arc};

use bevy::prelude::*;

use crate::{
    character::{CharacterSnapshot, Stepper, SwitchModifier},
    editor::{document::Edited, files, selection::Selection},
    file::Problems,
    module::{CharacterView, Intent},
    player::Figure,
    preset::Preset,
    scenario::{Actor, InputEntry, Scenario, Simulator},
};

pub(super) const COLOR: Srgba = Srgba::new(0.45, 0.85, 1.0, 0.5);

#[derive(Resource, Default)]
pub(in crate::editor) struct Ghost {
    /// A built-in's name or a whole path.
    pub name: Option<PathBuf>,
    /// Its values, and a character that has them.
    tuned: Option<(Preset, CharacterSnapshot)>,
    /// Counts changes of those.
    pub(super) version: u64,
    pub errors: Problems,
    state: Option<CharacterSnapshot>,
    /// Where it was a tick earlier.
    before: Vec3,
    /// For the tick that is under way.
    intent: Intent,
}

#[derive(Component)]
struct GhostFigure;

pub(super) fn plugin(app: &mut App) {
    let is_due = bevy::time::common_conditions::on_real_timer(files::WATCH_EVERY);
    app.init_resource::<Ghost>().add_systems(Update, (follow_preset.run_if(is_due), draw).chain());
}

impl Ghost {
    pub fn preset(&self) -> Option<&Preset> {
        self.tuned.as_ref().map(|(preset, _)| preset)
    }

    pub fn state(&self) -> Option<&CharacterSnapshot> {
        self.state.as_ref()
    }

    /// Puts it in a state, its own or the character's. With none, it joins the character after the next tick.
    pub(super) fn put_back(&mut self, state: Option<&CharacterSnapshot>) {
        self.state = self.tuned.as_ref().zip(state).map(|((_, tuned), state)| tuned.in_place_of(state));
        self.before = state.map(CharacterSnapshot::position).unwrap_or_default();
    }

    /// What the character has been given for this tick. A teleport lines the two up.
    pub(super) fn give(&mut self, intent: Intent, entry: Option<&InputEntry>) {
        self.intent = intent;
        self.state.take_if(|_| entry.is_some_and(|entry| entry.teleport.is_some()));
        if let Some((state, entry)) = self.state.as_mut().zip(entry) {
            let off = entry.modifiers_off.iter().map(SwitchModifier::off);
            off.chain(entry.modifiers_on.iter().map(SwitchModifier::on))
                .for_each(|switch| _ = state.queue(switch));
        }
    }
}

pub(super) fn step(mut parts: ParamSet<(Res<Selection>, Stepper)>, mut ghost: ResMut<Ghost>) {
    let Some(character) = parts.p0().character.filter(|_| ghost.tuned.is_some()) else { return };
    let (Ghost { state, before, intent, .. }, mut stepper) = (&mut *ghost, parts.p1());
    match state.as_mut().filter(|state| state.character() == character) {
        Some(state) => {
            *before = state.position();
            stepper.advance(state, intent);
        }
        None => ghost.put_back(stepper.snapshot(character).as_ref()),
    }
}

/// Has it run a preset, or none.
pub(super) fn choose(world: &mut World, name: Option<PathBuf>) {
    let version = world.resource::<Ghost>().version + 1;
    world.insert_resource(Ghost { name, version, ..default() });
    follow_preset(world);
}

/// Its preset may have been edited, here or on disk. If the character becomes that preset, the two swap.
fn follow_preset(world: &mut World) {
    let Some(mut name) = world.resource::<Ghost>().name.clone() else { return };
    if let Some(edited) = Edited::selected(world) {
        let (own, previous) = (&edited.document().source, edited.document().previous.as_ref());
        let has_become_it = own.name.as_ref() == Some(&name);
        name = previous.and_then(|previous| previous.name.clone()).filter(|_| has_become_it).unwrap_or(name);
    }
    let preset = files::revision_of(world, &name).map(|revision| Preset { model: None, ..revision.preset });
    let mut ghost = world.resource_mut::<Ghost>();
    (ghost.name, ghost.errors) = (Some(name), preset.as_ref().err().cloned().unwrap_or_default());
    let Some(preset) = preset.ok().filter(|preset| ghost.preset() != Some(preset)) else { return };

    // Modules are taken up in a tick, which this world may not have to spare.
    let actors = vec![Actor::at_rest(Arc::new(preset.clone()), Vec3::ZERO, Dir3::NEG_Z)];
    let mut simulation = world.resource::<Simulator>().start(&Scenario {
        tick_rate: 64.0,
        seconds: 0.0,
        level: default(),
        actors,
    });
    simulation.step();
    let tuned = CharacterSnapshot::take(simulation.world().entity(simulation.characters()[0]));
    let mut ghost = world.resource_mut::<Ghost>();
    ghost.tuned = tuned.map(|tuned| (preset, tuned));
    ghost.version += 1;
    let state = ghost.state.take();
    ghost.put_back(state.as_ref());
}

fn draw(
    mut commands: Commands,
    (ghost, fixed, time): (Res<Ghost>, Res<Time<Fixed>>, Res<Time<Virtual>>),
    figure: Option<Single<(Entity, &mut Transform, &mut CharacterView), With<GhostFigure>>>,
) {
    match (ghost.state(), figure.map(Single::into_inner)) {
        (Some(state), Some((_, mut transform, mut view))) => {
            let part = if time.is_paused() { 1.0 } else { fixed.overstep_fraction() };
            view.clone_from(state.view());
            *transform = Transform::from_translation(ghost.before.lerp(state.position(), part))
                .looking_to(view.facing, view.up);
        }
        (Some(state), None) => {
            let place = Transform::from_translation(state.position());
            commands.spawn((GhostFigure, Figure { color: COLOR.into() }, place, state.view().clone()));
        }
        (None, Some((entity, ..))) if ghost.name.is_none() => commands.entity(entity).despawn(),
        (None, _) => {}
    }
}
