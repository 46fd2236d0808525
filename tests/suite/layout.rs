//! The layout that `docs/architecture.md` describes: imports run one way, and the core names no built-in.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use crate::harness::simulator;

/// From the top down. Each may import only from those after it.
const LAYERS: [&str; 20] = [
    "cli",
    "editor",
    "palette",
    "search",
    "scenario",
    "plugin",
    "level",
    "player",
    "rig",
    "preset",
    "appearance",
    "character",
    "arbiter",
    "rulebook",
    "module",
    "motor",
    "scenery",
    "geometry",
    "field",
    "file",
];

/// Each shipped file of `src` by its module path, without its comments and its tests.
fn sources() -> BTreeMap<Vec<String>, String> {
    fn walk(path: &Path) -> Vec<PathBuf> {
        match fs::read_dir(path) {
            Ok(entries) => entries.flat_map(|entry| walk(&entry.unwrap().path())).collect(),
            Err(_) => Vec::from_iter(path.extension().filter(|ending| *ending == "rs").map(|_| path.into())),
        }
    }
    let read = |path: PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let shipped = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let code: Vec<_> = shipped.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        let names = path.with_extension("");
        (Vec::from_iter(names.iter().skip(1).map(|name| name.to_str().unwrap().to_owned())), code.join("\n"))
    };
    let is_shipped = |name: &String| !["tests", "lib", "main"].contains(&name.as_str());
    walk(Path::new("src")).into_iter().map(read).filter(|(path, _)| path.iter().all(is_shipped)).collect()
}

/// The paths that start at `crate` or `super`, from the crate's root, with braces multiplied out.
fn imports(file: &[String], code: &str) -> Vec<Vec<String>> {
    let spaced = code.replace("::", " : ").replace('{', " { ").replace('}', " } ").replace(',', " , ");
    let mut found = Vec::new();
    let mut path: Vec<String> = Vec::new();
    let mut open = Vec::new();
    let mut is_joined = false;
    for word in
        spaced.split(|c: char| c.is_whitespace() || "(<&[;|!".contains(c)).filter(|word| !word.is_empty())
    {
        let goes_on = std::mem::replace(&mut is_joined, word == ":" || (!open.is_empty() && word == ","));
        match word {
            ":" => {}
            "{" if goes_on && !path.is_empty() => {
                open.push(path.len());
                is_joined = true;
            }
            "," | "}" if !open.is_empty() => {
                found.push(path.clone());
                path.truncate(if word == "}" { open.pop() } else { open.last().copied() }.unwrap());
            }
            "super" if goes_on && !path.is_empty() => _ = path.pop(),
            _ if goes_on && !path.is_empty() => path.push(word.trim_end_matches([')', '>', '.']).to_owned()),
            _ => {
                found.push(std::mem::take(&mut path));
                let parent = &file[..file.len() - 1];
                match word {
                    "crate" => path = vec![word.to_owned()],
                    "super" => path = [&["crate".to_owned()], parent].concat(),
                    _ => {}
                }
            }
        }
    }
    found.into_iter().filter(|path| path.len() > 1).map(|path| path[1..].to_vec()).collect()
}

/// The file that defines what a path names, seen through re-exports.
fn definer<'a>(sources: &'a BTreeMap<Vec<String>, String>, path: &[String]) -> Option<&'a Vec<String>> {
    let (module, _) = (1..=path.len()).rev().find_map(|length| sources.get_key_value(&path[..length]))?;
    let defines = |code: &str, name: &str| {
        let words = Vec::from_iter(code.lines().filter(|line| line.starts_with("pub")).flat_map(|line| {
            line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
        }));
        words.windows(2).any(|pair| {
            ["struct", "enum", "trait", "fn", "const", "type"].contains(&pair[0]) && pair[1] == name
        })
    };
    let inside = sources.iter().filter(|(file, _)| file.starts_with(module));
    let found = path.get(module.len()).and_then(|name| inside.clone().find(|(_, code)| defines(code, name)));
    Some(found.map_or(module, |(file, _)| file))
}

#[test]
fn imports_run_down_the_layers_with_no_circle_between_files() {
    let sources = sources();
    let layer = |path: &[String]| LAYERS.iter().position(|layer| *layer == path[0]);
    let mut needs = BTreeMap::new();
    for (file, code) in &sources {
        let paths = imports(file, code);
        for path in &paths {
            // Two files join the layers: one lists the built-in modules, and one keeps a public path.
            let is_joint =
                [["plugin", "modules"], ["scenario", "search"]].contains(&[&file.join("/"), &path[0]]);
            assert!(is_joint || layer(path) >= Some(layer(file).unwrap()), "{file:?} imports {path:?}");
        }
        // What a file only re-exports is needed by its users, and is found through it.
        let files = paths
            .iter()
            .filter(|path| file.join("/") != "scenario" || path[0] != "search")
            .filter_map(|path| definer(&sources, path));
        needs.insert(file, BTreeSet::from_iter(files.filter(|other| *other != file)));
    }
    assert!(needs.values().map(BTreeSet::len).sum::<usize>() > 500, "the imports were not understood");
    while let Some(&free) =
        needs.keys().find(|file| needs[*file].iter().all(|other| !needs.contains_key(other)))
    {
        needs.remove(free);
    }
    while let Some(&unused) = needs.keys().find(|file| needs.values().all(|others| !others.contains(*file))) {
        needs.remove(unused);
    }
    assert!(needs.is_empty(), "these import each other: {:?}", needs.keys());
}

#[test]
fn the_core_names_no_built_in_module_phase_flight_or_marker() {
    let registry = simulator().modules();
    let own = |module: &bevy_character_modules::metadata::RegisteredModule| {
        let markers = module.markers().iter().map(|marker| marker.name);
        Vec::from_iter(module.phases().chain(module.flights()).chain(markers).chain([module.info().name]))
    };
    // Buttons, the kinds of air move that a flight forbids, and a meter's key are the core's own words.
    let shared = ["jump", "dash", "fly", "hang", "dive", "recover"];
    let names = Vec::from_iter(registry.iter().flat_map(own).filter(|name| !shared.contains(name)));
    // Riggers call some bones "pole" and "roll".
    for (file, code) in sources().into_iter().filter(|(file, _)| *file != ["rig", "bones_by_name"]) {
        let named = names.iter().find(|name| code.contains(&format!("\"{name}\"")));
        assert_eq!(named, None, "in {file:?}");
    }
}
