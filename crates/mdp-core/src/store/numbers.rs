//! Checking saved numbers.

use crate::error::{Result, ensure};

/// Replaces `values` with saved ones, which must be as many and all finite.
pub fn restore_numbers(values: &mut [f64], saved: &[f64]) -> Result<()> {
    ensure!(
        values.len() == saved.len(),
        Checkpoint,
        "{} saved numbers stand where {} belong",
        saved.len(),
        values.len()
    );
    ensure!(
        saved.iter().all(|value| value.is_finite()),
        Checkpoint,
        "a saved number is not finite"
    );
    values.copy_from_slice(saved);
    Ok(())
}
