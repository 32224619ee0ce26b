//! `mdp-core`: the learner protocol, the runner, and the traits that users implement.

use std::fmt::Debug;
use std::time::Duration;

use mdp_core::{
    Action, Agent, Behaviour, Choice, Comparator, Detours, Draw, Environment, Episode, Feedback,
    HistoryPolicy, Key, Law, Layout, Learner, LearnerKind, Mdp, Options, Policy, Process, Random,
    Result, Run, Setting, Simulator, Stage, State, Step, World, Worlds,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::implements;

fn traits() {
    implements!((Debug + Send): Agent, Run, Simulator);
    implements!((Clone + Debug + Send + Sync): Law, LearnerKind, Setting, Stage);
    implements!((Copy + Debug + PartialEq): Choice, Comparator, Feedback, Step);
    implements!((Clone + Debug + PartialEq + Send + Serialize + DeserializeOwned): Episode, Feedback, Step);
    implements!((Copy + Debug): Behaviour<'static>);
    implements!((Environment): Worlds);
}

/// Implements only what a trait requires, so that a new required method is caught.
struct Least;

impl Learner for Least {
    fn choose(&mut self, _: &Episode, _: State, _: &mut Random) -> Result<Choice> {
        unreachable!()
    }
    fn learn(&mut self, _: &Episode) -> Result<()> {
        unreachable!()
    }
}

impl Environment for Least {
    fn setting(&self) -> &Setting {
        unreachable!()
    }
    fn stage(&mut self, _: u64) -> Result<Stage> {
        unreachable!()
    }
}

impl Process for Least {
    fn start(&self, _: &mut [u64; 4], _: &mut Random) -> State {
        unreachable!()
    }
    fn step(&self, _: &mut [u64; 4], _: usize, _: State, _: Action, _: &mut Random) -> Draw {
        unreachable!()
    }
}

fn provided_methods<L: Learner, E: Environment, P: Process>() {
    let _: fn(&mut L, u64, &mut Random) -> Result<u64> = L::begin;
    let _: fn(&L) -> Behaviour<'_> = L::behaviour;
    let _: fn(&L, State) -> Option<Action> = L::best_action;
    let _: fn(&L, State) -> Option<Vec<f64>> = L::borda_scores;
    let _: fn(&L) -> Options = L::parameters;
    let _: fn(&L) -> Vec<String> = L::warnings;
    let _: fn(&L) -> Result<Option<Vec<u8>>> = L::save;
    let _: fn(&mut L, &[u8]) -> Result<()> = L::restore;

    let _: fn(&E) -> bool = E::is_adaptive;
    let _: fn(&mut E, &Episode) = E::observe;
    let _: fn(&E, u64) -> Result<Option<f64>> = E::best_loss;
    let _: fn(&E) -> Comparator = E::comparator;
    let _: fn(&E) -> f64 = E::loss_unit;
    let _: fn(&E) -> Result<Option<Vec<u8>>> = E::save;
    let _: fn(&mut E, &[u8]) -> Result<()> = E::restore;

    let _: fn(&P, &Policy) -> Option<f64> = P::value;
    let _: fn(&P, &[(State, Action)], State, &mut [f64]) -> bool = P::uniform_values;
}

fn behaviours(
    policy: &Policy,
    mixture: &[(f64, Policy)],
    detours: &Detours,
    history: &HistoryPolicy,
) {
    let _ = [
        Behaviour::Markov(policy),
        Behaviour::Mixture(mixture),
        Behaviour::Detours { policy, detours, rate: 0.5 },
        Behaviour::History(history),
        Behaviour::Hidden,
    ];
}

fn laws(world: World) {
    let _ = [Comparator::Markov, Comparator::HistoryDependent];
    let _: fn(World) -> Law = Law::from;
    let _: fn(Vec<(f64, World)>) -> Result<Law> = Law::mixture;
    let _: [Stage; 2] = [Stage::new(world, 1_u64), Stage::new(Law::process(0_u64, Least), 1)];
}

fn settings() {
    let _ = [Feedback::Losses, Feedback::Duels];
    let _: fn(&Layout, Feedback) -> Result<Setting> = Setting::unknown_transitions;
    let _: fn(&Mdp, Feedback) -> Result<Setting> = Setting::known_transitions;
    let _: fn(&World) -> Result<Setting> = Setting::of;
    let _: fn(Setting, f64) -> Result<Setting> = Setting::with_ended_loss;
    let _: fn(Setting, u64) -> Result<Setting> = Setting::with_episodes;
    let _: fn(&Setting) -> &Layout = Setting::layout;
    let _: fn(&Setting) -> Feedback = Setting::feedback;
    let _: fn(&Setting) -> Option<&Mdp> = Setting::transitions;
    let _: fn(&Setting) -> f64 = Setting::ended_loss;
    let _: fn(&Setting) -> Option<u64> = Setting::episodes;
    let _: fn(&Setting) -> Option<usize> = Setting::arms;
    let _: fn(&Setting) -> Vec<String> = Setting::arm_names;
}

fn kinds() {
    let _: [LearnerKind; 2] =
        [mdp_core::uniform(), LearnerKind::new("least", |_: &Setting, _: &Options| Ok(Least))];
    let _: fn(LearnerKind, &str) -> LearnerKind = LearnerKind::with_summary;
    let _: fn(LearnerKind, Key) -> LearnerKind = LearnerKind::with_key;
    let _: fn(LearnerKind, Feedback) -> LearnerKind = LearnerKind::with_feedback;
    let _: fn(LearnerKind, fn(&Options) -> bool) -> LearnerKind = LearnerKind::with_transitions;
    let _: fn(LearnerKind) -> LearnerKind = LearnerKind::with_overlap;
    let _: fn(LearnerKind, f64) -> LearnerKind = LearnerKind::with_exponent;
    let _: [fn(&LearnerKind) -> &str; 2] = [LearnerKind::name, LearnerKind::summary];
    let _: fn(&LearnerKind) -> &[Key] = LearnerKind::keys;
    let _: fn(&LearnerKind) -> Option<Feedback> = LearnerKind::feedback;
    let _: fn(&LearnerKind, &Options) -> bool = LearnerKind::needs_transitions;
    let _: fn(&LearnerKind) -> bool = LearnerKind::allows_overlap;
    let _: fn(&LearnerKind) -> Option<f64> = LearnerKind::exponent;
}

fn episodes(choice: Choice) {
    let _: fn(Action, f64) -> Choice = Choice::new;
    let _: fn(&[f64], &mut Random) -> Choice = Choice::draw;
    let _: fn(Choice, f64) -> Choice = Choice::with_note;
    let _: (Action, f64, f64) = (choice.action, choice.probability, choice.note);
    let _: fn(&Step) -> State = Step::state;
    let _: fn(&Step) -> Action = Step::action;
    let _: [fn(&Step) -> f64; 2] = [Step::probability, Step::note];
    let _: fn(&Step) -> Option<f64> = Step::outcome;
    let _: [fn(&Episode) -> u64; 2] = [Episode::number, Episode::note];
    let _: fn(&Episode) -> &[Step] = Episode::steps;
    let _: fn(&mut Episode, usize, Option<f64>) -> Result<()> = Episode::record;
}

fn agents() {
    let _: fn(&LearnerKind, &Setting, &Options, u64) -> Result<Agent> = Agent::new;
    let _: fn(&mut Agent) -> Result<Episode> = Agent::begin;
    let _: fn(&mut Agent, &mut Episode, State) -> Result<Action> = Agent::act;
    let _: fn(&mut Agent, &mut Episode) -> Result<()> = Agent::end;
    let _: fn(&mut Agent, &Episode) -> Result<()> = Agent::finish;
    let _: fn(&mut Agent, u64) -> Result<usize> = Agent::abandon_before;
    let _: fn(&Agent) -> &LearnerKind = Agent::kind;
    let _: fn(&Agent) -> &Setting = Agent::setting;
    let _: fn(&Agent) -> u64 = Agent::begun;
    let _: fn(&Agent) -> usize = Agent::open;
    let _: fn(&Agent) -> Behaviour<'_> = Agent::behaviour;
    let _: fn(&Agent, State) -> Option<Action> = Agent::best_action;
    let _: fn(&Agent, State) -> Option<Vec<f64>> = Agent::borda_scores;
    let _: fn(&Agent) -> Options = Agent::parameters;
    let _: fn(&Agent) -> Vec<String> = Agent::warnings;
    let _: fn(&Agent, &[Episode]) -> Result<Vec<u8>> = Agent::to_bytes;
    let _: fn(&[u8], &[LearnerKind]) -> Result<(Agent, Vec<Episode>)> = Agent::from_bytes;
}

fn runs() {
    let _: fn(Box<dyn Environment>, &LearnerKind, &Options, u64, u64) -> Result<Run> = Run::new;
    let _: fn(&mut Run, u64) -> Result<()> = Run::advance;
    let _: fn(&mut Run) -> Result<f64> = Run::complete;
    let _: fn(&Run) -> u64 = Run::played;
    let _: fn(&Run) -> Duration = Run::elapsed;
    let _: [fn(&Run) -> bool; 2] = [Run::is_complete, Run::is_exact];
    let _: fn(&Run) -> &[(u64, f64)] = Run::curve;
    let _: fn(&Run) -> Comparator = Run::comparator;
    let _: fn(&Run) -> &Agent = Run::agent;
    let _: fn(&Run) -> Result<Option<Vec<u8>>> = Run::save;
    let _: fn(Run, &[u8]) -> Result<Run> = Run::restore;

    let _: fn(Box<dyn Environment>, u64) -> Simulator = Simulator::new;
    let _: fn(&Simulator) -> &Setting = Simulator::setting;
    let _: fn(&mut Simulator) -> Result<State> = Simulator::reset;
    let _: fn(&mut Simulator, Action) -> Result<Draw> = Simulator::step;
}
