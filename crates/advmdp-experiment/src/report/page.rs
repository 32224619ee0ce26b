//! The sections of `report.html`.

use std::collections::BTreeSet;

use advmdp_report::Column::{Number, Text};
use advmdp_report::{Page, figure};
use mdp_core::{Result, Score, Value};

use super::plots::{
    self, all_have, by_problem, curve_row, heading, label, leading_score, provenance, shared_score,
    sweep_row, sweeps,
};
use super::slopes::{bends, power_text, sweep_slopes};
use super::title::title;
use crate::design::grid::{Point, Scalar, describe};
use crate::results::finished::{Results, Runs};
use crate::results::revisions;
use crate::statistics::estimate::{Estimate, Student};

/// The most problems of a sweep that get plots and policies of their own. All get their tables.
const MOST_PLOTTED: usize = 40;
/// With more learners than this, each is compared with the best and not with every other.
const MOST_PAIRED: usize = 5;

/// The most inputs whose hashes are listed, and the most of a text that is quoted.
const MOST_INPUTS: usize = 100;
const MOST_CHARACTERS: usize = 20_000;

/// The fitted `exponent` of the curve whose means are `points`, unless it plainly bends.
fn exponent(exponent: Option<Estimate>, points: &[(f64, f64)]) -> String {
    let bends = exponent.is_some() && bends(points);
    power_text(exponent.filter(|_| !bends), bends)
}

/// The mean regret over the last nine tenths of the runs.
fn late_means(runs: &Runs) -> Option<Vec<(f64, f64)>> {
    let seeds = runs.late_regrets()?;
    let mean = |at: usize| seeds.iter().map(|seed| seed[at].1).sum::<f64>() / seeds.len() as f64;
    Some(seeds[0].iter().enumerate().map(|(at, point)| (point.0, mean(at))).collect())
}

/// The parameters, rounded for people, with those that follow a schedule marked.
fn rounded(parameters: &Point, scheduled: &[String]) -> String {
    let show = |(name, value): (&String, &Scalar)| {
        let value = match value.0 {
            Value::Number(number) if number.fract() != 0.0 && number.to_string().len() > 6 => {
                figure(number)
            }
            ref exact => exact.to_string(),
        };
        format!(
            "{name} = {value}{}",
            if scheduled.contains(name) { " (the last value of a schedule)" } else { "" }
        )
    };
    Vec::from_iter(parameters.iter().map(show)).join(", ")
}

/// The start of a long `text`, with the `file` that has it all.
fn shortened(text: &str, file: &str) -> String {
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{}… (the rest is in {file})", &text[..end]),
        None => text.to_owned(),
    }
}

fn name(runs: &Runs) -> String {
    label(runs.name, &runs.series.own) + &provenance(runs)
}

pub(crate) fn html(results: &Results) -> Result<String> {
    let (all, design) = (results.runs()?, results.design());
    let mut page = Page::new(&title(&results.manifest));
    let spread = match design.seeds.len() {
        1 => "There is one seed, so there are no intervals or bands.".to_owned(),
        seeds => {
            format!("Each figure is a mean over {seeds} seeds, ± half of Student's 95% interval.")
        }
    };
    explain_scores(&mut page, &all, &spread);
    results.remarks().iter().for_each(|remark| page.paragraph(remark));

    for key in all.iter().flat_map(|runs| runs.series.swept.keys()).collect::<BTreeSet<_>>() {
        sweep(&mut page, &all, key);
    }
    for (index, problem) in by_problem(&all).enumerate() {
        let (swept, score) = (&problem[0].problem.swept, leading_score(problem));
        let with =
            if swept.is_empty() { String::new() } else { format!(" with {}", describe(swept)) };
        page.heading(&format!("{}{with}", heading(score)));
        if index < MOST_PLOTTED {
            page.panels(curve_row(problem, design, score));
        }
        let has_regret = all_have(problem, Score::Regret);
        if score == Score::DynamicRegret {
            dynamic_regrets(&mut page, problem);
        }
        if score != Score::Regret {
            differences(&mut page, problem, score, index == 0);
            page.subheading("Regret against the best fixed policy");
            if has_regret && index < MOST_PLOTTED {
                page.panels(curve_row(problem, design, Score::Regret));
            }
        }
        regrets(&mut page, problem, has_regret && index == 0);
        if has_regret && (score == Score::Regret || !has_shared_comparators(problem)) {
            differences(&mut page, problem, Score::Regret, index == 0 && score == Score::Regret);
        }
        if index < MOST_PLOTTED {
            policies(&mut page, problem);
        }
        parameters(&mut page, problem, results);
    }
    page.heading("The experiment");
    let hashes = design
        .environment
        .inputs
        .iter()
        .take(MOST_INPUTS)
        .map(|(key, hash)| [key.clone(), hash.clone()]);
    if hashes.len() > 0 {
        page.table(&[Text("input"), Text("SHA-256 of its text")], hashes);
    }
    let seeds: Vec<String> = design.seeds.iter().map(u64::to_string).collect();
    let revisions = revisions::describe(&results.revisions());
    page.paragraph(&format!("Made by {revisions} of the algorithms. Seeds: {}.", seeds.join(", ")));
    page.folded("As TOML", |page| {
        page.code(&shortened(&results.manifest.resolved, "resolved.toml"))
    });
    Ok(page.finish())
}

