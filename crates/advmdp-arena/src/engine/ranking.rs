//! What an arena says about its arms.

use mdp_core::math::{arg_max, largest};
use mdp_core::{Result, ensure};
use preference::{Arm, Posterior, chances_best, normal_below};

use super::knowledge::Knowledge;

/// The normal quantile of a 95% interval.
const QUANTILE: f64 = 1.959_963_984_540_054;

/// A user looks again and again, and so stops just when a few lucky votes speak against cycles. So a small
/// loss from cycles is multiplied by this factor, up to that loss.
const CYCLE_CAUTION: f64 = 3.0;
const SMALL_LOSS: f64 = 0.004;

/// The arms that aren't retired, in one state.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ranking {
    /// Best first.
    pub arms: Vec<Standing>,
    /// What committing to the first arm now is expected to lose: the best Borda score minus that arm's.
    /// Stop once this is too small to matter.
    pub expected_loss: f64,
}

/// One arm of a [`Ranking`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Standing {
    /// Its name.
    pub name: String,
    /// Its Borda score: its chance of beating a randomly drawn arm that isn't retired, itself included.
    pub borda: f64,
    /// The lower end of the score's 95% interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// The chance that its score is the highest.
    pub chance_best: f64,
    /// The votes that it has had against other arms, those before a change included.
    pub votes: f64,
}

/// How one arm does against another.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The chance that it wins their duel, with a tie as half and the sides drawn by a fair coin.
    pub probability: f64,
    /// The lower end of that chance's 95% interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// How sure the arena is that the chance is over a half.
    pub chance_better: f64,
}

/// What committing to the arm at `place` is expected to lose, if the `posterior` is around these `scores`.
fn loss(posterior: &Posterior, scores: &[f64], place: usize) -> f64 {
    let covariance = |one, other| posterior.covariance(Arm::new(one), Arm::new(other));
    chances_best(scores, covariance).1 + largest(scores) - scores[place]
}

impl Knowledge {
    pub(crate) fn ranking(&mut self, state: Option<&str>) -> Result<Ranking> {
        let pool = self.states.pool(&self.state(state)?)?;
        if self.overview.active.is_empty() {
            return Ok(Ranking { arms: Vec::new(), expected_loss: 0.0 });
        }
        self.fit_new_arms()?;
        let active = &self.overview.active.clone();
        let (own, shared) = self.pool(pool);
        let posterior = own.posterior(active, shared, 0)?.posterior.clone();
        let with_cycles = own.model.fit_with_cycles(active, own.borrowed(shared).as_ref())?;
        let pool = &self.pools[pool];
        let covariance = |one, other| posterior.covariance(Arm::new(one), Arm::new(other));
        let (chances, mut expected_loss) = chances_best(posterior.scores(), covariance);
        let leader = arg_max(posterior.scores());
        // An arm on trial is taken to be level with the leader at first, and less so with each vote.
        let hopeful = |(&score, &arm): (&f64, &usize)| {
            score + self.overview.trials.remaining(arm) * (posterior.scores()[leader] - score)
        };
        let hopeful = Vec::from_iter(posterior.scores().iter().zip(active).map(hopeful));
        if hopeful != posterior.scores() {
            expected_loss = expected_loss.max(loss(&posterior, &hopeful, leader));
        }
        // A few votes can make a leader look safe through common opponents, which it isn't in a cycle.
        if let Some((chance, doubtful)) = with_cycles {
            let from_cycles = chance * loss(&doubtful, doubtful.scores(), leader);
            let cautious = from_cycles.max(SMALL_LOSS.min(CYCLE_CAUTION * from_cycles));
            expected_loss = expected_loss.max(cautious);
        }
        let standing = |(place, &arm): (usize, &usize)| {
            let borda = posterior.scores()[place];
            let half = QUANTILE * covariance(place, place).sqrt();
            Standing {
                name: self.overview.arms[arm].clone(),
                borda,
                low: (borda - half).max(0.0),
                high: (borda + half).min(1.0),
                chance_best: chances[place],
                votes: pool.counts[arm].votes,
            }
        };
        let mut arms: Vec<Standing> = active.iter().enumerate().map(standing).collect();
        arms.sort_by(|a, b| b.borda.total_cmp(&a.borda));
        Ok(Ranking { arms, expected_loss })
    }

    pub(crate) fn compare(&mut self, arms: [&str; 2], state: Option<&str>) -> Result<Comparison> {
        let pool = self.states.pool(&self.state(state)?)?;
        let [one, other] = [self.arm(arms[0])?, self.arm(arms[1])?];
        ensure!(one != other, "the arm `{}` can't be compared with itself", arms[0]);
        self.fit_new_arms()?;
        let (pool, shared) = self.pool(pool);
        let posterior = pool.fit(&[one.min(other), one.max(other)], shared)?;
        let [one, other] = [one > other, other > one].map(|is_later| Arm::new(is_later.into()));
        let probability = posterior.probability(one, other);
        // Between two arms, a score is ¼ plus half of that probability.
        let deviation = 2.0 * posterior.covariance(one, one).sqrt();
        Ok(Comparison {
            probability,
            low: (probability - QUANTILE * deviation).max(0.0),
            high: (probability + QUANTILE * deviation).min(1.0),
            chance_better: normal_below((probability - 0.5) / deviation),
        })
    }
}
