//! A glTF file as a level. The command line, the editor and a game all read it here.

mod ladder;
mod lines;
mod markers;
mod solid;
mod walk;

pub(super) use walk::import;
