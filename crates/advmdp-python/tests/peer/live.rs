//! The Rust side of the tests that checkpoints cross between the languages.
//!
//! `live-peer OUT [IN]` plays 50 duels in which the later name wins, from the checkpoint `IN` or
//! from a new learner, and saves to `OUT`.

use mdp_core::{Options, Result};
use preference::{Live, Vote, soft_backup, unknown_setting};

fn main() -> Result<()> {
    let paths: Vec<String> = std::env::args().skip(1).collect();
    let setting = unknown_setting(&["coffee", "juice", "tea"], &[("start", 1.0)], &[], None)?;
    let mut live = match paths.get(1) {
        Some(path) => Live::load(path)?.0,
        None => Live::new(&soft_backup(), &setting, &Options::new(), 7)?,
    };
    for _ in 0..50 {
        let mut episode = live.begin()?;
        let duel = live.ask(&mut episode, "start")?;
        live.report(&mut episode, duel.step, Vote::Winner(&duel.left.max(duel.right)))?;
        live.finish(&episode)?;
    }
    live.save(&paths[0], &[])
}
