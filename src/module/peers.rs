//! What a module may know of the others on its character.

use super::{Context, Module};

/// The other modules.
impl<'a> Context<'a> {
    /// The tunables of another module, within their ranges, if it works on this character.
    pub fn tunables<M: Module>(&self) -> Option<&'a M> {
        self.peers.tunables(M::INFO.name)?.downcast_ref()
    }

    /// The heights that the body may have, to try in turn: standing, and then its lowest stance.
    pub fn heights(&self) -> impl Iterator<Item = f32> + use<> {
        let standing = self.motor().height;
        std::iter::once(standing).chain(self.peers.lowest_height().filter(|lowest| *lowest < standing))
    }
}
