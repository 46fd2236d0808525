//! Keeping avian's components and the body in step, in both directions.

use avian3d::{dynamics::solver::solver_body::SolverBody, prelude::*};
use bevy::{
    ecs::{change_detection::Tick, query::QueryData},
    prelude::*,
};

use super::{inbox::Command, state::CharacterState};
use crate::{
    geometry::tolerance::MAX_COORDINATE,
    motor::{Body, Suspended},
    scenery::{IsCharacter, Isometry, PoseHistory},
};

/// avian's solver rounds a position by less than this, in metres, or than a few of its last bits.
const SOLVER_ROUNDING: f32 = 1e-3;

/// Rotations whose quaternions have a greater dot product, within 0.16°, are the same.
const SAME_ROTATION: f32 = 1.0 - 1e-6;

/// The values of a character's `Position`, `Rotation` and `LinearVelocity`.
#[derive(Clone, Copy)]
pub(super) struct Kinematics {
    pub position: Vec3,
    pub rotation: Quat,
    pub velocity: Vec3,
}

/// What was last written to those components. Whatever differs from it is the game's edit.
#[derive(Component, Clone, Copy, Default)]
pub(super) struct Published {
    /// None until the character is placed.
    position: Option<Vec3>,
    /// Not a `Quat`, whose alignment would add half to this struct.
    rotation: Option<[f32; 4]>,
    velocity: Vec3,
    /// The part of that velocity that comes from outside. The solver is shown only this, since it
    /// would fire any crate in the way with the rest.
    external_velocity: Vec3,
    is_in_solver: bool,
    has_moved: bool,
    has_warned: bool,
    /// The change tick of `LinearVelocity` when it was last seen, which tells of a write of the same value.
    velocity_tick: Tick,
}

impl Published {
    /// Turns the game's edits into commands, and undoes changes that are rounding or not finite.
    ///
    /// `solved` is the velocity that avian's solver has left, which is no edit.
    pub fn collect(&mut self, seen: &mut Kinematics, solved: Option<Vec3>, mut post: impl FnMut(Command)) {
        if let Some(known) = self.position.filter(|known| *known != seen.position) {
            if !is_usable(seen.position) || (self.is_in_solver && is_rounded(seen.position, known)) {
                seen.position = known;
            } else {
                self.note_position(seen.position);
                post(Command::Teleport { feet: seen.position, velocity: None });
            }
        }
        if let Some(known) = self.rotation.map(Quat::from_array).filter(|known| *known != seen.rotation) {
            if known.dot(seen.rotation).abs() < SAME_ROTATION {
                self.rotation = Some(seen.rotation.to_array());
                post(Command::Face(seen.rotation * Vec3::NEG_Z));
            } else {
                seen.rotation = known;
            }
        }
        let is_solved = self.is_in_solver && solved == Some(seen.velocity);
        if seen.velocity != self.shown_velocity() && !is_solved && seen.velocity.length_squared().is_finite()
        {
            post(Command::WriteVelocity { velocity: seen.velocity, change: seen.velocity - self.velocity });
            self.velocity = seen.velocity;
        }
        seen.velocity = self.shown_velocity();
    }

    /// The command for a write of the very velocity that it has, which a teleport must not take away.
    pub fn rewrite(&self, velocity: Vec3, changed_at: Tick) -> Option<Command> {
        let is_rewritten =
            changed_at != self.velocity_tick && !self.is_in_solver && velocity == self.velocity;
        (is_rewritten && velocity != Vec3::ZERO)
            .then_some(Command::WriteVelocity { velocity, change: Vec3::ZERO })
    }

    /// Takes the pose that a new character was spawned with. avian has set it by the time of its step.
    pub fn place_if_new(&mut self, seen: &Kinematics, state: &mut CharacterState) {
        if self.position.is_none() && is_usable(seen.position) {
            self.note_position(seen.position);
            state.inbox.post_spawn(seen.position);
        }
        if self.rotation.is_none() {
            self.rotation = Some(seen.rotation.to_array());
            state.inbox.post(Command::Face(seen.rotation * Vec3::NEG_Z));
        }
    }

    /// Shows at once where a teleport will arrive, and how fast.
    pub fn show_arrival(&mut self, seen: &mut Kinematics, feet: Vec3, velocity: Vec3) {
        self.note_position(feet);
        self.velocity = velocity;
        seen.position = feet;
        seen.velocity = self.shown_velocity();
    }

    /// The components of a body that has had its step, and has this velocity of its own.
    pub fn publish(&mut self, body: &Body, own_velocity: Vec3) -> Kinematics {
        let position = body.position();
        let rotation = body.rotation();
        self.note_position(position);
        self.has_moved |= self.rotation.replace(rotation.to_array()) != Some(rotation.to_array());
        Kinematics { position, rotation, velocity: self.publish_velocity(body, own_velocity) }
    }

    /// The `LinearVelocity` of a body.
    pub fn publish_velocity(&mut self, body: &Body, own_velocity: Vec3) -> Vec3 {
        self.velocity = own_velocity + body.drift + body.carried;
        self.external_velocity = body.carried + body.drift;
        self.velocity
    }

    fn note_position(&mut self, position: Vec3) {
        self.has_moved |= self.position.replace(position) != Some(position);
    }

    /// Whether the components are just as they were left.
    fn is_shown(&self, seen: &Kinematics) -> bool {
        self.position == Some(seen.position)
            && self.rotation == Some(seen.rotation.to_array())
            && self.shown_velocity() == seen.velocity
    }

    fn shown_velocity(&self) -> Vec3 {
        if self.is_in_solver { self.external_velocity } else { self.velocity }
    }
}

