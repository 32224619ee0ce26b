//! Numerics and random draws that give the same bits on every machine.

pub(crate) mod alias;
pub(crate) mod numerics;
pub(crate) mod random;

pub use alias::{AliasTable, AliasTables};
pub use numerics::{
    arg_max, arg_min, check_distribution, check_unit, dot, largest, log_sum_exp, logistic, mean,
    mix, normalise, softmax,
};
pub use random::{binomial, gamma, normals, split, threshold};
