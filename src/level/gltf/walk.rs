//! Going through a scene's nodes, and making parts of them.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::{
    ladder, lines,
    markers::Labels,
    solid::{Baked, pose_of},
};
use crate::{
    file::{
        FURTHEST, Findings, MOST_TRIANGLES, Problem, Severity,
        gltf::{Gltf, Scene, SceneNode, Triangles},
        is_same_name,
    },
    level::{
        path::marker_for_path,
        piece::{Import, Part, Piece, Shape},
    },
    module::{Marker, MarkerLook, PlacedMarker},
};

const MOST_PARTS: usize = 200_000;

/// An edge of a line mesh is drawn as this many.
const TRIANGLES_AN_EDGE: usize = 12;

/// The tags that say what a node is to the level. A game's own marker of such a name takes its place.
const DECORATION: &str = "decoration";
const SPAWN: &str = "spawn";

/// What a node is, by its own labels and by those of the nodes above it.
#[derive(Clone, Default)]
struct Role {
    /// Each with the node that has it.
    markers: Vec<(usize, PlacedMarker)>,
    is_decoration: bool,
}

struct Walk<'a> {
    scene: &'a Scene<'a>,
    file: &'a str,
    known: &'a [Marker],
    findings: &'a Findings,
    import: Import,
    /// The meshes of ladders, by the node that has the marker. They wait until the walls are known.
    ladders: BTreeMap<usize, Vec<(Baked, (usize, Role))>>,
    size: usize,
}

/// Reads one scene of a file, or else its default one.
pub(in crate::level) fn import(
    gltf: &Gltf,
    scene: Option<usize>,
    file: &str,
    known: &[Marker],
    findings: &Findings,
) -> Result<Import, Problem> {
    let fail = |cause| Problem::error(file, cause);
    let scene = &gltf.scene(scene).map_err(fail)?;
    let import = Import {
        file: file.to_owned(),
        scene: scene.index,
        #[cfg(feature = "gltf_level")]
        outline: crate::file::gltf::Outline::of(scene),
        ..default()
    };
    let mut walk = Walk { scene, file, known, findings, import, ladders: default(), size: 0 };
    let mut roles = Vec::<Role>::with_capacity(scene.nodes.len());
    for (place, node) in scene.nodes.iter().enumerate() {
        let role = walk.role(place, node.parent.map(|parent| roles[parent].clone()).unwrap_or_default());
        walk.add_meshes(place, &role)
            .map_err(|cause| fail(format!("{}: {cause}", node.name().unwrap_or("a node"))))?;
        roles.push(role);
    }
    walk.add_ladders().map_err(fail)?;
    let is_empty = walk.import.parts.is_empty() && !scene.nodes.iter().any(SceneNode::has_mesh);
    if is_empty { Err(fail("has no triangles".to_owned())) } else { Ok(walk.import) }
}

const TOO_FAR: &str = "is left out: its place is not finite, or over 1,000 km away";

