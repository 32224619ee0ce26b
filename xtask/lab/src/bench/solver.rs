//! Benchmark rows.

pub(super) fn rows() -> mdp_core::Result<Vec<super::Row>> {
    Ok(Vec::new())
}
