//! The guard, which gives `soft-backup`'s rate of regret to an *advisor* that has no bound.
//!
//! Beside the advisor runs a `soft-backup`, the *safe* learner, which learns only from episodes in which it
//! explores. Its coins are drawn first, and each episode is one of these:
//!
//! | episode | when | who plays |
//! |---|---|---|
//! | exploration | the safe learner would explore at some step | the safe learner |
//! | fallback | otherwise, if the audits speak against the advisor | the safe learner's plan |
//! | audit | otherwise, with chance ρ | one of the two, by a coin, until a uniform step. There one side of its pair meets a uniform arm |
//! | trust | otherwise | the advisor |
//!
//! An audited arm loses with the chance that is its loss, so audits estimate without bias how much more the
//! advisor loses than the safe plan would.

mod player;
mod shown;
#[cfg(test)]
mod tests;
mod ticket;
mod verdict;

use std::collections::BTreeMap;

use mdp_core::kit::PolicySampler;
use mdp_core::{
    Behaviour, Choice, Episode, Error, ErrorKind, Random, Result, Setting, State, Step, limits,
};

use super::notes::{ChanceNote, PlanNote};
use super::soft_backup::SoftBackup;
use super::soft_backup::rates::SoftBackupOptions;
use super::v2;
use crate::model::pair::Pair;
use player::{Player, audited_loss};
use shown::Shown;
use ticket::{Role, Ticket, check_rate};
use verdict::Verdict;

/// The note of an episode that is left to the advisor, and of one that has a [`Ticket`].
pub(super) const TRUSTED: u64 = 0;
const TICKETED: u64 = 1;

/// ρ is at least this over (t + 1000)^⅓. It is at most min(H, (SK)^⅓) times the next over the same, and
/// at most ½.
const LEAST_AUDITS: f64 = 0.1;
const MOST_AUDITS: f64 = 4.0;
/// After an alarm, ρ is this times the doubt, the horizon and the advisor's rate of forced exploration.
const AUDITS: f64 = 0.5;
/// The factor on ρ while the audits lean against the advisor, so that the matter is soon settled.
const HASTE: f64 = 6.0;
/// The safe learner's γ is this times the doubt and that rate.
const EXPLORATION: f64 = 0.3;
/// The factor on the safe learner's `practical` η, since it explores less.
const LEARNING_SCALE: f64 = 0.5;

/// What the guard is told of its advisor.
#[derive(Clone, Copy)]
pub(super) struct Advice<'a> {
    pub(super) policy: &'a PolicySampler,
    /// The rate of forced exploration that the advisor would have alone, which rises as things change.
    pub(super) watch_rate: f64,
    pub(super) has_alarmed: bool,
}

pub(super) struct Guard {
    setting: Setting,
    safe: SoftBackup,
    verdict: Verdict,
    /// ρ, which is held from one plan of either learner to the next.
    audit_rate: f64,
    trusts: bool,
    fallbacks: u64,
    tickets: BTreeMap<u64, Ticket>,
    /// The rest follows from the above, and from the advice.
    shown: Shown,
    /// The chance that an episode explores, and that it explores or is an audit.
    explores: f64,
    explores_or_audits: f64,
    /// H²/ρ.
    episode_variance: f64,
}

impl Guard {
    /// A guard that starts at the episode numbered `number`.
    pub(super) fn new(setting: &Setting, number: u64, advice: Advice) -> Result<Self> {
        let options = SoftBackupOptions::default().learning_scale(LEARNING_SCALE);
        let mut guard = Self {
            setting: setting.clone(),
            safe: SoftBackup::new(setting, options)?,
            verdict: Verdict::NEW,
            audit_rate: 0.0,
            trusts: true,
            fallbacks: 0,
            tickets: BTreeMap::new(),
            shown: Shown::new(setting.layout())?,
            explores: 0.0,
            explores_or_audits: 0.0,
            episode_variance: 0.0,
        };
        guard.replan_safe(number, advice);
        guard.take_advice(number, advice);
        Ok(guard)
    }

    /// The share of its own forced exploration that the advisor needs, since audits and the safe learner's
    /// duels show changes too.
    pub(super) fn watch_share(&self) -> f64 {
        1.0 - self.verdict.doubt / 2.0
    }

    /// How many episodes have fallen back on the safe plan.
    pub(super) fn fallbacks(&self) -> u64 {
        self.fallbacks
    }

