//! Whole runs of `tracker`, beside `soft-backup`'s. Both play every episode.

use mdp_core::Result;
use preference::{soft_backup, tracker};

use super::Row;
use super::measure::side_by_side;
use super::simulator::{play, random_preference};

fn row(work: &str, sizes: [usize; 3], episodes: u64, target: f64) -> Result<Row> {
    let worlds = random_preference(sizes)?;
    let run = |kind| play(&worlds, &kind, episodes);
    let seconds = side_by_side(5, || run(tracker()), || run(soft_backup()))?;
    Ok(Row::within(&format!("`tracker`, {work}"), "`soft-backup`", seconds, target))
}

pub(super) fn rows() -> Result<Vec<Row>> {
    Ok(vec![
        row("10⁷ episodes of `random-preference` (H 5, width 8, K 6)", [5, 8, 6], 10_000_000, 3.0)?,
        row("10⁵ episodes of one step with 64 arms", [1, 1, 64], 100_000, 15.0)?,
    ])
}
