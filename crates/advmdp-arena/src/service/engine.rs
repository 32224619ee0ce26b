//! An arena's choices and answers with no file, for simulations.

use advmdp_formats::spelling;
use mdp_core::math::check_unit;
use mdp_core::{Random, Result, Stream};

use super::arena::new_arena;
use super::options::{ArenaOptions, Context, spellings};
use crate::engine::choice::Request;
use crate::engine::event::{Ballot, Change, Event, Meeting, Moment, What};
use crate::engine::knowledge::Knowledge;
use crate::engine::ranking::Ranking;

/// What an [`Arena`](crate::Arena) runs on, with no file, tickets or clock. It is for trying an arena on
/// simulated voters, which is many times faster this way.
///
/// ```
/// use advmdp_arena::{ArenaOptions, Context, Engine};
///
/// let mut engine = Engine::new(&ArenaOptions::new().arms(&["good", "fair", "poor"]).seed(0))?;
/// for _ in 0..20 {
///     for shown in engine.ask(&Context::new(), 10)? {
///         let [left, right] = shown.arms;
///         engine.vote(shown, f64::from(left < right), None)?;
///     }
/// }
/// assert_eq!(engine.ranking(None)?.arms[0].name, "good");
/// # Ok::<(), advmdp_arena::mdp_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Engine {
    known: Knowledge,
    random: Random,
    same_arm: bool,
    /// The id of the last event.
    last: i64,
}

/// Two arms that an [`Engine`] has asked for.
#[derive(Debug)]
pub struct Shown {
    /// The left arm and the right one, numbered from 0 in the order in which the arms joined.
    pub arms: [usize; 2],
    /// The chance that these two were chosen, on these sides.
    pub probability: f64,
    meeting: Meeting,
    at: Moment,
}

impl Engine {
    /// The engine of a new arena with these options.
    pub fn new(options: &ArenaOptions) -> Result<Self> {
        let new = new_arena(options)?;
        let mut engine = Self {
            known: Knowledge::new(new.definition.states),
            random: Random::new(new.definition.seed, Stream::Learner),
            same_arm: options.same_arm,
            last: 0,
        };
        for arm in new.arms {
            engine.apply(What::Add(arm))?;
        }
        Ok(engine)
    }

    fn apply(&mut self, what: What) -> Result<Moment> {
        self.last += 1;
        let at = Moment { id: self.last, time: self.last };
        self.known.apply(&Event { at, what }).map(|()| at)
    }

    /// Makes `count` asks from one plan. Planning takes most of an ask's time.
    pub fn ask(&mut self, context: &Context, count: usize) -> Result<Vec<Shown>> {
        let state = context.state.as_deref().map(spelling).transpose()?;
        let state = self.known.state(state.as_deref())?;
        let available = context.available.as_deref().map(spellings).transpose()?;
        let plan = self.known.plan(&Request {
            state: &state,
            step: context.step,
            available: available.as_deref(),
            same_arm: self.same_arm,
        })?;
        let ask = |_| {
            let (arms, probability) = plan.draw(&mut self.random);
            let names = arms.map(|arm| self.known.overview.arms[arm].clone());
            let meeting = Meeting { state: state.clone(), arms: names };
            let at = self.apply(What::Ask(meeting.clone()))?;
            Ok(Shown { arms, probability, meeting, at })
        };
        (0..count).map(ask).collect()
    }

    /// Counts a vote whose `outcome` is 1 if the left arm won, 0 if the right one did, and ½ for a tie.
    pub fn vote(&mut self, shown: Shown, outcome: f64, voter: Option<&str>) -> Result<()> {
        check_unit("outcome", outcome)?;
        let ballot = Ballot { meeting: shown.meeting, outcome, voter: voter.map(str::to_owned) };
        self.apply(What::Vote(ballot, shown.at)).map(drop)
    }

    /// As [`Arena::ranking`](crate::Arena::ranking).
    pub fn ranking(&mut self, state: Option<&str>) -> Result<Ranking> {
        self.known.ranking(state.map(spelling).transpose()?.as_deref())
    }

    /// As [`Arena::changes`](crate::Arena::changes). Each ask and vote takes a millisecond, from 1970.
    pub fn changes(&self) -> Vec<Change> {
        self.known.changes()
    }
}
