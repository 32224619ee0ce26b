//! A policy that plays few of each state's pairs, ready to be drawn from.

use mdp_core::support::{RawPolicy, check_distribution};
use mdp_core::{Action, Choice, Layout, Policy, Random, Result, State, ensure};

/// A state's likeliest action with its probability, and where its others lie.
#[derive(Clone, Copy, Debug, Default)]
struct Head {
    action: u32,
    probability: f64,
    others: [u32; 2],
}

#[derive(Clone, Debug)]
pub(super) struct SparsePolicy {
    policy: Policy,
    heads: Vec<Head>,
    /// Each action that can be played, with the sum of the probabilities up to and including its own.
    others: Vec<(u32, f64)>,
}

impl SparsePolicy {
    pub(super) fn uniform(layout: &Layout) -> Self {
        let mut sparse =
            Self { policy: Policy::uniform(layout), heads: Vec::new(), others: Vec::new() };
        sparse.edit(|_| {});
        sparse
    }

    #[inline(always)]
    pub(super) fn policy(&self) -> &Policy {
        &self.policy
    }

    /// Lets `change` write the probabilities of all pairs.
    pub(super) fn edit(&mut self, change: impl FnOnce(&mut [f64])) {
        change(self.policy.edit());
        self.heads.clear();
        self.others.clear();
        for state in self.policy.layout().states() {
            let (row, likeliest) = (self.policy.at(state), self.policy.likeliest(state).index());
            let (first, mut sum) = (self.others.len() as u32, row[likeliest]);
            for (action, &chance) in row.iter().enumerate() {
                if chance > 0.0 && action != likeliest {
                    sum += chance;
                    self.others.push((action as u32, sum));
                }
            }
            let others = [first, self.others.len() as u32];
            self.heads.push(Head { action: likeliest as u32, probability: row[likeliest], others });
        }
    }

    #[inline(always)]
    pub(super) fn choose(&self, state: State, random: &mut Random) -> Choice {
        let (head, draw) = (&self.heads[state.index()], random.uniform());
        if draw >= head.probability {
            let others = &self.others[head.others[0] as usize..head.others[1] as usize];
            // Rounding can leave the last sum just below the draw.
            if let Some(&(action, _)) = others.get(others.partition_point(|other| other.1 <= draw))
            {
                return Choice::new(
                    Action::new(action as usize),
                    self.policy.at(state)[action as usize],
                );
            }
        }
        Choice::new(Action::new(head.action as usize), head.probability)
    }

    /// The pairs that can be played, with their probabilities.
    pub(super) fn store(&self) -> Vec<(u32, f64)> {
        (0..).zip(self.policy.probabilities().iter().copied()).filter(|pair| pair.1 > 0.0).collect()
    }

    /// Takes up what `store` gave, after checking it.
    pub(super) fn restore(&mut self, stored: &[(u32, f64)]) -> Result<()> {
        let layout = self.policy.layout();
        let mut all = vec![0.0; layout.pair_count()];
        for &(pair, probability) in stored {
            ensure!(
                (pair as usize) < all.len(),
                Checkpoint,
                "the saved policy is for other layers"
            );
            all[pair as usize] = probability;
        }
        layout
            .states()
            .try_for_each(|state| check_distribution(&all[layout.pairs(state)]).map(drop))?;
        self.edit(|policy| policy.copy_from_slice(&all));
        Ok(())
    }
}
