//! From the edges of a line mesh, in any order, to lines through points.

use bevy::prelude::*;

use crate::level::centre_line::weld;

/// Each line ends where the edges end or fork. An edge of no length is a line of its own, to be refused.
pub(super) fn chain(edges: &[[Vec3; 2]]) -> Vec<Vec<Vec3>> {
    let (points, ends) = weld(edges.as_flattened());
    let mut unused = vec![Vec::new(); points.len()];
    let mut lines = Vec::new();
    for &[a, b] in ends.as_chunks::<2>().0 {
        if a == b {
            lines.push(vec![points[a]; 2]);
        } else if !unused[a].contains(&b) {
            unused[a].push(b);
            unused[b].push(a);
        }
    }
    let is_joint = Vec::from_iter(unused.iter().map(|others| others.len() == 2));
    // What is left after the open lines is loops.
    let starts = (0..points.len()).filter(|point| !is_joint[*point]).chain(0..points.len());
    for start in starts {
        while !unused[start].is_empty() {
            let (mut line, mut at) = (vec![points[start]], start);
            while let Some(next) = (line.len() == 1 || is_joint[at]).then(|| unused[at].pop()).flatten() {
                unused[next].retain(|other| *other != at);
                line.push(points[next]);
                at = next;
            }
            lines.push(line);
        }
    }
    lines
}
