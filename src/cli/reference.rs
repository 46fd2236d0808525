//! `modules --docs`: a reference page for each module, from its metadata and doc comments.

use std::{collections::BTreeMap, path::Path};

use heck::{ToKebabCase, ToSnakeCase, ToTitleCase};

use super::output::{Failure, escape_markdown, write_file};
use crate::{
    field::{FieldInfo, IntentButton, Schema, Setting},
    file::Findings,
    module::{Flight, ModuleRegistry, RegisteredModule},
    preset::{Preset, Resolved, built_in},
};

const NOTICE: &str =
    "<!-- Written by `character-modules modules --docs` from the source. Edit that, not this. -->";

/// No module's page can have this name.
const NAMES: &str = "phases_and_events.md";

/// The events that belong to no module, and when each comes.
const EVENTS: [(&str, &str); 12] = [
    ("state_changed", "another module runs in a slot, or a passive one has started or ended"),
    ("jumped", "it has jumped, from the ground, a wall, a hold or the air"),
    ("landed", "it has come down on the ground"),
    ("stepped", "it has been moved up or down a step"),
    ("hit", "it has run into a wall, a ceiling or a body"),
    ("crushed", "it is caught between solids with no way out"),
    ("teleported", "it has been put somewhere else"),
    ("start_refused", "a module that the game asked for has not started"),
    ("meter_emptied", "a meter has run out"),
    ("modifier_started", "a modifier has come on"),
    ("modifier_ended", "a modifier has gone off"),
    ("picked_up", "it has taken a pickup"),
];

pub(super) fn write_pages(registry: &ModuleRegistry, folder: &Path) -> Result<(), Failure> {
    let open = |name: &str| Resolved::open(Path::new(name), registry, &Findings::default(), &mut Vec::new());
    let presets: Vec<_> =
        built_in::names().into_iter().filter_map(open).map(|resolved| resolved.preset).collect();
    let modules =
        registry.iter().map(|module| (file_name(module.info().name), page(module, registry, &presets)));
    let motor = format!("# Character Motor\n\n{}\n\n{}", registry.motor().doc(), fields(registry.motor()));
    let pages: Vec<_> = modules
        .chain([
            ("README.md".to_owned(), index(registry)),
            ("character-motor.md".to_owned(), motor),
            (NAMES.to_owned(), names(registry)),
        ])
        .collect();

    let is_foreign =
        |path: &Path| std::fs::read(path).is_ok_and(|bytes| !bytes.starts_with(NOTICE.as_bytes()));
    if let Some(path) = pages.iter().map(|(name, _)| folder.join(name)).find(|path| is_foreign(path)) {
        return Err(Failure::Other(format!(
            "{}: is not a page that this command wrote; choose another folder",
            path.display()
        )));
    }
    std::fs::create_dir_all(folder)
        .map_err(|cause| Failure::Other(format!("{}: cannot be made: {cause}", folder.display())))?;
    pages.iter().try_for_each(|(name, text)| write_file(&folder.join(name), &format!("{NOTICE}\n{text}")))
}

fn file_name(module: &str) -> String {
    format!("{}.md", module.to_kebab_case())
}

/// For a doc comment, which is Markdown already.
fn cell(text: &str) -> String {
    text.replace('|', "\\|").replace('<', "&lt;").replace('\n', " ")
}

fn links(names: &[&str], registry: &ModuleRegistry) -> String {
    let link = |name: &&str| match registry.get(name) {
        Some(_) => format!("[{}]({})", name.to_title_case(), file_name(name)),
        None => name.to_title_case(),
    };
    or_none(names.iter().map(link).collect())
}

fn code<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    names.map(|name| format!("`{}`", cell(name))).collect()
}

fn or_none(items: Vec<String>) -> String {
    if items.is_empty() { "none".to_owned() } else { items.join(", ") }
}

fn index(registry: &ModuleRegistry) -> String {
    let row = |module: &RegisteredModule| {
        let info = module.info();
        let (link, needs) = (links(&[info.name], registry), links(info.needs, registry));
        format!(
            "| {link} | {} | {} | {needs} | {} |\n",
            info.slot.kind(),
            module.default_priority(),
            cell(info.summary)
        )
    };
    let rows: String = registry.by_rank().into_iter().map(row).collect();
    format!(
        "# Modules\n\nEvery character has a [Character Motor](character-motor.md). Its modules are asked in this order.\n\
         [Phases, flights and events]({NAMES}) lists the names that they give a game.\n\n\
         | Module | Kind | Priority | Needs | What it does |\n|---|---|---|---|---|\n{rows}"
    )
}

