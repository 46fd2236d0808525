//! The playground's crooked course, from end to end.

use crate::harness::*;

/// The middle of the course.
const LINE: f32 = -23.0;

fn stands_over(height: f32) -> impl Fn(&Frame) -> bool {
    move |frame| frame.state == Some("GroundMove") && frame.position.y > height
}

/// Steers for a place, as a player would, until something is so.
#[track_caller]
fn steer(run: &mut Run, x: f32, is_there: impl Fn(&Frame) -> bool) {
    for _ in 0..(6.0 / run.dt()) as u32 {
        let way = vec3(x, 0.0, LINE) - run.feet() - 0.35 * run.now().velocity;
        if is_there(&run.stick(way.with_y(0.0).clamp_length_max(1.0)).tick()) {
            return;
        }
    }
    panic!("it has come to {}", run.feet());
}

#[test]
fn both_platformers_cross_the_ruin() {
    for preset in ["retro_platformer", "modern_platformer"] {
        for rate in [30.0, 64.0, 240.0] {
            let scene = Scene::level("playground").preset(preset).rate(rate);
            let run = &mut scene.at(-14.0, 0.0, LINE).facing(Vec3::X).start();
            assert!(run.stick(Vec3::X).seconds(3.0).always_grounded());
            run.press(JUMP).until(1.0, |frame| frame.view.hold.is_some());
            run.hold(&[]).until(2.0, stands_over(4.5));
            assert!(run.until(4.0, stands_over(9.0)).ever_in("Ladder"));

            for (edge, landing) in [(11.2, 16.0), (17.0, 21.5), (22.5, 27.0)] {
                steer(run, edge + 3.0, |frame| frame.position.x > edge);
                steer(run.press(JUMP), landing, stands_over(9.0));
                run.hold(&[]).stick(STILL).seconds(0.4);
            }
            run.stick(Vec3::X).seconds(1.0);
            assert!(run.tap(JUMP).until(4.0, stands_over(14.0)).ever_in("ClimbWall"));
            run.until(3.0, is_in("Swim"));
            run.until(4.0, stands_over(2.3));
        }
    }
}
