//! The Reach panel: exploring the level off the main thread, and watching the routes that were found.

use std::{sync::Arc, time::Duration};

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32};
use heck::ToTitleCase;

use super::{
    figures::{SETTLING, abilities},
    job::Job,
    staging,
};
use crate::{
    editor::{
        level_document::LevelDocument,
        panels::{rows, sketch::Lens},
        style::{self, ERROR},
    },
    file::Problems,
    level::Level,
    preset::Preset,
    scenario::Simulator,
    search::reach::{Finding, ReachOptions, Route, Survey},
};

/// What a map is of.
#[derive(Clone)]
struct Question {
    level: Arc<Level>,
    preset: Preset,
    module: Option<&'static str>,
    effort: f32,
}

impl PartialEq for Question {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.level, &other.level)
            && (&self.preset, self.module, self.effort) == (&other.preset, other.module, other.effort)
    }
}

enum News {
    Progress(String, Vec<Vec3>),
    Done(Box<Result<Survey, Problems>>),
}

#[derive(Resource, Default)]
pub(in crate::editor) struct ReachMap {
    is_on: bool,
    /// The module whose part is shown.
    module: Option<&'static str>,
    is_thorough: bool,
    /// With when it was first asked.
    question: Option<(Question, Duration)>,
    job: Option<Job<News>>,
    status: String,
    /// The cells so far, until there is a survey.
    found: Vec<Vec3>,
    survey: Option<Result<Arc<Survey>, Problems>>,
    /// Counts changes of what there is to draw.
    pub(super) version: u64,
    routing: Option<Job<Option<Route>>>,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<ReachMap>().add_systems(Update, (follow_edits, take_route));
}

impl ReachMap {
    fn survey(&self) -> Option<&Arc<Survey>> {
        self.survey.as_ref()?.as_ref().ok()
    }

    /// The places to draw in a level, by kind.
    pub(super) fn layers(&self, level: &Arc<Level>) -> Vec<(Finding, &[Vec3])> {
        match self.survey() {
            _ if self.question.as_ref().is_none_or(|(asked, _)| !Arc::ptr_eq(&asked.level, level)) => {
                Vec::new()
            }
            Some(survey) => survey.reach.layers().collect(),
            None => vec![(Finding::Reached, &self.found)],
        }
    }
}

fn follow_edits(world: &mut World) {
    let preset = world.resource::<ReachMap>().is_on.then(|| abilities(world)).flatten();
    let (level, now) =
        (world.resource::<LevelDocument>().level().clone(), world.resource::<Time<Real>>().elapsed());
    let simulator = world.resource::<Simulator>().clone();
    let map = world.resource_mut::<ReachMap>().into_inner();
    map.module =
        map.module.filter(|module| preset.as_ref().is_none_or(|preset| preset.module(module).is_some()));
    let question = preset.map(|preset| Question {
        level,
        preset,
        module: map.module,
        effort: if map.is_thorough { 8.0 } else { 1.0 },
    });
    if question.as_ref() != map.question.as_ref().map(|(asked, _)| asked) {
        let (is_on, module, is_thorough, version) = (map.is_on, map.module, map.is_thorough, map.version + 1);
        *map = ReachMap {
            is_on,
            module,
            is_thorough,
            version,
            question: question.map(|it| (it, now)),
            ..default()
        };
    }
    for news in Job::poll(&mut map.job) {
        map.version += 1;
        match news {
            News::Progress(status, found) => {
                map.status = status;
                map.found.extend(found);
            }
            News::Done(survey) => {
                (map.survey, map.status, map.found) = (Some(survey.map(Arc::new)), default(), default());
                debug!("explored");
            }
        }
    }
    let is_due = |(_, since): &&(Question, Duration)| {
        map.job.is_none() && map.survey.is_none() && now > *since + SETTLING
    };
    if let Some((Question { level, preset, module, effort }, _)) =
        map.question.as_ref().filter(is_due).cloned()
    {
        map.job = Some(Job::start(move |cancel, news| {
            let progress = news.clone();
            // One core is left for playing.
            let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get() - 1);
            let options = ReachOptions::default()
                .effort(effort)
                .threads(threads)
                .cancelled_by(cancel)
                .on_progress(move |it| {
                    let _ = progress
                        .send(News::Progress(format!("{}: {} cells", it.task, it.cells), it.found.to_vec()));
                });
            let mut survey = Survey::new(&simulator, &level, &preset, &options);
            survey
                .iter_mut()
                .zip(module)
                .for_each(|(survey, module)| survey.mark_opened_by(&simulator, module, &options));
            let _ = news.send(News::Done(survey.into()));
        }));
    }
}