fn names(registry: &ModuleRegistry) -> String {
    let rows = |of: fn(&RegisteredModule) -> Vec<&'static str>| {
        let mut users = BTreeMap::<_, Vec<_>>::new();
        for module in registry.by_rank() {
            of(module).into_iter().for_each(|name| users.entry(name).or_default().push(module.info().name));
        }
        String::from_iter(
            users.iter().map(|(name, users)| format!("| `{}` | {} |\n", cell(name), links(users, registry))),
        )
    };
    let common = String::from_iter(EVENTS.map(|(name, when)| format!("| `{name}` | {when} |\n")));
    format!(
        "# Phases, flights and events\n\n\
         ## Phases\n\nA phase is a part of a state. It is in `CharacterView::phase`.\n\n| Phase | Of |\n|---|---|\n{}\n\
         ## Flights\n\nA flight is one arc through the air. It is in `CharacterView::flight`, and is `{}` after walking off an edge.\n\n\
         | Flight | Started by |\n|---|---|\n{}\n\
         ## Events\n\nThese are their names in a trace. A game reads the last four as a `RuleEvent`, and the others as a `CharacterEvent`.\n\n\
         | Event | Comes when |\n|---|---|\n{common}\n\
         A module's own is a `CharacterEvent::Custom`.\n\n| Event | Sent by |\n|---|---|\n{}",
        rows(|module| module.phases().collect()),
        Flight::FALL.name,
        rows(|module| module.flights().collect()),
        rows(|module| module.events().collect()),
    )
}

fn page(module: &RegisteredModule, registry: &ModuleRegistry, presets: &[Preset]) -> String {
    let info = module.info();
    let traits = [
        (info.is_committed, ", committed"),
        (info.is_interrupt, ", an interrupt"),
        (info.vetoes_stances, ", allows no stance"),
    ];
    let kind: String = [info.slot.kind()]
        .into_iter()
        .chain(traits.into_iter().filter(|(has, _)| *has).map(|(_, text)| text))
        .collect();
    let users = presets
        .iter()
        .filter(|preset| preset.module(info.name).is_some())
        .map(|preset| escape_markdown(preset.name()));
    let provides = if info.provides.is_empty() {
        String::new()
    } else {
        format!("| Stands in for | {} |\n", links(info.provides, registry))
    };
    let defaults = module.schema().defaults();
    let buttons: Vec<_> = module.buttons(&defaults).collect();
    let declared = [
        ("Also known as", module.other_names().iter().map(|name| cell(name)).collect()),
        ("Buttons", code(buttons.iter().map(IntentButton::name))),
        ("Markers", code(module.markers().iter().map(|marker| marker.name))),
        ("Phases", code(module.phases())),
        ("Flights", code(module.flights())),
        ("Events", code(module.events())),
    ];
    let declared: String = declared
        .iter()
        .filter(|(_, items)| !items.is_empty())
        .map(|(label, items)| format!("| {label} | {} |\n", items.join(", ")))
        .collect();
    let doc = module.schema().doc();
    let (what, how) = doc.split_once("\n\n").unwrap_or((info.summary, &doc));
    format!(
        "# {}\n\n{what}\n\n| Name in files | `{}` |\n|---|---|\n| Kind | {kind} |\n| Family | {} |\n| Priority | {} |\n| Needs | {} |\n{provides}{declared}| Presets | {} |\n\n\
         ## How it works\n\n{how}\n\n{}",
        info.title(),
        info.name,
        cell(info.family),
        module.default_priority(),
        links(info.needs, registry),
        or_none(users.collect()),
        fields(module.schema()),
    )
}

fn fields(schema: &Schema) -> String {
    let row = |field: &FieldInfo| {
        let (default, range) = match field.default {
            Setting::Number(number) => (format!("{number} {}", field.unit).replace(" °", "°"), field.range()),
            Setting::Whole(whole) => (format!("{whole} {}", field.unit), field.range()),
            Setting::Double(number) => (format!("{number} {}", field.unit), field.range()),
            Setting::Unset if field.is_number() => ("`None`".to_owned(), field.range()),
            Setting::Layers(0) => ("0 (none)".to_owned(), "a bit mask".to_owned()),
            Setting::Layers(u32::MAX) => (format!("{} (all)", u32::MAX), "a bit mask".to_owned()),
            ref other => (
                format!("`{other}`"),
                field
                    .choices
                    .iter()
                    .map(|choice| format!("`\"{}\"`", choice.to_snake_case()))
                    .collect::<Vec<_>>()
                    .join(", "),
            ),
        };
        format!(
            "| {} | `{}` | {} | {range} | {} |\n",
            cell(field.group.unwrap_or_default()),
            field.name,
            cell(default.trim_end()),
            cell(&field.doc)
        )
    };
    let rows: String = schema.fields().iter().filter(|field| !field.is_common()).map(row).collect();
    format!("## Fields\n\n| Group | Field | Default | Range | Meaning |\n|---|---|---|---|---|\n{rows}")
}
