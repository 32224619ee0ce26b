//! Readers for MDP tables, preference matrices, comparison logs and PrefLib ballots.
