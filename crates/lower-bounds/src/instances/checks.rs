//! The checks that the instances share.

use mdp_core::{Result, ensure};

pub(crate) fn check_gap(gap: f64, widest: f64) -> Result<()> {
    ensure!((0.0..=widest).contains(&gap), "`gap` is {gap}, but must be from 0 to {widest}");
    Ok(())
}

pub(crate) fn check_several(key: &str, count: usize) -> Result<()> {
    ensure!(count >= 2, "`{key}` is {count}, but must be at least 2");
    Ok(())
}
