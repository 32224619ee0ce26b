//! Skipping episodes changes how long a run takes, and not its law.
#![allow(clippy::unwrap_used)]

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use advmdp_experiment::{Catalogue, Estimate, Experiment, RunOptions};
use mdp_core::{
    Action, Behaviour, Choice, Environment, Episode, Layout, Learner, LearnerKind, Mdp, Options,
    Policy, Random, Result, Run, Score, State, Stream, Worlds,
};

/// An episode's steps: the state, the action, and whether that explored.
type Path = Vec<(State, Action, bool)>;

/// Plays as `inner` does, and from the episode `from` on counts the paths that explore.
struct Spy {
    inner: Box<dyn Learner>,
    from: u64,
    paths: Arc<Mutex<BTreeMap<Path, f64>>>,
    /// With a chance, it skips as many episodes as it should, but forgets to make the next one explore.
    forgetful: Option<f64>,
}

impl Learner for Spy {
    fn begin(&mut self, number: u64, random: &mut Random) -> Result<u64> {
        self.inner.begin(number, random)
    }

    fn choose(&mut self, episode: &Episode, state: State, random: &mut Random) -> Result<Choice> {
        self.inner.choose(episode, state, random)
    }

    fn learn(&mut self, episode: &Episode) -> Result<()> {
        let path = Path::from_iter(
            episode.steps().iter().map(|step| (step.state(), step.action(), step.note() > 0.0)),
        );
        if episode.number() >= self.from && path.iter().any(|step| step.2) {
            *self.paths.lock().unwrap().entry(path).or_default() += 1.0;
        }
        self.inner.learn(episode)
    }

    fn skip(&mut self, number: u64, most: u64, random: &mut Random) -> Option<u64> {
        match self.forgetful {
            Some(chance) => Some(random.failures(chance).min(most)),
            None => self.inner.skip(number, most, random),
        }
    }

    fn behaviour(&self) -> Behaviour<'_> {
        self.inner.behaviour()
    }
}

const RATE: f64 = 0.1;

fn spied(
    kind: &LearnerKind,
    options: Options,
    from: u64,
    is_forgetful: bool,
) -> (LearnerKind, Arc<Mutex<BTreeMap<Path, f64>>>) {
    let (kind, paths) = (kind.clone(), Arc::<Mutex<_>>::default());
    let (kept, forgetful) =
        (paths.clone(), is_forgetful.then_some(1.0 - (1.0 - RATE) * (1.0 - RATE)));
    let options = options.with("exploration_rate", RATE);
    let spy = move |setting: &_, _: &_| {
        Ok(Spy { inner: kind.learner(setting, &options)?, from, paths: paths.clone(), forgetful })
    };
    (LearnerKind::new("spy", spy).with_transitions(|_| true), kept)
}

fn small_worlds() -> Worlds {
    let random = &mut Random::new(1, Stream::Instance);
    preference::random_preference(
        &Mdp::random(&Layout::grid(2, 2, 4).unwrap(), 2, random).unwrap(),
        1,
        1,
        random,
    )
    .unwrap()
}

/// Every path of `policy`, whose steps explore with the chance `RATE`, with its chance.
fn enumerate(mdp: &Mdp, policy: &Policy, state: State) -> Vec<(Path, f64)> {
    let mut paths = Vec::new();
    for (action, &chance) in (0..).map(Action::new).zip(policy.at(state)) {
        let mut rests = Vec::from_iter(mdp.successors(state, action).flat_map(|(next, p)| {
            enumerate(mdp, policy, next).into_iter().map(move |(path, q)| (path, p * q))
        }));
        rests.extend(rests.is_empty().then(|| (Path::new(), 1.0)));
        for (explores, own) in [(true, RATE / 4.0), (false, chance - RATE / 4.0)] {
            paths.extend(rests.iter().map(|(rest, later)| {
                ([&[(state, action, explores)], &rest[..]].concat(), own * later)
            }));
        }
    }
    paths
}

#[test]
fn the_episodes_that_teach_come_as_often_as_enumeration_says() {
    const BATCH: u64 = 1_000_000;
    for kind in [preference::soft_backup(), preference::policy_optimization()] {
        // The second batch has one plan, which is neither uniform nor sure.
        let misfit = |is_forgetful| {
            let (spy, paths) = spied(
                &kind,
                Options::new().with("batch", BATCH).with("learning_rate", 4e-6),
                BATCH,
                is_forgetful,
            );
            let (worlds, options) = (small_worlds(), Options::new());
            let mut run = Run::new(Box::new(worlds.clone()), &spy, &options, 2 * BATCH, 0).unwrap();
            run.complete().unwrap();
            let Behaviour::Markov(policy) = run.agent().behaviour() else { panic!() };
            let mut expected = enumerate(worlds.worlds()[0].mdp(), policy, State::new(0));
            expected.retain(|(path, _)| path.iter().any(|step| step.2));
            let (seen, uneven) =
                (paths.lock().unwrap(), policy.probabilities().iter().any(|&p| p > 0.3));
            assert!(run.is_fast_forwarded() && expected.len() == 96 && (uneven || is_forgetful));
            let square = |(path, chance): &(Path, f64)| {
                let (mean, count) = (chance * BATCH as f64, seen.get(path).copied().unwrap_or(0.0));
                (count - mean) * (count - mean) / mean
            };
            expected.iter().map(square).sum::<f64>()
        };
        // With 96 degrees of freedom, χ² passes 150 once in 2,000 times.
        assert!(misfit(false) < 150.0 && misfit(true) > 1000.0, "{kind:?}: {}", misfit(false));
    }
}