fn explain_scores(page: &mut Page, all: &[Runs], spread: &str) {
    let is_against_a_winner = |runs: &Runs| {
        runs.problem.options.get("objective").is_some_and(|value| value.0 != Value::from("borda"))
    };
    if all.iter().any(is_against_a_winner) {
        page.paragraph("With the Condorcet or the von Neumann objective, a step shows two arms, and loses the mean of the chances that the unbeaten arm, or mix of arms, beats each of them.");
    }
    match all[0].records[0].duels {
        Some(true) if all.iter().all(is_against_a_winner) => {}
        Some(true) => page.paragraph("At each step a learner shows two arms. An arm's Borda score is its chance of beating an arm that is drawn at random, and the step loses 1 minus the mean of the two arms' scores."),
        Some(false) => page.paragraph("At each step a learner plays an action, and has that action's mean loss. A reward is a negative loss."),
        None => {}
    }
    page.paragraph(&format!("Loss is the expected total of what a learner played. Regret is that, minus the loss of the best fixed policy for the same episodes. It can be negative, and log axes leave those stretches out. Dynamic regret holds each episode against the best policy for that episode, so it shows how well a change was followed. {spread}"));
}

fn shown(runs: &Runs, score: Score) -> String {
    runs.estimate(score).map_or("–".to_owned(), |estimate| estimate.to_string())
}

fn dynamic_regrets(page: &mut Page, problem: &[Runs]) {
    let changes = match problem[0].records[0].changes.0 {
        0 => "never changed".to_owned(),
        1 => "changed once".to_owned(),
        count => format!("changed {count} times"),
    };
    page.paragraph(&format!("In the first run, the world {changes}. Where it reacts to what is played, each learner meets other worlds, so compare their losses."));
    let row =
        |runs: &Runs| [name(runs), shown(runs, Score::DynamicRegret), shown(runs, Score::Loss)];
    page.table(
        &[Text("learner"), Number("dynamic regret"), Number("loss")],
        problem.iter().map(row),
    );
}

fn sweep(page: &mut Page, all: &[Runs], key: &str) {
    let sweeps = sweeps(all, key);
    if sweeps.is_empty() {
        return;
    }
    page.heading(&format!("Sweep over {key}"));
    let score = shared_score(all);
    page.panels(sweep_row(all, &sweeps, key, score));
    let slopes = sweep_slopes(all, key);
    if !slopes.is_empty() {
        let rows = slopes.iter().map(|slope| [slope.label(), slope.text()]);
        page.table(&[Text("learner"), Number(&format!("final regret as a power of {key}"))], rows);
    }
}

fn regrets(page: &mut Page, problem: &[Runs], explain: bool) {
    let row = |runs: &Runs| {
        let against = match runs.missing_regret() {
            Some(_) => "with no comparator".to_owned(),
            None => format!("against {}", runs.comparator().replace("markov", "Markov")),
        };
        let scoring = format!("{}, {against}", if runs.is_exact() { "exact" } else { "sampled" });
        let seconds = runs.records.iter().map(|record| record.seconds).sum();
        let bound = runs.exponent.map_or("–".to_owned(), |exponent| format!("{exponent:.2}"));
        [
            name(runs),
            shown(runs, Score::Regret),
            shown(runs, Score::Loss),
            late_means(runs)
                .map_or("–".to_owned(), |means| exponent(runs.fitted_exponent(), &means)),
            bound,
            scoring,
            figure(seconds),
        ]
    };
    let header = format!("regret at {}", figure(problem[0].problem.episodes as f64));
    page.table(
        &[
            Text("learner"),
            Number(&header),
            Number("loss"),
            Number("fitted exponent"),
            Number("its bound's"),
            Text("scoring"),
            Number("seconds"),
        ],
        problem.iter().map(row),
    );
    if explain {
        page.paragraph("The fitted exponent is each seed's log-log slope over the last nine tenths of the run. It describes this curve, whereas a bound speaks of the worst case at each number of episodes. There is none if a seed's regret there isn't always positive, or if the mean curve bends too much to be a power.");
    }
    for runs in problem {
        runs.warnings()
            .iter()
            .for_each(|warning| page.paragraph(&format!("Warning for {}: {warning}.", name(runs))));
    }
}

