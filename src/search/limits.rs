//! The widest gap and the highest ledge, by a search over run-ups, timings and chains of moves.
//!
//! A plan is a list of moves. The obstacle is put down at some distance from one of them, so that a change to the
//! run-up does not spoil the take-off. The best plan for each chain of flights is kept, and changed at random.

mod attempt;
mod course;
mod easy;
mod evolve;
mod mutation;
mod plan;
mod polish;
mod proof;
mod scoring;
mod seeds;

pub(super) use {
    course::Obstacle,
    evolve::{Limit, search},
    polish::follow,
    proof::Proof,
};