fn is_rounded(seen: Vec3, known: Vec3) -> bool {
    known.abs_diff_eq(seen, SOLVER_ROUNDING + 4.0 * f32::EPSILON * known.abs().max_element())
}

/// Records where the others see each character in this tick. That leaves out the solver's rounding, which
/// depends on whether avian has the body asleep, and so is in no save.
pub(super) fn record_poses(
    mut characters: Query<(Entity, &Published, &Position, &Rotation, &mut PoseHistory), With<IsCharacter>>,
) {
    for (character, published, &Position(position), &Rotation(rotation), mut history) in &mut characters {
        let known_position = published.position.filter(|known| is_rounded(position, *known));
        let known_rotation = published.rotation.map(Quat::from_array);
        let known_rotation = known_rotation.filter(|known| known.dot(rotation).abs() >= SAME_ROTATION);
        let pose = Isometry::new(known_position.unwrap_or(position), known_rotation.unwrap_or(rotation));
        if history.poses() != Some([pose; 2]) {
            history.record(character, pose);
        }
    }
}

pub(super) fn is_usable(position: Vec3) -> bool {
    position.abs().cmplt(Vec3::splat(MAX_COORDINATE)).all()
}

/// What the game and avian see of the body.
#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Outside {
    character: Entity,
    position: &'static mut Position,
    rotation: &'static mut Rotation,
    velocity: &'static mut LinearVelocity,
    solver: Option<&'static SolverBody>,
    pub published: &'static mut Published,
}

impl OutsideItem<'_, '_> {
    pub fn read(&self) -> Kinematics {
        Kinematics { position: self.position.0, rotation: self.rotation.0, velocity: self.velocity.0 }
    }

    /// Writes only what has changed, since avian wakes a body that is written to.
    pub fn write(&mut self, seen: Kinematics) {
        self.position.set_if_neq(Position(seen.position));
        self.rotation.set_if_neq(Rotation(seen.rotation));
        self.write_velocity(seen.velocity);
    }

    #[inline(always)]
    pub fn write_velocity(&mut self, velocity: Vec3) {
        self.velocity.set_if_neq(LinearVelocity(velocity));
        self.published.bypass_change_detection().velocity_tick = self.velocity.last_changed();
    }

    /// Takes the components as they are, with no edit in them.
    pub fn forget_edits(&mut self) {
        let velocity_tick = self.velocity.last_changed();
        *self.published = Published { velocity: self.velocity.0, velocity_tick, ..default() };
    }

    /// Shows a state that has been loaded, with the teleport and the velocity that wait in its inbox.
    pub fn show_loaded(&mut self, CharacterState { body, inbox, .. }: &CharacterState) {
        let published = &mut *self.published;
        published.is_in_solver = false;
        let mut seen = published.publish(body, body.own_velocity());
        if let Some(arrival) = inbox.arrival() {
            published.show_arrival(&mut seen, arrival.feet, arrival.velocity);
        } else if let Some(velocity) = inbox.written_velocity() {
            published.velocity = velocity;
            seen.velocity = velocity;
        }
        self.write(seen);
    }

    /// Puts the game's edits in the inbox. The state is not touched if there are none.
    pub fn collect(&mut self, state: &mut Mut<CharacterState>) -> Kinematics {
        let mut seen = self.read();
        if !is_usable(seen.position) && !std::mem::replace(&mut self.published.has_warned, true) {
            warn!("character {} was put at {}; it stays where it was", self.character, seen.position);
        }
        if let Some(rewrite) = self.published.rewrite(seen.velocity, self.velocity.last_changed()) {
            state.inbox.post(rewrite);
        }
        let is_in_doubt = self.published.is_in_solver && seen.velocity != self.published.external_velocity;
        let solved = self.solver.filter(|_| is_in_doubt).map(|solver| solver.linear_velocity);
        self.published.collect(&mut seen, solved, |command| state.inbox.post(command));
        seen
    }

    /// Collects the edits, and shows the velocity that is for the solver or for the game.
    #[inline(always)]
    pub fn hand_over(&mut self, state: &mut Mut<CharacterState>, is_suspended: bool, is_in_solver: bool) {
        let published = &*self.published;
        let is_touched = !published.is_in_solver && self.velocity.last_changed() != published.velocity_tick;
        if is_suspended {
            self.published.velocity = Vec3::ZERO;
        } else if is_touched || !published.is_shown(&self.read()) {
            self.take_edits(state);
        }
        self.published.bypass_change_detection().is_in_solver = is_in_solver && !is_suspended;
        self.write_velocity(self.published.shown_velocity());
    }

    #[inline(never)]
    fn take_edits(&mut self, state: &mut Mut<CharacterState>) {
        let seen = self.collect(state);
        if self.published.position.is_none() || self.published.rotation.is_none() {
            self.published.place_if_new(&seen, state);
        }
        self.write(seen);
    }
}

type Characters<'w, 's, Extra> =
    Query<'w, 's, (Outside, &'static mut CharacterState, Has<Suspended>, Extra), With<IsCharacter>>;

/// Runs before each part of avian's step that reads velocities.
pub(super) fn show_to_solver(mut characters: Characters<Option<&mut SleepTimer>>) {
    for (mut outside, mut state, is_suspended, sleep) in &mut characters {
        outside.hand_over(&mut state, is_suspended, true);
        // To avian it looks still, and would be put to sleep and woken twice a second.
        if let Some(mut sleep) =
            sleep.filter(|_| std::mem::take(&mut outside.published.has_moved) || is_suspended)
        {
            sleep.0 = 0.0;
        }
    }
}

/// Runs before the game's collision observers.
pub(super) fn show_to_game(mut characters: Characters<()>) {
    for (mut outside, mut state, is_suspended, ()) in &mut characters {
        outside.hand_over(&mut state, is_suspended, false);
    }
}
