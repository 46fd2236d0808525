//! Following `extends` from a preset to its last base.

use std::path::{Path, PathBuf};

use super::{
    Preset,
    built_in::{self, BuiltIn},
    layer::Layer,
};
use crate::{
    file::{self, Findings, Format, Node, Problem, Severity, suggestion},
    module::ModuleRegistry,
};

/// The longest chain of `extends`.
const DEEPEST: usize = 32;

/// A preset, and where it came from.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "editor"), expect(dead_code, reason = "only the editor saves differences"))]
pub(crate) struct Resolved {
    pub preset: Preset,
    /// As it is without the first file's own changes.
    pub base: Preset,
    /// What the first file extends, as written.
    pub extends: Option<String>,
    /// How many values it and its files hold.
    pub size: usize,
}

/// The files read so far, from the preset itself to its bases. Whoever can fetch files feeds it.
pub(super) struct Lineage<'a> {
    registry: &'a ModuleRegistry,
    findings: &'a Findings,
    layers: Vec<Layer>,
    identities: Vec<String>,
    /// A file could not be read, so what it would have set is unknown.
    is_broken: bool,
    /// The values in all of the files.
    size: usize,
}

impl<'a> Lineage<'a> {
    pub fn new(registry: &'a ModuleRegistry, findings: &'a Findings) -> Self {
        Self { registry, findings, layers: Vec::new(), identities: Vec::new(), is_broken: false, size: 0 }
    }

    /// Adds the next file, under a name that is the same however it was reached. Returns the
    /// path of its base, relative to it, if one must be fetched.
    pub fn add(&mut self, identity: String, folder: &str, node: &Node) -> Option<String> {
        self.add_layer(identity, folder, node, false)
    }

    fn add_layer(
        &mut self,
        identity: String,
        folder: &str,
        node: &Node,
        is_built_in: bool,
    ) -> Option<String> {
        if self.identities.contains(&identity) {
            return self
                .fail(format!("goes round in a cycle: {} -> {identity}", self.identities.join(" -> ")));
        }
        if self.layers.len() > DEEPEST {
            return self.fail(format!("is over the limit of {DEEPEST} bases"));
        }
        self.identities.push(identity);
        self.size += node.value.size();
        if self.size > file::MOST_VALUES {
            return self.fail(format!("is over the limit of {} values, with its bases", file::MOST_VALUES));
        }
        let layer = Layer::read(node, folder, is_built_in, self.registry);
        self.is_broken |= layer.is_none();
        self.layers.push(layer?);
        let base = self.layers.last()?.extends.clone()?;
        match built_in::find(&base) {
            Some(built_in) => self.add_built_in(built_in),
            None if Format::of(Path::new(&base)).is_ok() => Some(base.replace('\\', "/")),
            None => self.fail(not_a_preset(&base)),
        }
    }

    fn add_built_in(&mut self, built_in: &BuiltIn) -> Option<String> {
        let value = self.findings.note(file::parse(built_in.name, built_in.text, Format::Ron))?;
        self.add_layer(built_in.name.to_owned(), "", &Node::root(&value, built_in.name, self.findings), true)
    }

    /// Notes what is wrong with the last `extends`.
    pub fn fail<T>(&mut self, message: impl std::fmt::Display) -> Option<T> {
        self.is_broken = true;
        self.findings.add(match self.layers.last() {
            Some(layer) => Problem::error(format!("{}: extends", layer.place), message),
            None => Problem::error("preset", message),
        });
        None
    }

