//! The editor with no window: its real panels under egui_kittest, over its real app.

mod analysis;
mod art;
mod building;
mod comparing;
mod composing;
mod files;
mod rewinding;
mod rules;

use std::path::Path;

use avian3d::prelude::*;
use bevy::{app::Plugins, prelude::*, time::TimeUpdateStrategy};
use bevy_egui::egui::{self, Key, Modifiers, accesskit::Role};
use egui_kittest::{Harness, kittest::Queryable};

use super::{document::Edited, selection::Selection, workbench};
use crate::{module::CharacterView, preset::Preset, scenario::Simulator};

struct Editor {
    harness: Harness<'static, App>,
}

impl Editor {
    fn open(preset: impl AsRef<Path>) -> Self {
        Self::with(Simulator::default(), preset, None)
    }

    fn with(simulator: Simulator, preset: impl AsRef<Path>, settings: Option<&Path>) -> Self {
        Self::with_plugins((), simulator, preset, settings)
    }

    fn with_plugins<M>(
        plugins: impl Plugins<M>,
        simulator: Simulator,
        preset: impl AsRef<Path>,
        settings: Option<&Path>,
    ) -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin, plugins))
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        // An empty path is no argument at all.
        let preset = Some(preset.as_ref().to_owned()).filter(|path| !path.as_os_str().is_empty());
        let (level, source) = workbench::Opening { preset, ..default() }.read(&simulator, settings).unwrap();
        workbench::add_workbench(&mut app, simulator, level, source, settings.map(Path::to_owned));
        app.finish();
        app.update();
        // Tall, so that no card needs scrolling to.
        let harness = Harness::builder()
            .with_size([1280.0, 3000.0])
            .build_ui_state(|ui, app: &mut App| workbench::show(ui, app.world_mut()), app);
        let mut editor = Self { harness };
        editor.settle();
        editor
    }

    fn world(&mut self) -> &mut World {
        self.harness.state_mut().world_mut()
    }

    fn ticks(&mut self, count: usize) {
        for _ in 0..count {
            self.harness.state_mut().update();
            self.world().resource_mut::<ButtonInput<KeyCode>>().clear();
        }
    }

    fn settle(&mut self) -> &mut Self {
        for _ in 0..3 {
            self.harness.step();
            self.ticks(1);
        }
        self
    }

    #[track_caller]
    fn until(&mut self, is_so: impl Fn(&mut Self) -> bool) {
        assert!((0..600).any(|_| {
            self.ticks(1);
            is_so(self)
        }));
    }

    /// Waits for another thread.
    #[track_caller]
    fn until_loaded(&mut self, is_so: impl Fn(&mut Self) -> bool) -> &mut Self {
        assert!((0..20_000).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(2));
            self.ticks(1);
            is_so(self)
        }));
        self.settle()
    }

    fn shows(&self, words: &str) -> bool {
        self.harness.query_all_by_label_contains(words).next().is_some()
    }

    /// The rightmost of that name: the inspector's, where "Why not?" has one too.
    #[track_caller]
    fn find(&self, label: &'static str) -> egui_kittest::Node<'_> {
        self.harness.get_all_by_label(label).max_by_key(|node| node.rect().left() as i32).unwrap()
    }

    #[track_caller]
    fn click(&mut self, label: &'static str) -> &mut Self {
        self.find(label).click();
        self.settle()
    }

    /// From a list that may need scrolling.
    #[track_caller]
    fn scroll_and_click(&mut self, label: &'static str) -> &mut Self {
        self.find(label).scroll_to_me();
        self.settle().click(label)
    }

    #[track_caller]
    fn choose(&mut self, start_of_label: &str) -> &mut Self {
        self.harness.get_by_label_contains(start_of_label).click();
        self.settle()
    }

    /// The widget of a role in the row of a label.
    fn beside(&self, label: &'static str, role: Role) -> egui_kittest::Node<'_> {
        let row = self.find(label).rect().center();
        self.harness
            .get_all_by_role(role)
            .min_by_key(|node| (node.rect().center().y - row.y).abs() as i32)
            .unwrap()
    }

    fn type_and_enter(&mut self, text: &str) -> &mut Self {
        self.shortcut(Modifiers::COMMAND, Key::A);
        self.harness.event(egui::Event::Text(text.to_owned()));
        self.settle().shortcut(Modifiers::NONE, Key::Enter)
    }

    fn set(&mut self, label: &'static str, value: &str) -> &mut Self {
        self.beside(label, Role::SpinButton).click();
        self.settle().type_and_enter(value)
    }

    fn shortcut(&mut self, modifiers: Modifiers, key: Key) -> &mut Self {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle()
    }

    /// egui_dock does not name its tabs to kittest.
    fn bring_up(&mut self, tab: workbench::Tab) {
        let layout = &mut self.world().resource_mut::<workbench::Preferences>().into_inner().layout;
        layout.set_active_tab(layout.find_tab(&tab).unwrap()).unwrap();
        self.settle();
    }

    fn add(&mut self, search: &str) -> &mut Self {
        self.choose("Add Module").type_and_enter(search)
    }

    /// Holds exactly these keys, as the game sees them.
    fn keys(&mut self, keys: &[KeyCode]) -> &mut Self {
        let mut input = self.world().resource_mut::<ButtonInput<KeyCode>>();
        input.release_all();
        keys.iter().for_each(|&key| input.press(key));
        self
    }

    fn tap(&mut self, key: KeyCode) -> &mut Self {
        self.keys(&[key]).ticks(1);
        self.keys(&[]).settle()
    }

    fn get<C: Component + Clone>(&mut self) -> Option<C> {
        let character = self.world().resource::<Selection>().character?;
        self.world().get(character).cloned()
    }

    fn feet(&mut self) -> Vec3 {
        self.get::<Position>().unwrap().0
    }

    fn is_in(&mut self, state: &str) -> bool {
        self.get::<CharacterView>().unwrap().state == Some(state)
    }

    fn preset(&mut self) -> Preset {
        Edited::selected(self.world()).unwrap().preset()
    }

    fn is_unsaved(&mut self) -> bool {
        Edited::selected(self.world()).unwrap().is_unsaved()
    }

    /// Walks up to the first ledge, and jumps at it.
    fn jump_at_the_ledge(&mut self) {
        self.keys(&[KeyCode::KeyW]).until(|editor| editor.feet().z < -4.6);
        self.ticks(8);
        self.keys(&[KeyCode::KeyW, KeyCode::Space]);
        for _ in 0..34 {
            self.ticks(1);
            if self.is_in("LedgeGrab") {
                break;
            }
        }
        self.keys(&[]).ticks(40);
        self.settle();
    }
}
