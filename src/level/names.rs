//! The modifiers and the meters that a level's pieces name.

use std::collections::BTreeSet;

use super::{
    layout::Level,
    piece::{Piece, Shape},
};
use crate::rulebook::{Modifiers, Pickup};

#[derive(Default)]
pub(crate) struct Names<'a> {
    pub modifiers: BTreeSet<&'a str>,
    pub meters: BTreeSet<&'a str>,
}

impl Level {
    pub(crate) fn names(&self) -> Names<'_> {
        let mut names = Names::default();
        self.pieces.iter().for_each(|piece| names.add(piece));
        names
    }
}

impl<'a> Names<'a> {
    fn add(&mut self, piece: &'a Piece) {
        for placed in &piece.markers {
            self.modifiers
                .extend(placed.get::<Modifiers>().into_iter().flat_map(|it| &it.0).map(String::as_str));
            if let Some(pickup) = placed.get::<Pickup>() {
                self.modifiers.extend(pickup.on.iter().chain(&pickup.off).map(String::as_str));
                self.meters.extend(pickup.meters.keys().map(String::as_str));
            }
        }
        if let Shape::Parts(import) = &piece.shape {
            import.pieces().for_each(|part| self.add(part));
        }
    }
}
