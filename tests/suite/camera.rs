//! The camera, with no window.

use bevy_character_modules::scenario::Simulator;

use crate::harness::*;

struct Shoot {
    run: Run,
    camera: Entity,
}

impl Shoot {
    fn new(scene: Scene, camera: impl Fn(Entity) -> CharacterCamera) -> Self {
        simulator();
        let mut run = scene
            .modules(&["Crouch"])
            .start_in(&Simulator::new(|app| _ = app.add_plugins(CharacterCameraPlugin)));
        let camera = camera(run.character().id());
        Self { camera: run.world().spawn(camera).id(), run }
    }

    /// Where the camera is after each tick.
    fn film(&mut self, seconds: f32) -> Vec<Vec3> {
        let mut shot = || {
            self.run.tick();
            self.run.world().get::<Transform>(self.camera).unwrap().translation
        };
        (0..(seconds * 64.0) as u32).map(|_| shot()).collect()
    }

    fn after(&mut self, seconds: f32) -> Vec3 {
        self.film(seconds).pop().unwrap()
    }
}

fn largest_rise(film: &[Vec3]) -> f32 {
    film.windows(2).map(|pair| (pair[1].y - pair[0].y).abs()).fold(0.0, f32::max)
}

#[test]
fn third_person_stays_behind_and_out_of_walls() {
    let mut shoot = Shoot::new(
        Scene::floor().and(block([-5.0, 0.0, 8.0], [5.0, 9.0, 8.1])),
        CharacterCamera::third_person,
    );
    near(shoot.after(0.5).distance(Vec3::Y * 1.656), 6.0, 0.01);
    shoot.run.stick(BACK);
    assert!(shoot.film(2.0).iter().all(|camera| camera.z < 7.9));
    shoot.run.stick(AHEAD);
    near(shoot.after(3.0).z - shoot.run.feet().z, 5.8, 0.15);
}

#[test]
fn the_same_camera_moves_smoothly_over_the_shoulder_in_a_tunnel() {
    let level = |target| CharacterCamera { pitch: 0.0, ..CharacterCamera::third_person(target) };
    let mut shoot = Shoot::new(Scene::floor().and(block([-3.0, 1.1, -30.0], [3.0, 3.0, -2.0])), level);
    shoot.run.hold(&[CROUCH]).stick(AHEAD);
    let film = shoot.film(3.0);
    assert!(film.windows(2).all(|pair| pair[0].distance(pair[1]) < 0.2));
    shoot.run.stick(STILL);
    near_point(shoot.after(2.0) - shoot.run.feet(), vec3(0.35, 0.856, 1.11), 0.02);
}

#[test]
fn third_person_comes_down_under_monkey_bars_and_keeps_its_distance() {
    let bars = block([-3.0, 3.0, -30.0], [3.0, 3.2, 30.0]).tagged("bars");
    let mut shoot =
        Shoot::new(Scene::floor().and(bars).modules(&["MonkeyBars"]), CharacterCamera::third_person);
    shoot.run.press(JUMP);
    near_point(shoot.after(2.5), vec3(0.0, 2.656, 6.0), 0.02);
}

#[test]
fn first_person_eases_steps_and_crouching() {
    let mut shoot = Shoot::new(
        Scene::floor().and(block([-3.0, 0.0, -30.0], [3.0, 0.3, -2.0])),
        CharacterCamera::first_person,
    );
    near_point(shoot.after(0.2), Vec3::Y * 1.656, 1e-3);
    shoot.run.stick(AHEAD);
    assert!(largest_rise(&shoot.film(1.5)) < 0.05);
    near(shoot.after(0.1).y, 1.956, 2e-3);
    shoot.run.hold(&[CROUCH]);
    assert!((0.02..0.13).contains(&largest_rise(&shoot.film(1.0))));
    near(shoot.after(0.1).y, 1.156, 2e-3);
}

#[test]
fn head_bob_and_landing_dip_are_optional() {
    for amount in [0.0, 0.1] {
        let mut shoot = Shoot::new(Scene::floor(), |target| CharacterCamera {
            head_bob: amount,
            landing_dip: 2.0 * amount,
            ..CharacterCamera::first_person(target)
        });
        let lowest = |film: Vec<Vec3>| 1.656 - film.iter().map(|camera| camera.y).fold(f32::MAX, f32::min);
        shoot.run.press(JUMP);
        near(lowest(shoot.film(1.5)), 1.4 * amount, 0.3 * amount + 1e-3);
        shoot.run.stick(AHEAD);
        near(lowest(shoot.film(1.5)), amount, 0.1 * amount + 1e-3);
    }
}
