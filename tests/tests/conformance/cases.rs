//! Small, awkward environments, and every learner that fits each.

use advmdp_experiment::{Catalogue, Experiment};
use mdp_core::{Agent, Environment, LearnerKind, Options, Run};

pub(crate) const EPISODES: u64 = 3000;

const ENVIRONMENTS: [(&str, &str); 9] = [
    ("phases", "kind = 'random-preference'\nhorizon = 3\nwidth = 3\narms = 3\nsuccessors = 1\nphases = 2"),
    ("bandit", "kind = 'random-preference'\nhorizon = 1\nwidth = 1\narms = 4"),
    ("adaptive", "kind = 'adaptive-preference'\nhorizon = 2\nwidth = 2\narms = 3\nperiod = 70"),
    (
        "duels-that-end",
        "kind = 'files'\nhorizon = 3\nended_loss = 0.7\nstart = { a = 0.75, b = 0.25 }\nschedule = 'random'
        [[environment.world]]
        mdp.text = '''state,left,right,next_state,probability\na,*,*,b,0.6\na,*,*,gone,0.4\na,x,*,a,1\nb,*,*,a,0.5\nb,*,*,b,0.5'''
        preferences.text = '''state,left,right,probability\na,x,y,0.2\nb,x,y,0.9'''
        [[environment.world]]
        mdp.text = '''state,left,right,next_state,probability\na,*,*,b,1\nb,*,*,gone,0.3\nb,*,*,a,0.7'''
        preferences.text = '''left,right,probability\nx,y,0.6'''",
    ),
    ("losses", "kind = 'random-loss'\nhorizon = 3\nwidth = 3\nactions = 3\nsuccessors = 2\nphases = 3"),
    ("one-step", "kind = 'random-loss'\nhorizon = 1\nwidth = 1\nactions = 3"),
    (
        "rewards-that-end",
        "kind = 'files'\nhorizon = 3\nstart = { a = 0.5, b = 0.5 }\nschedule = 'cycle'
        [[environment.world]]
        weight = 3
        mdp.text = '''state,action,next_state,probability,reward\na,x,a,1,-1\na,y,b,0.5,2\na,y,gone,0.5,9\na,z,b,1,0\nb,x,a,1,3'''
        [[environment.world]]
        mdp.text = '''state,action,next_state,probability,reward\na,x,b,1,4\na,y,gone,1,-2\na,z,a,1,0\nb,x,b,1,1'''",
    ),
    ("hard-dynamics", "kind = 'hard-dynamics'\nhorizon = 2\nwidth = 2\nactions = 2\ngap = 0.25"),
    ("history", "kind = 'history-example'"),
];

/// The options that change what a learner does. Each is tried on every kind that has the key.
const VARIANTS: [(&str, &str); 6] = [
    ("tuning", "theory"),
    ("transitions", "unknown"),
    ("estimator", "as-published"),
    ("update", "shortcut"),
    ("regularizer", "tsallis"),
    ("without", "planner"),
];

/// The kinds that play only episodes of one step.
const ONE_STEP: [&str; 5] = ["dueling-exp3", "thompson", "double-thompson", "rucb", "rex3"];

/// The kinds that are also tried with restarts: one that keeps plans, and one that keeps histories.
const RESTARTED: [&str; 2] = ["soft-backup", "ad-ftrl"];

pub(crate) struct Case {
    pub(crate) kind: LearnerKind,
    pub(crate) options: Options,
    /// The kind, and its variant if it has one.
    pub(crate) learner: String,
    pub(crate) environment: &'static str,
    experiment: std::rc::Rc<Experiment>,
}

impl std::fmt::Display for Case {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} in {}", self.learner, self.environment)
    }
}

impl Case {
    pub(crate) fn instance(&self) -> Box<dyn Environment> {
        self.experiment.environment(1).unwrap().0
    }

    pub(crate) fn run(&self, seed: u64) -> Run {
        Run::new(self.instance(), &self.kind, &self.options, EPISODES, seed).unwrap()
    }

    /// A live agent, which is told T only if its tuning needs it.
    pub(crate) fn agent(&self, seed: u64) -> Agent {
        let setting = self.instance().setting().clone();
        let setting = if self.options.text("tuning").is_some() {
            setting.with_episodes(EPISODES).unwrap()
        } else {
            setting
        };
        Agent::new(&self.kind, &setting, &self.options, seed).unwrap()
    }
}

pub(crate) fn cases() -> Vec<Case> {
    let (catalogue, mut cases) = (Catalogue::new(), Vec::new());
    for (environment, keys) in ENVIRONMENTS {
        let toml = format!(
            "episodes = {EPISODES}\nlearner = [{{ kind = 'uniform' }}]\n[environment]\n{keys}"
        );
        let experiment = std::rc::Rc::new(Experiment::from_toml(&toml, "", &catalogue).unwrap());
        let setting = experiment.environment(1).unwrap().0.setting().clone();
        for kind in catalogue.learners() {
            let only_one_step = ONE_STEP.contains(&kind.name()) && setting.layout().horizon() > 1;
            if only_one_step
                || kind.feedback().is_some_and(|feedback| feedback != setting.feedback())
            {
                continue;
            }
            let variants = VARIANTS
                .iter()
                .filter(|(name, _)| kind.keys().iter().any(|key| key.name() == *name));
            let variants = variants.map(|&(name, value)| {
                (format!("{}.{value}", kind.name()), Options::new().with(name, value))
            });
            let restarted =
                (format!("{}.restart", kind.name()), Options::new().with("restart", 130));
            let variants = variants.chain(RESTARTED.contains(&kind.name()).then_some(restarted));
            for (learner, options) in
                std::iter::once((kind.name().to_owned(), Options::new())).chain(variants)
            {
                cases.push(Case {
                    kind: kind.clone(),
                    options,
                    learner,
                    environment,
                    experiment: experiment.clone(),
                });
            }
        }
    }
    assert!(
        catalogue
            .learners()
            .iter()
            .all(|kind| cases.iter().any(|case| case.kind.name() == kind.name()))
    );
    cases
}

/// One case for each learner and variant, in an environment with early endings where it fits one.
pub(crate) fn one_case_each() -> Vec<Case> {
    let mut cases = cases();
    cases.sort_by_key(|case| (case.learner.clone(), !case.environment.ends_with("that-end")));
    cases.dedup_by_key(|case| case.learner.clone());
    cases
}