    /// Reads files from disk, starting with `path`, until the last base.
    fn follow(&mut self, mut path: PathBuf, files: &mut Vec<PathBuf>) {
        loop {
            files.push(path.clone());
            let value = match file::read_value(&path) {
                Ok(value) => value,
                Err(problem) if !self.layers.is_empty() && !path.exists() => {
                    return self.fail(format!("the base is missing: {problem}")).unwrap_or(());
                }
                Err(problem) => {
                    self.is_broken = true;
                    return self.findings.add(problem);
                }
            };
            let identity = path.canonicalize().unwrap_or_else(|_| path.clone()).display().to_string();
            let Some(base) = self.add(
                identity,
                &path.with_file_name("").to_string_lossy(),
                &Node::root(&value, &path.display().to_string(), self.findings),
            ) else {
                return;
            };
            path = path.with_file_name("").join(base);
        }
    }

    pub fn resolve(self) -> Option<Resolved> {
        let (own, bases) = self.layers.split_first().filter(|_| !self.is_broken)?;
        let mut base = Preset::empty(self.registry);
        for layer in bases.iter().rev() {
            layer.apply_to(&mut base, self.registry, self.findings);
        }
        let mut preset = base.clone();
        own.apply_to(&mut preset, self.registry, self.findings);
        self.drop_stranded_additions(&mut preset);
        for warning in preset.warnings(self.registry) {
            self.findings.add(Problem::new(
                Severity::Warning,
                format!("{}: {}", own.place, warning.module),
                warning.message,
            ));
        }
        for fault in preset.faults(self.registry) {
            let layer = self.layers.iter().find(|layer| layer.rulebook.lists(&fault.entry)).unwrap_or(own);
            self.findings.add(Problem::new(
                fault.severity,
                format!("{}: {}", layer.place, fault.place()),
                fault.message,
            ));
        }
        let settings = preset.modules.values().chain([&preset.motor]).map(|it| it.iter().count());
        let size = self.size + settings.sum::<usize>();
        Some(Resolved { preset, base, extends: own.extends.clone(), size })
    }

    /// A built-in preset may gain a module after a file was written that removes its need. That
    /// file is not at fault, so the module goes without a word.
    fn drop_stranded_additions(&self, preset: &mut Preset) {
        let is_addition = |name: &str| {
            self.registry.get(name).is_some_and(|module| module.info().is_replaceable)
                && !self.layers.iter().any(|layer| layer.asks_for(name))
        };
        for warning in preset.warnings(self.registry) {
            if warning.need.is_some() && is_addition(warning.module) {
                preset.modules.remove(warning.module);
            }
        }
    }
}

fn not_a_preset(written: &str) -> String {
    format!(
        "{written:?} is neither a built-in preset nor a .ron or .json file; {}",
        suggestion(written, &built_in::names())
    )
}

impl Resolved {
    /// Reads a built-in preset or a file. `files` gains each file that was tried.
    pub fn open(
        name: &Path,
        registry: &ModuleRegistry,
        findings: &Findings,
        files: &mut Vec<PathBuf>,
    ) -> Option<Self> {
        let mut lineage = Lineage::new(registry, findings);
        match name.to_str().and_then(built_in::find) {
            Some(built_in) => drop(lineage.add_built_in(built_in)),
            None if Format::of(name).is_ok() => lineage.follow(name.to_owned(), files),
            None => lineage.fail(not_a_preset(&name.to_string_lossy()))?,
        }
        lineage.resolve()
    }

    /// Reads a preset that stands in another file: inline, by a built-in's name, or by a path
    /// from `folder`.
    pub fn read(node: &Node, folder: &Path, registry: &ModuleRegistry) -> Option<Self> {
        if let file::Value::Text(name) = node.value {
            let path = match built_in::find(name) {
                Some(_) => name.into(),
                None if Format::of(Path::new(name)).is_ok() => folder.join(name.replace('\\', "/")),
                None => return node.fail(not_a_preset(name)),
            };
            return Self::open(&path, registry, node.findings, &mut Vec::new());
        }
        let mut lineage = Lineage::new(registry, node.findings);
        if let Some(base) = lineage.add(node.place(), &folder.to_string_lossy(), node) {
            lineage.follow(folder.join(base), &mut Vec::new());
        }
        lineage.resolve()
    }
}