impl Walk<'_> {
    fn role(&mut self, place: usize, mut role: Role) -> Role {
        let node = &self.scene.nodes[place];
        let labels = Labels::new(node.name().unwrap_or_default(), self.scene.properties(node));
        let (mut notes, mut used) = (Vec::new(), Vec::new());
        for marker in self.known {
            let Some(claim) = labels.marker(marker, self.file, self.findings) else { continue };
            notes.push(claim.describe(marker.name));
            used.push(marker.name);
            let inherited =
                role.markers.extract_if(.., |(_, inherited)| inherited.marker.name == marker.name);
            self.import.overridden.extend(inherited.map(|(bearer, _)| (bearer, marker.name)));
            role.markers.extend(claim.value.map(|placed| (place, placed)));
        }
        let mut own_tag = |tag: &'static str| {
            let is_free = self.known.iter().all(|marker| !is_same_name(marker.name, tag));
            let claim = labels.tag(tag, false).filter(|_| is_free)?;
            notes.push(claim.describe(tag));
            used.push(tag);
            Some(claim.value.is_some())
        };
        role.is_decoration = own_tag(DECORATION).unwrap_or(role.is_decoration);
        let (is_spawn, is_within_limit) = (
            own_tag(SPAWN) == Some(true),
            node.matrix.is_finite() && node.matrix.w_axis.abs().max_element() <= FURTHEST,
        );
        if is_spawn && !is_within_limit {
            self.warn(place, SPAWN, TOO_FAR);
        } else if is_spawn {
            notes.extend(
                self.import.spawn.map(|_| "not used as the spawn, since an earlier node is that".to_owned()),
            );
            self.import.spawn.get_or_insert(pose_of(node.matrix));
            role.is_decoration = true;
        }
        let tags = Vec::from_iter(self.known.iter().map(|marker| marker.name).chain([DECORATION, SPAWN]));
        let is_inherited = |tag: &str| role.markers.iter().any(|(_, placed)| placed.marker.name == tag);
        notes.extend(labels.near_misses(&tags, |tag| used.contains(&tag) || is_inherited(tag)));
        self.import.notes.extend(notes.into_iter().map(|note| format!("{}: {note}", node.label())));

        // The markers that a word of a name places are all for surfaces.
        let is_own =
            |(bearer, placed): &&(usize, PlacedMarker)| *bearer == place && !placed.marker.is_named_by_word;
        let own = Role { markers: role.markers.iter().filter(is_own).cloned().collect(), ..role };
        let is_bare = role.is_decoration || !(node.has_mesh() || node.has_children());
        let path = marker_for_path(own.markers.iter().map(|(_, placed)| placed));
        if let Some((marker, _)) = path.filter(|_| is_bare && !role.is_decoration) {
            self.warn(place, marker, "has no mesh, and so under two points: export its curve as a mesh");
        }
        let point = own.markers.first().filter(|_| is_bare);
        if let Some((_, placed)) = point.filter(|_| !is_within_limit) {
            self.warn(place, placed.marker.name, TOO_FAR);
        } else if point.is_some() {
            self.add_part(
                place,
                &own,
                Piece { pose: pose_of(node.matrix), ..Piece::new(Shape::Point) },
                true,
            );
        }
        role
    }

    fn add_meshes(&mut self, place: usize, role: &Role) -> Result<(), String> {
        let node = &self.scene.nodes[place];
        if role.is_decoration || !node.has_mesh() {
            return Ok(());
        }
        let meshes = self.scene.triangles(node)?;
        if node.is_instanced() {
            self.import.misdrawn.push(place);
        }
        let path = marker_for_path(role.markers.iter().map(|(_, placed)| placed));
        let edges = if path.is_some() { self.scene.edges(node)? } else { None };
        let has = |test: fn(&Marker) -> bool| role.markers.iter().find(|(_, placed)| test(&placed.marker));
        for matrix in self.scene.placements(node)? {
            self.size +=
                meshes.iter().map(|mesh| mesh.triangles.len().max(mesh.vertices.len() / 3)).sum::<usize>();
            self.size += edges.as_ref().map_or(0, |edges| edges.len() * TRIANGLES_AN_EDGE);
            if self.size > MOST_TRIANGLES || self.import.parts.len() > MOST_PARTS {
                return Err(format!(
                    "the file is over the limit of {MOST_PARTS} meshes or {MOST_TRIANGLES} triangles"
                ));
            }
            let mut baked =
                meshes.iter().map(|mesh| Baked::new(mesh.clone(), matrix)).collect::<Result<Vec<_>, _>>()?;
            if let Some(((marker, _), edges)) = path.zip(edges.as_ref()) {
                self.add_lines(place, role, edges, matrix)
                    .map_err(|cause| format!("the {marker} {cause}"))?;
                baked.clear();
            }
            // A volume or a path is one thing, however many materials it has.
            if (path.is_some() || has(|marker| marker.is_volume).is_some()) && !baked.is_empty() {
                baked.split_off(1).iter().for_each(|other| baked[0].merge(other));
            }
            for baked in baked {
                match has(|marker| marker.look == MarkerLook::Rungs) {
                    Some((bearer, _)) => {
                        self.ladders.entry(*bearer).or_default().push((baked, (place, role.clone())))
                    }
                    None => self.add_solid(place, role, baked)?,
                }
            }
        }
        Ok(())
    }

    fn add_lines(
        &mut self,
        place: usize,
        role: &Role,
        edges: &[[Vec3; 2]],
        matrix: Mat4,
    ) -> Result<(), String> {
        let vertices = edges.as_flattened().to_vec();
        let Baked { pose, mesh } = Baked::new(Triangles { vertices, ..default() }, matrix)?;
        let lines = lines::chain(mesh.vertices.as_chunks().0);
        if lines.is_empty() {
            return Err("has no edge, and needs two points at least".to_owned());
        }
        lines.into_iter().try_for_each(|line| {
            self.add_part(place, role, Piece { pose, ..Piece::new(Shape::path(line)?) }, false);
            Ok(())
        })
    }

    fn warn(&self, place: usize, marker: &str, cause: &str) {
        let place = format!("{}: {}", self.file, self.scene.nodes[place].label());
        self.findings.add(Problem::new(Severity::Warning, place, format!("the {marker} {cause}")));
    }

    fn add_ladders(&mut self) -> Result<(), String> {
        let walls = self.import.parts.iter().filter_map(|Part { piece, .. }| match &piece.shape {
            Shape::Solid(collider) if !piece.is_sensor() => Some((collider, piece.pose)),
            _ => None,
        });
        let walls = Vec::from_iter(walls);
        let mut ladders =
            Vec::from_iter(std::mem::take(&mut self.ladders).into_values().flat_map(ladder::assemble));
        ladders.iter_mut().for_each(|(ladder, _)| ladder::face_open_side(ladder, &walls));
        ladders.into_iter().try_for_each(|(ladder, (place, role))| self.add_solid(place, &role, ladder))
    }

    fn add_solid(&mut self, place: usize, role: &Role, baked: Baked) -> Result<(), String> {
        let (pose, material) = (baked.pose, baked.mesh.color);
        let collider = match role.markers.iter().find(|(_, placed)| placed.marker.is_volume) {
            Some((_, volume)) => {
                baked.volume().ok_or_else(|| format!("its {} has no area", volume.marker.name))?
            }
            None => baked.trimesh()?,
        };
        let color = material
            .filter(|color| *color != [1.0; 3])
            .map(|color| color.map(|linear| ops::powf(linear, 1.0 / 2.2)));
        let (mut shape, mut role) = (Shape::Solid(collider), role.clone());
        if let Some((marker, course)) = marker_for_path(role.markers.iter().map(|(_, placed)| placed)) {
            // The same name may have been given before it meant anything, so this is no error.
            match shape.as_path(course, pose.rotation.inverse() * Vec3::Y) {
                Ok(path) => shape = path,
                Err(cause) => {
                    self.warn(place, marker, &format!("{cause}. It is left solid"));
                    role.markers.retain(|(_, placed)| placed.marker.course.is_none());
                }
            }
        }
        self.add_part(place, &role, Piece { pose, color, ..Piece::new(shape) }, material.is_some());
        Ok(())
    }

    fn add_part(&mut self, node: usize, role: &Role, piece: Piece, has_material: bool) {
        let (bearers, markers) = role.markers.iter().cloned().unzip();
        let name = self.scene.nodes[node].name().map(str::to_owned);
        self.import.parts.push(Part { piece: Piece { name, markers, ..piece }, node, bearers, has_material });
    }
}
