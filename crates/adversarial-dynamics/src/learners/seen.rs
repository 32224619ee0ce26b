//! What has been seen of each pair, for the learners that assume one fixed world.

use mdp_core::{Layout, Result, State, ensure, limits};

use super::v1;

/// What has been seen of one pair.
#[derive(Clone, Debug, Default)]
pub(super) struct Seen {
    pub(super) outcomes: u64,
    pub(super) losses: f64,
    pub(super) squares: f64,
    /// The states that followed, in order, and how often.
    pub(super) next: Vec<(State, u64)>,
}

/// Whether `count` has at most four significant bits, as eight counts in each doubling do.
#[inline]
pub(super) fn is_milestone(count: u64) -> bool {
    count >> count.trailing_zeros() < 16
}

impl Seen {
    /// Counts a transition, and returns how often it has now been seen.
    #[inline]
    pub(super) fn add_next(&mut self, state: State) -> u64 {
        let place =
            self.next.binary_search_by_key(&state, |entry| entry.0).unwrap_or_else(|place| {
                self.next.insert(place, (state, 0));
                place
            });
        self.next[place].1 += 1;
        self.next[place].1
    }

    /// The mean and the variance of the loss plus the next state's value, and the number of visits
    /// that they rest on. Where no next state has been seen, as in the last layer or when episodes
    /// are cut short, the future loses nothing. So does a step that has never been answered, so
    /// that what follows it can still be learned.
    pub(super) fn moments(&self, values: &[f64]) -> Option<(f64, f64, f64)> {
        let (mut mean, mut visits) =
            (self.losses / self.outcomes.max(1) as f64, self.outcomes as f64);
        let mut variance = self.squares / self.outcomes.max(1) as f64 - mean * mean;
        if !self.next.is_empty() {
            let next = || self.next.iter().map(|&(state, n)| (n as f64, values[state.index()]));
            let moves: f64 = next().map(|(n, _)| n).sum();
            let later = next().map(|(n, value)| n * value).sum::<f64>() / moves;
            variance +=
                next().map(|(n, value)| n * (value - later) * (value - later)).sum::<f64>() / moves;
            (mean, visits) = (mean + later, if visits > 0.0 { visits.min(moves) } else { moves });
        }
        (visits > 0.0).then_some((mean, variance.max(0.0), visits))
    }
}

pub(super) fn store(seen: &[Seen]) -> Vec<v1::Seen> {
    let stored = seen.iter().map(|&Seen { outcomes, losses, squares, ref next }| {
        let next = next.iter().map(|&(state, count)| (state.index() as u32, count)).collect();
        v1::Seen { outcomes, losses, squares, next }
    });
    stored.collect()
}

/// What [`store`] gave, after checking it.
pub(super) fn restore(layout: &Layout, stored: Vec<v1::Seen>) -> Result<Vec<Seen>> {
    ensure!(
        stored.len() == layout.pair_count(),
        Checkpoint,
        "the saved counts are for other layers"
    );
    let seen =
        Vec::from_iter(stored.into_iter().map(|v1::Seen { outcomes, losses, squares, next }| {
            let next = next.iter().map(|&(state, count)| (State::new(state as usize), count));
            Seen { outcomes, losses, squares, next: next.collect() }
        }));
    for state in layout.states() {
        let later = layout.layer_range(layout.layer_of(state) + 1);
        let possible = |seen: &Seen| {
            let sums = 0.0..=seen.outcomes as f64;
            seen.outcomes <= limits::EPISODES
                && sums.contains(&seen.losses)
                && sums.contains(&seen.squares)
                && seen.next.is_sorted_by(|a, b| a.0 < b.0)
                && seen.next.iter().all(|(next, count)| {
                    later.contains(&next.index()) && (1..=limits::EPISODES).contains(count)
                })
        };
        ensure!(
            seen[layout.pairs(state)].iter().all(possible),
            Checkpoint,
            "the saved counts of state {} can't be right",
            state.index()
        );
    }
    Ok(seen)
}