/// How many standard errors apart the mean regrets with and without skipping are.
fn disagreement(
    environment: &dyn Fn() -> Box<dyn Environment>,
    kind: &LearnerKind,
    options: &Options,
) -> f64 {
    let [plain, fast] = [false, true].map(|is_fast| {
        let regret = |seed| {
            let run = Run::new(environment(), kind, options, 5000, seed).unwrap();
            let mut run = if is_fast { run } else { run.without_fast_forward() };
            assert_eq!(run.is_fast_forwarded(), is_fast, "{kind:?}");
            run.complete().unwrap()
        };
        Estimate::of(&Vec::from_iter((0..300).map(regret)))
    });
    let error = |estimate: Estimate| (estimate.high.unwrap() - estimate.mean) / 1.97;
    (plain.mean - fast.mean).abs() / (libm::hypot(error(plain), error(fast)) + 1e-9)
}

const ENDING: &str = "kind = 'files'\nhorizon = 3\nended_loss = 0.4
    [[environment.world]]
    mdp.text = '''state,left,right,next_state,probability\na,*,*,a,0.6\na,*,*,gone,0.4\na,x,*,a,1'''
    preferences.text = '''left,right,probability\nx,y,0.3'''";

fn experiment(environment: &str, learners: &str, episodes: u64) -> Experiment {
    let toml = format!(
        "episodes = {episodes}\nseeds = 2\nlearner = [{learners}]\n[environment]\n{environment}"
    );
    Experiment::from_toml(&toml, "", &Catalogue::new()).unwrap()
}

#[test]
fn mean_regret_is_the_same_unless_the_conditioning_is_wrong() {
    let (small, none) = (|| Box::new(small_worlds()) as Box<dyn Environment>, Options::new());
    for kind in [
        preference::soft_backup(),
        preference::global(),
        preference::policy_optimization(),
        preference::explore_then_commit(),
        mdp_core::uniform(),
    ] {
        assert!(disagreement(&small, &kind, &none) < 3.5, "{kind:?}");
    }
    assert!(
        disagreement(&small, &preference::soft_backup(), &Options::new().with("restart", 700))
            < 3.5
    );
    let hard = experiment(HARD, "{ kind = 'uniform' }", 5000);
    let guarded = Options::new().with("grace", 0);
    assert!(
        disagreement(&|| hard.environment(0).unwrap().0, &preference::tracker(), &guarded) < 3.5
    );
    let ending = experiment(ENDING, "{ kind = 'uniform' }", 5000);
    for kind in [preference::soft_backup(), preference::global()] {
        assert!(disagreement(&|| ending.environment(0).unwrap().0, &kind, &none) < 3.5, "{kind:?}");
    }
    assert!(
        disagreement(
            &small,
            &spied(&preference::soft_backup(), none.clone(), u64::MAX, true).0,
            &none
        ) > 10.0
    );
}

const HARD: &str = "kind = 'hard-preference'\nhorizon = 3\nwidth = 2\narms = 4\ngap = 0.05";
const PHASES: &str = "kind = 'random-preference'\nhorizon = 3\nwidth = 2\narms = 3\nphases = 3";

#[test]
fn interruptions_change_no_bit() {
    let random = &mut Random::new(0, Stream::Instance);
    for (environment, kind) in [
        (PHASES, preference::soft_backup()),
        (PHASES, preference::global()),
        (PHASES, preference::policy_optimization()),
        (PHASES, preference::explore_then_commit()),
        (HARD, preference::tracker()),
    ] {
        let experiment = experiment(environment, "{ kind = 'uniform' }", 200_000);
        let new = || {
            let (environment, episodes) = experiment.environment(0).unwrap();
            Run::new(environment, &kind, &Options::new(), episodes, 0).unwrap()
        };
        let mut straight = new();
        straight.complete().unwrap();
        let mut run = new();
        while !run.is_complete() {
            run.advance(random.below(3000) as u64).unwrap();
            run = new().restore(&run.save().unwrap().unwrap()).unwrap();
        }
        assert_eq!(
            (run.curve(Score::Regret).unwrap(), run.curve(Score::DynamicRegret)),
            (straight.curve(Score::Regret).unwrap(), straight.curve(Score::DynamicRegret)),
            "{kind:?}"
        );
    }
}

#[test]
fn the_results_say_who_skipped() {
    let learners =
        "{ kind = 'soft-backup' }, { kind = 'tracker' }, { kind = 'policy-optimization' }";
    let adaptive = "kind = 'adaptive-preference'\nhorizon = 2\nwidth = 2\narms = 3\nperiod = 70";
    for (environment, skipped) in
        [(PHASES, [true; 3]), (ENDING, [true, true, false]), (adaptive, [false; 3])]
    {
        let experiment = experiment(environment, learners, 2000);
        let results = experiment.run(&RunOptions::new()).unwrap();
        assert!(
            results.summaries().unwrap().iter().map(|summary| summary.fast_forward).eq(skipped)
        );
        assert!(experiment.to_toml().unwrap().contains("fast_forward = true"));
    }
}

#[test]
fn the_key_turns_it_off() {
    let toml = format!(
        "episodes = 2000\nfast_forward = false\nlearner = [{{ kind = 'soft-backup' }}]\n[environment]\n{PHASES}"
    );
    let experiment = Experiment::from_toml(&toml, "", &Catalogue::new()).unwrap();
    let results = experiment.run(&RunOptions::new()).unwrap();
    assert!(!results.summaries().unwrap()[0].fast_forward);
    assert!(experiment.to_toml().unwrap().contains("fast_forward = false"));
}
