//! `docs/claims.md`, which counts the verdicts on the pages of `docs/evidence`.
//!
//! It reads them from the pages, so that one group can be measured again without the others.

use mdp_core::{Error, Result};

use super::page::{HEADS, save, table};
use super::verdict::{HOLDS, HOLDS_FOR_UNIFORM, REFUTED};
use crate::workspace::root;

const OPENING: &str = "\
# Claims

What the theorems say, beside what the code does. Each group of claims has a page of evidence, and \
this page counts their verdicts. `cargo xtask claims GROUP` measures one group and writes its page; \
`cargo xtask claims` does so for all. The seeds are fixed, so the figures don't depend on the machine. \
Running times do, and have two pages of their own: [speed](evidence/speed.md) and \
[how costs grow](evidence/costs.md).

Pref is *Reinforcement Learning from Adversarial Preferences in Tabular MDPs*, and Dyn is *Minimax \
Optimal Adversarial Reinforcement Learning*. T counts episodes, H steps, S states over all steps, \
A actions and K arms. A learner has `practical` tuning unless it says otherwise.
";

const METHOD: &str = "\
## How a claim is judged

A figure is a mean over seeds from 0, ± half of Student's 95% interval. One without ± has no sampling \
error. A claim holds if its whole interval is within the limit, and does not hold if the whole \
interval is outside. Otherwise it is undecided. A control is a false claim put through the same \
measurement, which must refute it. A claim that uniform play meets too, such as a lower bound, says \
nothing of learning and is counted apart.

A rate is a statement about the worst instance for each T. At one fixed gap a learner can look too \
good once it has found the optimum, and at the theorem's own gap even guessing shows the theorem's \
exponent. So each T is a run of its own, at every gap of a grid in which each is half of the last, \
and the gap with the largest mean regret counts. The grid goes on down for as long as its narrowest \
gap is the worst. Past T = 10⁷ the search starts from the last T's gap, and moves until both \
neighbours have less regret. The slope is fitted by least squares on log-log axes to each seed's regrets, at \
four values of T that span three decades. `uniform` has the same regret for every seed, and gets two.

The grid can't go above the widest gap that an instance allows. Where that gap is the worst, the \
learner may not have found even the easiest optimum yet. Part of its regret is then still linear in \
T, and its slopes are not those that longer runs would show.

Regret is computed from the model and not from sampled losses, unless a page says otherwise.
";

/// A claim as its page shows it.
struct Judged<'a> {
    /// The cells before the verdict.
    cells: &'a str,
    verdict: &'a str,
}

/// The rows of a page's table of claims.
fn claims_on(page: &str) -> Vec<Judged<'_>> {
    let head = format!("| {} |", HEADS.join(" | "));
    let rows = page.lines().skip_while(|line| *line != head).skip(2);
    rows.map_while(|row| row.strip_prefix("| ")?.strip_suffix(" |")?.rsplit_once(" | "))
        .map(|(cells, verdict)| Judged { cells, verdict })
        .collect()
}

/// The count of verdicts on each group's page, and every one that is not as expected.
fn summary(pages: &[(&str, String)]) -> String {
    const EXPECTED: [&str; 3] = [HOLDS, HOLDS_FOR_UNIFORM, REFUTED];
    let mut rows = Vec::new();
    let mut exceptions = Vec::new();
    for (group, page) in pages {
        let title = page.lines().next().unwrap_or_default().trim_start_matches("# ");
        let claims = claims_on(page);
        let others = claims.iter().filter(|claim| !EXPECTED.contains(&claim.verdict));
        let count = |verdict| claims.iter().filter(|claim| claim.verdict == verdict).count();
        let counts = EXPECTED.map(count).into_iter().chain([others.clone().count()]);
        let mut row = vec![format!("[{title}](evidence/{group}.md)"), format!("`{group}`")];
        row.extend(counts.map(|count| if count == 0 { String::new() } else { count.to_string() }));
        rows.push(row);
        exceptions.extend(others.map(|claim| vec![claim.cells.into(), claim.verdict.into()]));
    }

    let heads = [
        "evidence",
        "group",
        "claims that hold",
        "that hold for `uniform` too",
        "controls that fail",
        "exceptions",
    ];
    let mut text = format!("## Summary\n\n{}", table(&heads, rows));
    if !exceptions.is_empty() {
        text += &format!("\nThe exceptions:\n\n{}", table(&HEADS, exceptions));
    }
    text
}

/// Writes the summary of those `groups` that have a page.
pub(super) fn write<'a>(groups: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut pages = Vec::new();
    for group in groups {
        let path = root().join(format!("docs/evidence/{group}.md"));
        if path.exists() {
            let page = std::fs::read_to_string(&path);
            pages.push((group, page.map_err(|cause| Error::from(cause).at(path.display()))?));
        }
    }
    save("claims.md", &[OPENING, &summary(&pages), METHOD].join("\n"))
}

#[cfg(test)]
mod tests {
    use super::super::page::Section;
    use super::super::verdict::{Claim, Limit};
    use super::*;

    #[test]
    fn the_summary_counts_the_verdicts_that_a_page_shows() {
        let claim = |name: &str, value| Claim::exact(name.to_owned(), value, Limit::AtMost(1.0));
        let mut section = Section::new("Title", "", "None.".to_owned());
        section.claims = vec![
            claim("true", 0.0),
            claim("also true", 0.5),
            claim("easy", 0.0).beside(&claim("", 0.0)),
            claim("control", 2.0).control_if(true),
            claim("false", 2.0),
        ];
        section.details = table(&["other", "table"], [vec!["x".to_owned(), HOLDS.to_owned()]]);
        let text = summary(&[("group", section.markdown("group"))]);
        assert!(
            text.contains("| [Title](evidence/group.md) | `group` | 2 | 1 | 1 | 1 |"),
            "{text}"
        );
        assert!(text.ends_with(&table(&HEADS, [claim("false", 2.0).cells()])), "{text}");
    }
}
