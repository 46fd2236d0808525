//! The components that a character and a collider are given, and their registration for reflection.

use avian3d::{dynamics::solver::solver_body::SolverBody, prelude::*};
use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use super::{easing::Easing, publish::Published, rest::Rest, state::CharacterState};
use crate::{
    module::{CharacterView, Intent},
    motor::{CharacterMotor, CharacterUp, Suspended},
    scenery::{Extent, IsCharacter, Neighbours, PassThrough, PoseHistory, ShapeKey},
};

pub(super) fn register(app: &mut App) {
    require::<Collider, PoseHistory>(app);
    require::<Collider, ShapeKey>(app);
    require::<Collider, Extent>(app);
    require::<RigidBody, PoseHistory>(app);
    require::<CharacterMotor, IsCharacter>(app);
    require::<CharacterMotor, Intent>(app);
    require::<CharacterMotor, CharacterState>(app);
    require::<CharacterMotor, CharacterView>(app);
    require::<CharacterMotor, Published>(app);
    require::<CharacterMotor, Easing>(app);
    require::<CharacterMotor, Neighbours>(app);
    require::<CharacterMotor, Rest>(app);
    // A command or a load asks whether a character has these, and may come before any system has named them.
    app.world_mut().register_bundle::<(Suspended, ChildOf, SolverBody)>();
    app.register_type::<CharacterMotor>()
        .register_type::<CharacterUp>()
        .register_type::<Suspended>()
        .register_type::<PassThrough>()
        .register_type::<Intent>()
        .register_type::<CharacterView>();
}

/// Has each `C` come with an `R`. Bevy can do that only until the first `C` is spawned.
fn require<C: Component, R: Component + Default>(app: &mut App) {
    if app.try_register_required_components::<C, R>().is_ok() {
        return;
    }
    app.add_observer(|added: On<Add, C>, mut commands: Commands| {
        commands.entity(added.entity).try_insert_if_new(R::default());
    });
    let world = app.world_mut();
    for entity in Vec::from_iter(world.query_filtered::<Entity, (With<C>, Allow<Disabled>)>().iter(world)) {
        world.entity_mut(entity).insert_if_new(R::default());
    }
}
