//! The twin test: a course is played on its clean fixture and on seeded rough twins, to the same outcome.

use super::{
    Run, Scene, each_seed_and, is_soak,
    rough::{Rough, Roughness, SETS_OFF},
};

/// A twin takes the clean course's time within this part.
const SAME_TIME: f32 = 0.15;

/// The twins of each course in the soak.
const SOAK_TWINS: usize = 120;

/// What a course came to.
#[derive(Clone, Debug)]
struct Outcome {
    seconds: f32,
    /// Each state that it entered, in order.
    states: Vec<&'static str>,
}

/// A fixture, and the ways in which its twins are rough.
pub struct Course {
    scene: Scene,
    kinds: Vec<Roughness>,
    /// The seconds that the way round a corner may add or save.
    corner_time: f32,
    hard_seeds: &'static [usize],
}

impl Scene {
    /// As a course that is cut up, jointed, meshed and set moving. Its character rides platforms.
    pub fn course(self) -> Course {
        use Roughness::*;
        Course {
            scene: self.modules(&["PlatformRide"]),
            kinds: vec![Cut, Joints, Mesh, Moving],
            corner_time: 0.0,
            hard_seeds: &[],
        }
    }
}

impl Course {
    pub fn also(mut self, kinds: &[Roughness]) -> Self {
        self.kinds.extend(kinds);
        self
    }

    pub fn without(mut self, kind: Roughness) -> Self {
        self.kinds.retain(|other| *other != kind);
        self
    }

    /// With twins from the soak that are hard, and so are always played.
    pub fn hard(self, hard_seeds: &'static [usize]) -> Self {
        Self { hard_seeds, ..self }
    }

    /// With corners, which are taken at this speed.
    pub fn cornered(self, speed: f32) -> Self {
        /// Round the sharpest outer corner of a wall that leans back, the body goes this much further, in
        /// metres. It cuts the sharpest inner one by as much.
        const DETOUR: f32 = 3.5;
        Self { corner_time: DETOUR / speed, ..self.also(&[Roughness::Corner]) }
    }

    /// Plays it in one twin of each kind of roughness alone, and in some that mix them. The player
    /// asserts that it arrives.
    pub fn play(&self, player: impl Fn(&mut Run, &Rough)) {
        const RATES: [f32; 3] = [64.0, 30.0, 240.0];
        let clean = RATES
            .map(|rate| self.outcome(self.scene.clone().rate(rate), &Rough::new(&[], 0), "clean", &player));
        each_seed_and(if is_soak() { SOAK_TWINS } else { self.kinds.len() + 3 }, self.hard_seeds, |seed| {
            let rng = &mut fastrand::Rng::with_seed(seed as u64);
            let kinds: Vec<_> = match self.kinds.get(seed % (2 * self.kinds.len() + 1)) {
                Some(&alone) => vec![alone],
                None => self.kinds.iter().copied().filter(|_| rng.bool()).collect(),
            };
            let (rough, rate) = (&mut Rough::new(&kinds, rng.u64(..)), rng.usize(..RATES.len()));
            let scene = rough.build(&self.scene).rate(RATES[rate]);
            let (clean, name) = (&clean[rate], format!("{seed}-{kinds:?}").replace([' ', '[', ']'], ""));
            self.outcome(scene, rough, &name, |run, rough| {
                player(run, rough);
                let twin = outcome_of(run);
                let corner = if rough.has(Roughness::Corner) { self.corner_time } else { 0.0 };
                let slack = SAME_TIME * clean.seconds + corner;
                assert!(
                    twin.states == clean.states && (twin.seconds - clean.seconds).abs() <= slack,
                    "{twin:?}, but clean {clean:?}"
                );
            });
        });
    }

    fn outcome(&self, scene: Scene, rough: &Rough, name: &str, player: impl Fn(&mut Run, &Rough)) -> Outcome {
        let mut run = scene.start();
        run.keep_pieces_apart();
        run.label = format!("-{name}");
        run.seconds(SETS_OFF + 0.3);
        run.states = vec![(run.now().time as f32, run.now().state.unwrap())];
        player(&mut run, rough);
        outcome_of(&run)
    }
}

fn outcome_of(run: &Run) -> Outcome {
    Outcome {
        seconds: run.now().time as f32 - run.states[0].0,
        states: run.states.iter().map(|(_, state)| *state).collect(),
    }
}
