//! The triangles of a large mesh that are near one character. In a crowd, walking the mesh's tree again
//! in each tick is mostly waiting for memory.

use std::sync::{Arc, Weak};

use avian3d::parry::{
    bounding_volume::{Aabb, BoundingVolume},
    shape::{Shape, SharedShape, TriMesh, Triangle},
};

/// A mesh with fewer triangles has a tree that is quick to walk.
const LEAST_MESH: usize = 256;

/// How far beyond what is asked for a patch reaches, in metres. The second is for a fine mesh.
const MARGINS: [f32; 2] = [1.0, 0.3];

/// Testing more triangles than this in each tick is slower than the tree.
const MOST_TRIANGLES: usize = 64;

/// A body is seldom near more large meshes at once.
const MOST_PATCHES: usize = 3;

/// A cache: it finds what the mesh's tree does, in the same order.
#[derive(Default)]
pub(crate) struct Patches(Option<Box<[Option<Patch>; MOST_PATCHES]>>);

struct Patch {
    /// No other shape can have its address while this is held.
    mesh: Weak<dyn Shape>,
    /// In the mesh's own frame, so that it holds for one that moves.
    bounds: Aabb,
    /// One over the most if they did not fit.
    triangles: Vec<Triangle>,
}

impl Patches {
    /// The triangles that may meet a box, unless the tree is the quicker way to them.
    pub(super) fn near(&mut self, shape: &SharedShape, mesh: &TriMesh, aabb: &Aabb) -> Option<&[Triangle]> {
        if mesh.num_triangles() < LEAST_MESH {
            return None;
        }
        let patches = self.0.get_or_insert_default();
        let is_its = |patch: &Patch| std::ptr::addr_eq(patch.mesh.as_ptr(), Arc::as_ptr(&shape.0));
        // The one that was used last comes first, so the last is the one to give up.
        let place = patches.iter().position(|patch| patch.as_ref().is_some_and(is_its));
        patches[..=place.unwrap_or(MOST_PATCHES - 1)].rotate_right(1);
        let patch = patches[0].get_or_insert_with(|| Patch {
            mesh: Arc::downgrade(&shape.0),
            bounds: *aabb,
            triangles: Vec::with_capacity(MOST_TRIANGLES + 1),
        });
        if place.is_none() {
            patch.mesh = Arc::downgrade(&shape.0);
        }
        if place.is_none() || !patch.bounds.contains(aabb) {
            patch.fill(mesh, aabb);
        }
        (patch.triangles.len() <= MOST_TRIANGLES).then_some(&patch.triangles)
    }
}

impl Patch {
    fn fill(&mut self, mesh: &TriMesh, aabb: &Aabb) {
        for margin in MARGINS {
            self.bounds = aabb.loosened(margin);
            let found = mesh.bvh().intersect_aabb(&self.bounds).take(MOST_TRIANGLES + 1);
            self.triangles.clear();
            self.triangles.extend(found.map(|index| mesh.triangle(index)));
            if self.triangles.len() <= MOST_TRIANGLES {
                return;
            }
        }
    }
}