/// Looks for a route to the cell under the pointer, if the map has one there.
pub(super) fn click(world: &mut World, lens: &Lens, pointer: egui::Pos2) {
    let (simulator, eye) = (world.resource::<Simulator>().clone(), lens.eye.translation);
    let mut map = world.resource_mut::<ReachMap>();
    let Some(survey) = map.survey().cloned() else { return };
    let is_hit = |(_, place): &(usize, &Vec3)| {
        let middle = (place.floor() + 0.5).with_y(place.y);
        let corners = [Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)]
            .map(|it| lens.project(middle + Vec3::new(it.x, 0.0, it.y) / 2.0));
        Option::<Vec<_>>::from_iter(corners)
            .is_some_and(|corners| egui::Rect::from_points(&corners).expand(2.0).contains(pointer))
    };
    let nearest = survey
        .reach
        .cells
        .iter()
        .enumerate()
        .filter(is_hit)
        .min_by(|a, b| a.1.distance(eye).total_cmp(&b.1.distance(eye)));
    if let Some(index) = nearest.map(|(index, _)| index) {
        map.status = "Finding a route there…".to_owned();
        map.routing = Some(Job::start(move |_, routes| _ = routes.send(survey.route_to(&simulator, index))));
    }
}

fn take_route(world: &mut World) {
    let mut map = world.resource_mut::<ReachMap>();
    if let Some(route) = Job::poll(&mut map.routing).pop() {
        map.status =
            route.as_ref().map_or("The route there did not hold when it was played.".to_owned(), |route| {
                format!("There {route}.")
            });
        route.inspect(|route| staging::watch(world, &route.scenario));
    }
}

pub(super) fn show(ui: &mut egui::Ui, world: &mut World) {
    let modules =
        abilities(world).map(|preset| Vec::from_iter(preset.modules.into_keys())).unwrap_or_default();
    let map = world.resource_mut::<ReachMap>().into_inner();
    ui.horizontal(|ui| {
        ui.checkbox(&mut map.is_on, "Map where it can go");
        ui.add_enabled(map.is_on, egui::Checkbox::new(&mut map.is_thorough, "Try harder"))
            .on_hover_text("Plays eight times as much");
    });
    if !map.is_on {
        ui.weak("The character is played at random from the spawn, and the map fills in over the level.");
        return;
    }
    ui.horizontal(|ui| {
        let label = ui.label("Show what needs");
        let name = |module: Option<&str>| module.map_or("no module".to_owned(), str::to_title_case);
        let combo =
            egui::ComboBox::from_id_salt("without").selected_text(name(map.module)).show_ui(ui, |ui| {
                std::iter::once(None)
                    .chain(modules.into_iter().map(Some))
                    .for_each(|it| _ = ui.selectable_value(&mut map.module, it, name(it)));
            });
        combo.response.labelled_by(label.id);
    });
    if !map.status.is_empty() {
        ui.weak(&map.status);
    }
    let survey = match &map.survey {
        Some(Ok(survey)) => survey.clone(),
        Some(Err(problems)) => return style::problems(ui, problems),
        None => return,
    };
    for (finding, places) in survey.reach.layers() {
        let [red, green, blue] = finding.color();
        ui.horizontal(|ui| {
            ui.colored_label(Color32::from_rgb(red, green, blue), "⏹");
            ui.label(format!("{}: {}", finding.label(), places.len()));
        });
    }
    if !survey.reach.is_complete {
        ui.colored_label(ui.visuals().warn_fg_color, "The level is too large to be explored whole.");
    }
    ui.weak(
        "Click a green or an amber cell to watch a route there. What was not found may still be possible.",
    );
    for goal in &survey.reach.goals {
        ui.horizontal(|ui| {
            let watch = ui.add_enabled(goal.route.is_some(), egui::Button::new("Watch").small());
            if let Some(route) =
                goal.route.as_ref().filter(|_| rows::named(watch, &format!("Watch {}", goal.name)).clicked())
            {
                staging::watch(world, &route.scenario);
            }
            let is_opened = survey.reach.opened.iter().any(|opened| opened.goals.contains(&goal.name));
            let text = match &goal.route {
                Some(_) if !goal.shortcuts.is_empty() => {
                    format!("{}: also without {}", goal.name, goal.shortcuts[0].0.to_title_case())
                }
                Some(route) => format!(
                    "{}: {:.1} s{}",
                    goal.name,
                    route.seconds,
                    if is_opened { ", only with the module" } else { "" }
                ),
                None => format!("{}: not found", goal.name),
            };
            let color = if goal.is_as_expected { ui.visuals().text_color() } else { ERROR };
            ui.add(egui::Label::new(egui::RichText::new(text).color(color)).truncate())
                .on_hover_text(goal.to_string());
        });
    }
}
