//! What `tracker` is held to.

use mdp_core::Result;

use super::lab::{Entrant, Instance, Lab};
use super::page::Section;
use super::verdict::{Claim, Limit};

const SEEDS: usize = 8;

pub(super) fn section(lab: &mut Lab) -> Result<Section> {
    let mut section = Section::new(
        "The default for duels",
        "With one set of defaults, `tracker` has a small share of uniform play's dynamic regret, whether or not the world changes.",
        format!(
            "The mean share over {SEEDS} seeds that its constants weren't tuned on. The limits are for that mean, so no interval is taken."
        ),
    );
    let (tracker, random) =
        (Entrant::new("tracker"), Instance::grid("random-preference", [5, 8, 6]));
    let lock = |horizon: u32| Instance::new("lock").with("horizon", horizon).with("arms", 4);
    let cases = [
        (random.clone(), tracker.clone(), 4, 0.065),
        (random.clone(), tracker.clone(), 6, 0.013),
        (random.clone().with("phases", 10), tracker.clone(), 6, 0.09),
        (Instance::grid("hard-preference", [5, 4, 8]).with("gap", 0.05), tracker.clone(), 6, 0.015),
        (
            Instance::grid("drifting-preference", [3, 3, 4]).with("cycles", 2),
            tracker.clone(),
            6,
            0.06,
        ),
        (
            Instance::grid("adaptive-preference", [3, 3, 4]).with("period", 1000),
            tracker.clone(),
            6,
            0.65,
        ),
        (lock(8), tracker.clone().with("transitions", "unknown"), 6, 0.045),
        (lock(40), tracker, 6, 0.13),
        (random, Entrant::new("soft-backup"), 4, 0.065),
    ];
    for (instance, entrant, power, limit) in cases {
        let share = lab.dynamic_share(&instance, &entrant, 10_u64.pow(power), SEEDS)?.mean;
        let statement =
            format!("{entrant} on {instance}, at T = 10{}", if power == 4 { '⁴' } else { '⁶' });
        let claim = Claim::exact(statement, share, Limit::AtMost(limit));
        section.claims.push(claim.control_if(entrant.kind != "tracker"));
    }
    Ok(section)
}
