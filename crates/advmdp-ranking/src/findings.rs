//! What a reader should know before trusting the ratings.

use std::collections::BTreeMap;

use advmdp_formats::{Evidence, Preferences, Selection, Standings};
use mdp_core::math::mean;
use mdp_core::names::printable;
use preference::{Arm, Ratings, Uncertainty};

/// A test is reported when chance alone would do it less often than this.
const LEVEL: f64 = 0.01;
/// A pair with fewer duels than this has only a rough share of the wins.
const FEW_DUELS: f64 = 20.0;
/// The least error in a Borda score from such pairs that is reported.
const NOTABLE_ERROR: f64 = 0.05;

/// Names the arm whose Borda score is furthest off because some of its pairs barely met.
pub(crate) fn thin_pairs(
    rows: &Selection,
    ratings: &Ratings,
    places: &[Option<Arm>],
    standings: &Standings,
) -> Option<String> {
    let mut duels: BTreeMap<[usize; 2], f64> = BTreeMap::new();
    rows.pairs().for_each(|(pair, wins)| *duels.entry(pair).or_default() += wins[0] + wins[1]);
    duels.retain(|_, &mut duels| duels < FEW_DUELS);
    let matrix = standings.matrix();
    let mut errors = vec![0.0; places.len()];
    for &[one, other] in duels.keys() {
        let predicted = ratings.chance(places[one]?, places[other]?);
        let error = matrix.probability(Arm::new(one), Arm::new(other)) - predicted;
        errors[one] += error / places.len() as f64;
        errors[other] -= error / places.len() as f64;
    }
    let mut arms =
        Vec::from_iter((0..errors.len()).filter(|&arm| errors[arm].abs() >= NOTABLE_ERROR));
    arms.sort_by(|&a, &b| errors[b].abs().total_cmp(&errors[a].abs()));
    let &worst = arms.first()?;
    let score = matrix.borda_scores()[worst];
    Some(format!(
        "Some pairs met under {FEW_DUELS} times, and weigh in a Borda score as much as any other. With what the ratings predict for those pairs, `{}` would score {:.2} and not {score:.2}. Scores that would move by {NOTABLE_ERROR} or more: {}. The ratings weigh each pair by its duels.",
        printable(&rows.file().arms()[worst]),
        score - errors[worst],
        arms.len()
    ))
}

pub(crate) fn findings(
    file: &Preferences,
    ratings: &Ratings,
    uncertainty: Option<&Uncertainty>,
    has_anchor: bool,
) -> Vec<String> {
    let (mut found, groups) = (Vec::new(), ratings.groups());
    if groups > 1 {
        found.push(format!("The arms fall into {groups} groups that never meet. Ratings compare only within a group, so nothing says which arm is best of all."));
    } else if ratings.has_prior() {
        found.push("Some arms never lost to the others or never beat them, so nothing says how far ahead or behind they are. A weak prior keeps the ratings finite.".to_owned());
    }
    let Some(uncertainty) = uncertainty else { return found };
    if uncertainty.rough_arms > 0 {
        found.push(format!(
            "{} of the {} arms have too few wins and losses (under 20) for more than a rough interval.",
            uncertainty.rough_arms,
            ratings.values().len()
        ));
    }
    if uncertainty.barely_seen > 0 && !has_anchor {
        found.push(format!(
            "The mean rating leaves out {} of the arms, whose ratings are far less sure than the others' and would widen every interval.",
            uncertainty.barely_seen
        ));
    }
    let clusters = Vec::from_iter(file.cluster_titles().map(|title| format!("`{title}`")));
    if !clusters.is_empty() {
        let effect = match mean(&uncertainty.widening) {
            ..1.05 => "hardly widens them".to_owned(),
            factor => format!("makes them {factor:.1} times as wide on average"),
        };
        found.push(format!(
            "The intervals allow for votes with the same {} being alike, which {effect}.",
            printable(&clusters.join(" or the same "))
        ));
    }
    for (titles, chance) in file.control_titles().zip(ratings.control_chances()) {
        found.push(format!(
            "The ranking is corrected for `{}`: between equal arms, the one with the higher value would take about {:.0}% of the wins.",
            printable(&titles.join("` and `")),
            100.0 * chance
        ));
    }
    let p =
        |value: f64| if value < 0.001 { "p < 0.001".to_owned() } else { format!("p = {value:.3}") };
    if let Some(value) = uncertainty.misfit_p_value.filter(|&value| value < LEVEL) {
        found.push(format!("The votes don't fit one scale: pairs differ from what the ratings predict, as in cycles, by more than chance ({}). Among arms that have all met, Borda is the better guide.", p(value)));
    }
    if file.evidence() == (Evidence::Duels { has_sides: true })
        && let Some((share, value)) = ratings.left_advantage().filter(|test| test.1 < LEVEL)
    {
        found.push(format!(
            "Being on the {} is an advantage: between equal arms that side would take about {:.0}% of the wins ({}). The ranking {} corrected for it.",
            if share > 0.5 { "left" } else { "right" },
            100.0 * share.max(1.0 - share),
            p(value),
            if ratings.corrects_sides() { "is" } else { "isn't" }
        ));
    }
    found
}
