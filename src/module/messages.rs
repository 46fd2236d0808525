//! Messages of any type, on their way to modules and from them.

use std::{
    any::{Any, type_name},
    sync::Arc,
};

use bevy::prelude::*;

use crate::scenery::warn_once_for;

/// A message for a character's modules. Snapshots share it.
pub(crate) type Letter = Arc<dyn Any + Send + Sync>;

/// What a module has sent with [`Context::emit`](crate::authoring::Context::emit). Read it with a
/// `MessageReader<Emitted<M>>`.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Emitted<M> {
    /// Whose module sent it.
    pub character: Entity,
    /// What it sent.
    pub message: M,
}

/// The messages of one type, each with its place in the order of sending.
struct Queue<M>(Vec<(usize, Emitted<M>)>);

trait AnyQueue: Any + Send + Sync {
    fn move_to(&mut self, other: &mut Emissions);
    fn deliver(&mut self, world: &mut World);
    fn clear(&mut self);
}

impl<M: Send + Sync + 'static> AnyQueue for Queue<M> {
    fn move_to(&mut self, other: &mut Emissions) {
        other.queue().0.append(&mut self.0);
    }

    fn deliver(&mut self, world: &mut World) {
        self.0.sort_unstable_by_key(|(place, emitted)| (emitted.character.index_u32(), *place));
        let emitted = self.0.drain(..).map(|(_, emitted)| emitted);
        match world.get_resource_mut::<Messages<Emitted<M>>>() {
            Some(mut messages) => _ = messages.write_batch(emitted),
            None => warn_once_for::<Emitted<M>>(|| {
                format!(
                    "`ctx.emit` reaches no reader until a module's `declare` says `emits::<{}>()`",
                    type_name::<M>()
                )
            }),
        }
    }

    fn clear(&mut self) {
        self.0.clear();
    }
}

/// What modules have emitted. It keeps its buffers, so that a steady tick allocates nothing.
#[derive(Default)]
pub(crate) struct Emissions {
    queues: Vec<Box<dyn AnyQueue>>,
    count: usize,
}

impl Emissions {
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn push<M: Send + Sync + 'static>(&mut self, character: Entity, message: M) {
        let place = self.count;
        self.queue().0.push((place, Emitted { character, message }));
        self.count += 1;
    }

    /// The messages of one type that came after the count was `since`.
    pub fn since<M: 'static>(&self, since: usize) -> impl DoubleEndedIterator<Item = &M> {
        let queues = if since < self.count { &self.queues[..] } else { &[] };
        let queue = queues.iter().find_map(|queue| (&**queue as &dyn Any).downcast_ref::<Queue<M>>());
        let all = queue.map_or(&[][..], |queue| &queue.0);
        all[all.partition_point(|(place, _)| *place < since)..].iter().map(|(_, emitted)| &emitted.message)
    }

    /// Takes over all of another's.
    pub fn append(&mut self, other: &mut Self) {
        if other.count > 0 {
            self.count += std::mem::take(&mut other.count);
            other.queues.iter_mut().for_each(|queue| queue.move_to(self));
        }
    }

    /// Writes them all as Bevy's messages, by character, whichever thread stepped it.
    pub fn deliver(&mut self, world: &mut World) {
        if std::mem::take(&mut self.count) > 0 {
            self.queues.iter_mut().for_each(|queue| queue.deliver(world));
        }
    }

    pub fn clear(&mut self) {
        self.count = 0;
        self.queues.iter_mut().for_each(|queue| queue.clear());
    }

    fn queue<M: Send + Sync + 'static>(&mut self) -> &mut Queue<M> {
        if !self.queues.iter().any(|queue| (&**queue as &dyn Any).is::<Queue<M>>()) {
            self.queues.push(Box::new(Queue::<M>(Vec::new())));
        }
        let mut queues = self.queues.iter_mut();
        queues
            .find_map(|queue| (&mut **queue as &mut dyn Any).downcast_mut())
            .expect("it has just been added")
    }
}
