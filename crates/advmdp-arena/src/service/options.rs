//! How to make or open an arena, and where an ask is made.

use std::collections::BTreeSet;
use std::time::Duration;

use advmdp_formats::spelling;
use mdp_core::{Result, ensure, limits};
use preference::DuelTableBuilder;

use crate::engine::states::{Flow, States};

/// The one state of an arena that is given none.
const ONLY_STATE: &str = "start";

/// How long a call waits for the others, unless it is told otherwise.
pub(super) const TIMEOUT: Duration = Duration::from_secs(30);

fn owned(names: &[impl AsRef<str>]) -> Vec<String> {
    names.iter().map(|name| name.as_ref().to_owned()).collect()
}

/// `names` as files spell them, so that a log's arms and states are the arena's.
pub(super) fn spellings(names: &[String]) -> Result<Vec<String>> {
    names.iter().map(|name| spelling(name)).collect()
}

/// The most bytes in a voter's name.
const LONGEST_VOTER: usize = 256;

pub(super) fn voter_name(voter: &str) -> Result<String> {
    limits::check("bytes in a voter's name", voter.len() as f64, LONGEST_VOTER)?;
    spelling(voter).map_err(|error| error.at("the voter"))
}

/// How to make or open an [`Arena`](crate::Arena).
///
/// The arms and the seed matter only when it is made. States that it lacks are added, but other pools
/// or transitions are an error. The last three options hold for the calls of this handle.
#[derive(Clone, Debug)]
#[must_use]
pub struct ArenaOptions {
    pub(super) arms: Vec<String>,
    pub(super) seed: Option<u64>,
    states: Vec<String>,
    groups: Vec<Vec<String>>,
    pool_all: bool,
    flow: Option<Flow>,
    pub(super) same_arm: bool,
    pub(super) expiry: Duration,
    pub(super) timeout: Duration,
}

impl Default for ArenaOptions {
    fn default() -> Self {
        Self {
            arms: Vec::new(),
            seed: None,
            states: Vec::new(),
            groups: Vec::new(),
            pool_all: false,
            flow: None,
            same_arm: false,
            expiry: Duration::from_secs(7 * 24 * 60 * 60),
            timeout: TIMEOUT,
        }
    }
}

impl ArenaOptions {
    /// The defaults, which open an arena that exists.
    pub fn new() -> Self {
        Self::default()
    }

    /// The arms that a new arena starts with: at least 2.
    pub fn arms(self, arms: &[impl AsRef<str>]) -> Self {
        Self { arms: owned(arms), ..self }
    }

    /// The seed of a new arena's choices, to make them repeatable. Whoever knows it can foresee which
    /// arm is on which side, so by default it is random. Tickets don't depend on it.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Named segments, such as languages, which each have preferences of their own. With a
    /// [`flow`](Self::flow), these are the states that it can start in.
    pub fn states(self, states: &[impl AsRef<str>]) -> Self {
        Self { states: owned(states), ..self }
    }

    /// Lets these states share their votes. It can be called for several groups.
    pub fn pool(mut self, states: &[impl AsRef<str>]) -> Self {
        self.groups.push(owned(states));
        self
    }

    /// Lets all states share their votes. The log still says where each was.
    pub fn pool_all(self) -> Self {
        Self { pool_all: true, ..self }
    }

    /// A flow of `horizon` steps, in which the pair that is shown decides the next state. It starts in
    /// the first row's state, unless [`states`](Self::states) are given. `ended_loss` is what each step
    /// after an early end loses, and is required if there can be one.
    ///
    /// A file that [`read_duel_mdp`](advmdp_formats::read_duel_mdp) has read can be the `transitions`.
    /// Rows with `*` cover the arms that are added later. A row matches its arms on either side.
    pub fn flow(
        self,
        transitions: impl Into<DuelTableBuilder>,
        horizon: usize,
        ended_loss: Option<f64>,
    ) -> Self {
        let rows = transitions.into().given().to_vec();
        Self { flow: Some(Flow { rows, start: Vec::new(), horizon, ended_loss }), ..self }
    }

    /// Whether an ask may have one arm on both sides, which means showing that arm alone. It is off by
    /// default.
    pub fn same_arm(self, allowed: bool) -> Self {
        Self { same_arm: allowed, ..self }
    }

    /// How long a ticket can be voted on; 7 days by default.
    pub fn expires_after(self, expiry: Duration) -> Self {
        Self { expiry, ..self }
    }

    /// How long a call waits for other threads and processes before it fails; 30 seconds by default.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    pub(super) fn has_states(&self) -> bool {
        !self.states.is_empty() || !self.groups.is_empty() || self.pool_all || self.flow.is_some()
    }

    pub(super) fn to_states(&self) -> Result<States> {
        let mut names = spellings(&self.states)?;
        let mut flow = self.flow.clone();
        if let Some(flow) = &mut flow {
            ensure!(!flow.rows.is_empty(), "the transitions have no rows");
            if let Some(loss) = flow.ended_loss {
                ensure!(loss.is_finite(), "`ended_loss` is {loss}, but must be from 0 to 1");
            }
            for (state, arms, next, _) in &mut flow.rows {
                for name in arms.iter_mut().chain([state]).chain(next) {
                    *name = spelling(name)?;
                }
            }
            flow.start = if names.is_empty() { vec![flow.rows[0].0.clone()] } else { names };
            names =
                Vec::from_iter(flow.rows.iter().map(|row| row.0.clone()).collect::<BTreeSet<_>>());
        } else if names.is_empty() {
            names.push(ONLY_STATE.to_owned());
        }
        let groups = match self.pool_all {
            true => vec![names.clone()],
            false => self.groups.iter().map(|group| spellings(group)).collect::<Result<_>>()?,
        };
        States::new(&names, &groups, flow)
    }
}

/// Where an ask is made, and which arms it may have.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Context {
    pub(super) state: Option<String>,
    pub(super) step: Option<usize>,
    pub(super) available: Option<Vec<String>>,
}

impl Context {
    /// The arena's only state, or its flow's start, with every arm that isn't retired.
    pub fn new() -> Self {
        Self::default()
    }

    /// The state.
    pub fn state(self, state: &str) -> Self {
        Self { state: Some(state.to_owned()), ..self }
    }

    /// The step of a flow, from 0. By default, the first that the state can be at.
    pub fn step(self, step: usize) -> Self {
        Self { step: Some(step), ..self }
    }

    /// The arms that can be shown just now. Retired ones among them are still left out.
    pub fn available(self, arms: &[impl AsRef<str>]) -> Self {
        Self { available: Some(owned(arms)), ..self }
    }
}
