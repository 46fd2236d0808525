//! `modules`: what there is to compose from.

use std::io::{self, Write};

use serde::Serialize;

use super::output::Failure;
use crate::{
    field::{FieldInfo, LARGEST, Setting},
    module::{ModuleRegistry, RegisteredModule, Slot},
};

#[derive(Serialize)]
struct ModuleEntry<'a> {
    name: &'a str,
    title: String,
    summary: &'a str,
    family: &'a str,
    slot: Slot,
    priority: i32,
    needs: &'a [&'a str],
    provides: &'a [&'a str],
    fields: Vec<FieldEntry<'a>>,
}

#[derive(Serialize)]
struct FieldEntry<'a> {
    name: &'a str,
    label: &'a str,
    group: Option<&'a str>,
    default: &'a Setting,
    unit: &'a str,
    min: Option<f32>,
    max: Option<f32>,
    choices: Vec<Setting>,
    doc: &'a str,
}

fn own_fields(module: &RegisteredModule) -> impl Iterator<Item = &FieldInfo> {
    module.schema().fields().iter().filter(|field| !field.is_common())
}

fn field_entry(field: &FieldInfo) -> FieldEntry<'_> {
    let bound = |bound: f32| (field.is_number() && bound.abs() < LARGEST).then_some(bound);
    FieldEntry {
        name: field.name,
        label: &field.label,
        group: field.group,
        default: &field.default,
        unit: field.unit,
        min: bound(field.min),
        max: bound(field.max),
        choices: field.choices.iter().map(|choice| Setting::Choice((*choice).to_owned())).collect(),
        doc: &field.doc,
    }
}

pub(super) fn run(registry: &ModuleRegistry, json: bool, out: &mut dyn Write) -> Result<(), Failure> {
    let entries = registry.by_rank().into_iter().map(|module| {
        let info = module.info();
        ModuleEntry {
            name: info.name,
            title: info.title(),
            summary: info.summary,
            family: info.family,
            slot: info.slot,
            priority: module.default_priority(),
            needs: info.needs,
            provides: info.provides,
            fields: own_fields(module).map(field_entry).collect(),
        }
    });
    if json {
        serde_json::to_writer_pretty(&mut *out, &entries.collect::<Vec<_>>()).map_err(io::Error::from)?;
        return Ok(writeln!(out)?);
    }
    for entry in entries {
        let needs = if entry.needs.is_empty() {
            String::new()
        } else {
            format!(", needs {}", entry.needs.join(" and "))
        };
        writeln!(
            out,
            "{} ({:?}, priority {}{needs})\n  {}",
            entry.name, entry.slot, entry.priority, entry.summary
        )?;
        for field in entry.fields {
            writeln!(
                out,
                "    {:<22}{}",
                field.name,
                format!("{} {}", field.default, field.unit).trim_end()
            )?;
        }
        writeln!(out)?;
    }
    Ok(())
}
