//! The list of learners.

use mdp_core::LearnerKind;

use super::condorcet::double_thompson::double_thompson;
use super::condorcet::rex3::rex3;
use super::condorcet::rucb::rucb;
use super::dueling_exp3::dueling_exp3;
use super::explore_then_commit::explore_then_commit;
use super::global::global;
use super::optimization::policy_optimization;
use super::soft_backup::soft_backup;
use super::thompson::thompson;
use super::tracker::tracker;

/// Every learner of this crate.
pub fn learners() -> Vec<LearnerKind> {
    vec![
        tracker(),
        soft_backup(),
        global(),
        policy_optimization(),
        dueling_exp3(),
        explore_then_commit(),
        thompson(),
        double_thompson(),
        rucb(),
        rex3(),
    ]
}