    #[inline(always)]
    pub(super) fn behaviour(&self) -> Behaviour<'_> {
        Behaviour::Relay(&self.shown.relay)
    }

    fn horizon(&self) -> f64 {
        self.setting.layout().horizon() as f64
    }

    fn exploration_rate(&self) -> f64 {
        self.safe.plans.current.rates.exploration_rate
    }

    /// Takes a new policy of the advisor, from the episode numbered `number` on.
    pub(super) fn take_advice(&mut self, number: u64, advice: Advice) {
        self.shown.set_advisor(advice.policy.policy());
        self.set_audit_rate(number, advice);
    }

    #[inline(never)]
    fn replan_safe(&mut self, number: u64, advice: Advice) {
        // While the safe learner plays, it has the exploration that it would have alone.
        let asked =
            if self.trusts { EXPLORATION * self.verdict.doubt * advice.watch_rate } else { 1.0 };
        self.safe.replan(number, Some(asked));
        self.shown.set_safe(self.safe.plans.current.sampler.policy(), self.exploration_rate());
        self.set_audit_rate(number, advice);
    }

    /// The bound needs ρ within constant factors of t^(−⅓).
    fn set_audit_rate(&mut self, number: u64, advice: Advice) {
        let schedule = 1.0 / libm::cbrt(number as f64 + 1000.0);
        let wanted = AUDITS * self.verdict.doubt * self.horizon() * advice.watch_rate;
        let wanted = if advice.has_alarmed { wanted } else { 0.0 };
        let size = self.setting.layout().state_count() * self.setting.arms().unwrap_or(1);
        let most = MOST_AUDITS * self.horizon().min(libm::cbrt(size as f64)) * schedule;
        let haste = if self.verdict.is_suspicious() { HASTE } else { 1.0 };
        self.audit_rate = (haste * wanted.max(LEAST_AUDITS * schedule)).min(most).min(0.5);
        self.show_rates();
    }

    #[inline(never)]
    fn show_rates(&mut self) {
        let audit_rate = self.trusts.then_some(self.audit_rate);
        self.shown.set_rates(self.exploration_rate(), audit_rate);
        self.explores = -libm::expm1(self.horizon() * libm::log1p(-self.exploration_rate()));
        self.explores_or_audits = self.explores + (1.0 - self.explores) * audit_rate.unwrap_or(0.0);
        self.episode_variance = self.horizon() * self.horizon() / self.audit_rate;
    }

    /// Until this episode it trusts the advisor at the same rates, unless it steps in. It is 0 in a fallback.
    pub(super) fn steady_until(&self) -> u64 {
        if self.trusts && self.verdict.trusts() { self.safe.due() } else { 0 }
    }

    /// The chance that it explores or audits in an episode, while it trusts the advisor.
    pub(super) fn chance_of_stepping_in(&self) -> f64 {
        self.explores_or_audits
    }

    /// Counts `episodes` that were left to the advisor, and skipped.
    pub(super) fn pass(&mut self, episodes: u64) {
        self.verdict.add_episode(episodes as f64 * self.episode_variance);
        self.safe.charges.episodes += episodes;
    }

    /// Starts the episode numbered `number`, whose kind follows from the uniform `draw`, and returns its note.
    #[inline(always)]
    pub(super) fn begin(
        &mut self,
        number: u64,
        advice: Advice,
        draw: f64,
        random: &mut Random,
    ) -> u64 {
        if number >= self.safe.due() {
            self.replan_safe(number, advice);
        }
        self.verdict.add_episode(self.episode_variance);
        if self.verdict.trusts() != self.trusts {
            self.trusts = !self.trusts;
            self.show_rates();
        }
        if self.trusts && draw >= self.explores_or_audits {
            return TRUSTED;
        }
        self.issue_ticket(number, draw, random.bits());
        TICKETED
    }

    #[inline(never)]
    fn issue_ticket(&mut self, number: u64, draw: f64, bits: u64) {
        let horizon = self.setting.layout().horizon();
        let role = if draw < self.explores {
            let step = libm::log1p(-draw) / libm::log1p(-self.exploration_rate());
            Role::Exploration { step: (step as usize).min(horizon - 1) }
        } else if self.trusts {
            let (place, _) = mdp_core::math::split(bits, 2 * horizon);
            Role::Audit { step: place / 2, of_advisor: place % 2 == 0, rate: self.audit_rate }
        } else {
            self.fallbacks += 1;
            self.verdict.add_fallback(self.audit_rate);
            Role::Fallback
        };
        self.tickets.insert(number, Ticket { role, plan: PlanNote(self.safe.plans.begin()) });
    }

    fn ticket(&self, episode: &Episode) -> Result<Ticket> {
        self.tickets.get(&episode.number()).copied().ok_or_else(|| {
            let message =
                format!("episode {} was not begun by this learner's guard", episode.number());
            Error::new(ErrorKind::Protocol, message)
        })
    }

    /// Chooses the next action of an episode that isn't [`TRUSTED`].
    #[inline(never)]
    pub(super) fn choose(
        &mut self,
        episode: &Episode,
        state: State,
        advisor: &PolicySampler,
        random: &mut Random,
    ) -> Result<Choice> {
        let Ticket { role, plan } = self.ticket(episode)?;
        let plan = self.safe.plans.of(plan)?;
        let now = episode.steps().len();
        let safe = Player { sampler: &plan.sampler, exploration_rate: plan.rates.exploration_rate };
        let advisor = Player { sampler: advisor, exploration_rate: 0.0 };
        let drawn = match role {
            Role::Exploration { step } if now == step => {
                plan.sampler.draw_given(true, state, random)
            }
            Role::Exploration { step } if now > step => plan.sampler.draw(state, random),
            Role::Exploration { .. } | Role::Fallback => return Ok(safe.choose(state, random)),
            Role::Audit { step, of_advisor, .. } => {
                let player = if of_advisor || now > step { advisor } else { safe };
                return Ok(if now == step {
                    player.audit(state, random)
                } else {
                    player.choose(state, random)
                });
            }
        };
        Ok(plan.noted(state, drawn))
    }

    /// Learns from any episode that it began.
    #[inline(always)]
    pub(super) fn learn(&mut self, episode: &Episode) -> Result<()> {
        if episode.note() != TRUSTED {
            self.close_ticket(episode)?;
        }
        self.safe.charges.episodes += u64::from(!episode.steps().is_empty());
        Ok(())
    }

    #[inline(never)]
    fn close_ticket(&mut self, episode: &Episode) -> Result<()> {
        let Ticket { role, plan } = self.ticket(episode)?;
        ChanceNote::check(episode)?;
        self.safe.plans.close(plan)?;
        self.tickets.remove(&episode.number());
        match role {
            // An unanswered duel counts as a tie, or silent arms would seem to lose nothing.
            Role::Exploration { .. } => self.safe.charge(episode, Some(0.5)),
            Role::Fallback => {}
            Role::Audit { step, of_advisor, rate } => {
                if let Some(loss) =
                    episode.steps().get(step).and_then(|step| self.audited_loss(step))
                {
                    self.verdict.add_audit(loss, of_advisor, self.horizon() / rate);
                }
            }
        }
        Ok(())
    }

    /// An unbiased estimate of the loss of the pair that was audited at `step`, if it was answered.
    fn audited_loss(&self, step: &Step) -> Option<f64> {
        match self.setting.layout().action_count(step.state()).isqrt() {
            1 => Some(self.setting.ended_loss()),
            arms => {
                audited_loss(Pair::from_action(step.action(), arms), step.note(), step.outcome())
            }
        }
    }

    pub(super) fn store(&self) -> v2::Guard {
        let (safe, asked_rates) = self.safe.store();
        v2::Guard {
            safe,
            asked_rates,
            verdict: self.verdict.store(),
            audit_rate: self.audit_rate,
            trusts: self.trusts,
            fallbacks: self.fallbacks,
            tickets: self
                .tickets
                .iter()
                .map(|(&number, ticket)| (number, ticket.store()))
                .collect(),
        }
    }

    /// The guard that was stored, after checking it.
    pub(super) fn from_stored(
        setting: &Setting,
        advice: Advice,
        stored: v2::Guard,
    ) -> Result<Self> {
        let v2::Guard { safe, asked_rates, verdict, audit_rate, trusts, fallbacks, tickets } =
            stored;
        let mut guard = Self::new(setting, 0, advice)?;
        mdp_core::checkpoint::check_saved(
            "rates of exploration",
            &asked_rates,
            1 + safe.retired.len(),
            0.0..=1.0,
        )?;
        guard.safe.take_up(safe, &asked_rates)?;
        check_rate(audit_rate)?;
        limits::check("saved episodes of fallback", fallbacks as f64, limits::EPISODES as usize)?;
        for (number, ticket) in tickets {
            guard.tickets.insert(number, Ticket::from_stored(ticket)?);
        }
        guard.verdict = Verdict::from_stored(verdict)?;
        guard.audit_rate = audit_rate;
        guard.trusts = trusts;
        guard.fallbacks = fallbacks;
        guard.shown.set_safe(guard.safe.plans.current.sampler.policy(), guard.exploration_rate());
        guard.show_rates();
        Ok(guard)
    }
}
