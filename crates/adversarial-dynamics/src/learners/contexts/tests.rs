//! How the follow-up of surprises fits in with planning.

use mdp_core::{
    Agent, Episode, Feedback, Layout, Options, Random, Setting, State, Stream, uniform,
};

use super::options::ContextTrackerOptions;
use super::state::Tracker;

/// A tracker, and a source of uniformly played episodes in which states follow by chance.
struct Trial {
    tracker: Tracker,
    player: Agent,
    random: Random,
}

impl Trial {
    fn new(layout: &Layout) -> Self {
        let setting = Setting::of_layout(layout, Feedback::Losses).unwrap();
        let mut tracker = Tracker::new(&setting, ContextTrackerOptions::default()).unwrap();
        // A first plan sets the alarms' threshold.
        tracker.replan(2000);
        Self {
            tracker,
            player: Agent::new(&uniform(), &setting, &Options::new(), 0).unwrap(),
            random: Random::new(0, Stream::Environment),
        }
    }

    /// An episode in which each action has a loss of 1 with its chance in `losses`.
    fn play(&mut self, losses: &[f64]) -> Episode {
        let layout = self.player.setting().layout().clone();
        let mut episode = self.player.begin().unwrap();
        for layer in 0..layout.horizon() {
            let states = layout.layer_range(layer);
            let state = State::new(states.start + self.random.below(states.len()));
            let action = self.player.act(&mut episode, state).unwrap();
            let loss = f64::from(self.random.chance(losses[action.index()]));
            episode.record(layer, Some(loss)).unwrap();
        }
        self.player.finish(&episode).unwrap();
        episode
    }
}

#[test]
fn an_action_that_some_context_plays_is_not_watched() {
    for losses in [[0.1, 0.9], [0.9, 0.1]] {
        let layout = Layout::grid(3, 2, 2).unwrap();
        let mut trial = Trial::new(&layout);
        for _ in 0..2000 {
            let episode = trial.play(&losses);
            trial.tracker.take(&episode);
        }
        // Only the last layer needs memory, so two contexts end in each trusted cell of the middle one.
        trial.tracker.trusts = vec![0, 0, 1];
        trial.tracker.acting = 1;
        trial.tracker.replan(2000);
        for state in layout.layer(1) {
            let cells = &trial.tracker.levels[0].cells[layout.pairs(state)];
            let watched = Vec::from_iter(cells.iter().map(|cell| cell.follow_up.is_watched()));
            assert_eq!(watched, losses.map(|loss| loss > 0.5));
        }
    }
}

#[test]
fn a_surprise_waits_for_the_next_plan() {
    let mut trial = Trial::new(&Layout::grid(1, 1, 2).unwrap());
    for _ in 0..2000 {
        let episode = trial.play(&[0.5, 0.9]);
        trial.tracker.take(&episode);
    }
    trial.tracker.replan(2000);
    let cadence = trial.tracker.clock.cadence;
    let is_surprised = |_: &u32| {
        let episode = trial.play(&[0.5, 0.0]);
        trial.tracker.take(&episode);
        trial.tracker.levels[0].cells[1].follow_up.is_worth_playing()
    };
    assert!((0..20).find(is_surprised).is_some());
    assert!(trial.tracker.clock.is_stale);
    assert_eq!(trial.tracker.clock.cadence, cadence);
}