/// Whether regret and dynamic regret are as far apart for every learner, and so differ alike.
fn has_shared_comparators(problem: &[Runs]) -> bool {
    let apart = |runs: &Runs| {
        let dynamic = runs.finals(Score::DynamicRegret).unwrap_or_default();
        dynamic
            .into_iter()
            .zip(runs.finals(Score::Regret).unwrap_or_default())
            .map(|(dynamic, fixed)| dynamic - fixed)
    };
    let is_close = |(one, other): (f64, f64)| (one - other).abs() <= 1e-6 * (1.0 + one.abs());
    problem.iter().all(|runs| apart(runs).zip(apart(&problem[0])).all(is_close))
}

fn differences(page: &mut Page, problem: &[Runs], score: Score, explain: bool) {
    if problem.len() < 2 {
        return;
    }
    let student = Student::new(problem[0].records.len());
    let finals = |runs: &Runs| runs.finals(score).unwrap_or_default();
    let mut ranked: Vec<(f64, &Runs)> =
        problem.iter().map(|runs| (student.estimate(&finals(runs)).mean, runs)).collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    let row = |better: &Runs, worse: &Runs| {
        let gaps: Vec<f64> = finals(worse)
            .iter()
            .zip(finals(better))
            .map(|(worse, better)| worse - better)
            .collect();
        let p_value = student.p_value(&gaps).map_or("–".to_owned(), |p| {
            if p < 0.001 { "< 0.001".to_owned() } else { format!("{p:.3}") }
        });
        [name(better), name(worse), student.estimate(&gaps).to_string(), p_value]
    };
    let leaders = if ranked.len() > MOST_PAIRED { 1 } else { ranked.len() };
    let rows = (0..leaders)
        .flat_map(|better| (better + 1..ranked.len()).map(move |worse| (better, worse)));
    page.subheading(&format!("Paired differences in {}", plots::name(score)));
    if explain {
        page.paragraph("All learners meet the same instance for a seed, so their final scores are compared seed by seed. The p-values are two-sided, and not corrected for the number of comparisons.");
    }
    page.table(
        &[Text("less"), Text("more"), Number("difference"), Number("p-value")],
        rows.map(|(better, worse)| row(ranked[better].1, ranked[worse].1)),
    );
}

fn policies(page: &mut Page, problem: &[Runs]) {
    let policies = problem.iter().filter_map(|runs| {
        Some((runs, runs.records.iter().find_map(|record| record.policy.as_ref())?))
    });
    for (index, (runs, policy)) in
        policies.filter(|(_, policy)| !policy.rows.is_empty()).enumerate()
    {
        if index == 0 {
            page.subheading("Final policies, for the first seed");
        }
        let rows = policy.rows.iter().map(|row| {
            [
                row.step.to_string(),
                row.state.clone(),
                row.action.clone(),
                row.probability.map_or("–".to_owned(), figure),
            ]
        });
        let cut = if policy.cut {
            format!(" (the first {} rows)", policy.rows.len())
        } else {
            String::new()
        };
        page.folded(&(name(runs) + &cut), |page| {
            page.table(
                &[Number("step"), Text("state"), Text("preferred action"), Number("probability")],
                rows,
            )
        });
    }
}

fn parameters(page: &mut Page, problem: &[Runs], results: &Results) {
    page.subheading("Parameters, at the last episode of the first seed");
    let environment = &results.manifest.environments[problem[0].series.problem];
    let first = [
        "the environment".to_owned(),
        results.design().environment.kind.clone(),
        shortened(&rounded(environment, &[]), "summary.json"),
    ];
    let rows = problem.iter().map(|runs| {
        [
            name(runs),
            runs.kind.to_owned(),
            rounded(&runs.records[0].parameters, &runs.records[0].scheduled),
        ]
    });
    page.table(&[Text("of"), Text("kind"), Text("values")], std::iter::once(first).chain(rows));
}
