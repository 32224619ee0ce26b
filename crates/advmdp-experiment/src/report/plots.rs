//! Which plots an experiment gets.

use mdp_core::{Result, Value};

use super::chart::{Line, MOST_LINES, Panel, Pen, Row, svg};
use crate::design::grid::{Point, describe};
use crate::design::identity::Design;
use crate::results::finished::Runs;
use crate::statistics::estimate::{Estimate, Student};

/// The most problems of a sweep that `regret.svg` shows. The report shows the others.
const MOST_ROWS: usize = 6;

/// A learner's name, with whichever swept values tell it from its neighbours.
pub(super) fn label(name: &str, swept: &Point) -> String {
    if swept.is_empty() { name.to_owned() } else { format!("{name} ({})", describe(swept)) }
}

/// The series of each problem.
pub(super) fn by_problem<'a>(all: &'a [Runs<'a>]) -> impl Iterator<Item = &'a [Runs<'a>]> {
    all.chunk_by(|a, b| a.series.problem == b.series.problem)
}

/// As many of `all` as a plot can tell apart, in their order. The learners take turns at a place.
fn shown<T>(all: &[T], learner: impl Fn(&T) -> usize) -> Vec<&T> {
    let mut counts = std::collections::BTreeMap::new();
    let mut turn = |item| *counts.entry(learner(item)).and_modify(|turn| *turn += 1).or_insert(0);
    let mut turns: Vec<(usize, usize)> = all.iter().map(&mut turn).zip(0..).collect();
    turns.sort_unstable();
    turns.truncate(MOST_LINES);
    turns.sort_unstable_by_key(|&(_, place)| place);
    turns.into_iter().map(|(_, place)| &all[place]).collect()
}

fn pens<'a>(kinds: impl Iterator<Item = &'a str>) -> Vec<Pen> {
    let (mut count, mut grey) = (0, false);
    let pen = |kind| {
        if kind == "uniform" && !std::mem::replace(&mut grey, true) {
            return Pen::Grey;
        }
        count += 1;
        Pen::Numbered(count - 1)
    };
    kinds.map(pen).collect()
}

fn curve(runs: &Runs, pen: Pen) -> Line {
    let student = Student::new(runs.records.len());
    let point = |(index, &(episode, _)): (usize, &(u64, f64))| {
        let regrets: Vec<f64> = runs.records.iter().map(|record| record.curve[index].1).collect();
        (episode as f64, student.estimate(&regrets))
    };
    let sampled = if runs.is_exact() { "" } else { ", sampled" };
    Line {
        label: label(runs.name, &runs.series.own) + sampled,
        pen,
        points: runs.records[0].curve.iter().enumerate().map(point).collect(),
    }
}

/// A line for each distinct rate, through the end of the lowest of the `lines` that has it.
pub fn guides(lines: &[Line], exponents: impl Iterator<Item = Option<f64>>) -> Vec<Line> {
    let mut ends: Vec<(f64, f64, &Line)> = exponents
        .zip(lines)
        .filter_map(|(exponent, line)| Some((exponent?, line.points.last()?.1.mean, line)))
        .filter(|end| end.1 > 0.0)
        .collect();
    ends.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    ends.dedup_by_key(|end| end.0);
    let guide = |(number, (exponent, height, line)): (usize, (f64, f64, &Line))| {
        let last = line.points[line.points.len() - 1].0;
        let points = line
            .points
            .iter()
            .map(|&(x, _)| (x, Estimate::of(&[height * libm::pow(x / last, exponent)])))
            .collect();
        Line { label: format!("the bound's slope, {exponent:.2}"), pen: Pen::Guide(number), points }
    };
    ends.into_iter().enumerate().map(guide).collect()
}

/// One problem's regret curves, on linear and on log-log axes.
pub(super) fn regret_row(problem: &[Runs], design: &Design) -> Row {
    let shown = shown(problem, |runs| runs.series.learner);
    let lines: Vec<Line> = shown
        .iter()
        .zip(pens(shown.iter().map(|runs| runs.kind)))
        .map(|(runs, pen)| curve(runs, pen))
        .collect();
    let guides = guides(&lines, shown.iter().map(|runs| runs.exponent));
    let spread = match design.seeds.len() {
        1 => "one seed".to_owned(),
        seeds => format!("mean of {seeds} seeds, with 95% bands"),
    };
    let spread_on_log = format!("On log-log axes: {spread}");
    let (title, log_title) = match (&problem[0].problem.swept, problem.len() - shown.len()) {
        (swept, 0) if swept.is_empty() => {
            (format!("Regret: {spread}"), "The same on log-log axes".to_owned())
        }
        (swept, 0) => (describe(swept), spread_on_log),
        (swept, _) => {
            (label(&format!("{MOST_LINES} of the {} curves", problem.len()), swept), spread_on_log)
        }
    };
    let panel = |title: String, log: bool, lines| Panel {
        title,
        x_label: "episode".to_owned(),
        log_x: log,
        log_y: log,
        lines,
    };
    vec![panel(title, false, lines.clone()), panel(log_title, true, [lines, guides].concat())]
}

pub(crate) fn regret_svg(all: &[Runs], design: &Design) -> Result<String> {
    let mut rows: Vec<Row> =
        by_problem(all).take(MOST_ROWS).map(|problem| regret_row(problem, design)).collect();
    let problems = by_problem(all).count();
    if problems > rows.len() {
        for (number, row) in (1..).zip(&mut rows) {
            row[0].title = format!("{number} of {problems}: {}", row[0].title);
        }
    }
    svg(&rows)
}

/// The series that differ only in the swept number `key`, in its order.
pub(super) struct Sweep<'a> {
    pub(super) label: String,
    pub(super) points: Vec<(f64, &'a Runs<'a>)>,
}

pub(super) fn sweeps<'a>(all: &'a [Runs<'a>], key: &str) -> Vec<Sweep<'a>> {
    let (mut sweeps, mut places) = (Vec::new(), std::collections::BTreeMap::new());
    for runs in all {
        let mut others = runs.series.swept.clone();
        let Some(Value::Number(x)) = others.remove(key).map(|scalar| scalar.0) else { continue };
        let label = label(runs.name, &others);
        let place = *places.entry(label.clone()).or_insert_with(|| {
            sweeps.push(Sweep { label, points: Vec::new() });
            sweeps.len() - 1
        });
        sweeps[place].points.push((x, runs));
    }
    sweeps.iter_mut().for_each(|sweep| sweep.points.sort_by(|a, b| a.0.total_cmp(&b.0)));
    sweeps
}

/// The final regret against the swept number `key`.
pub(super) fn sweep_row(sweeps: &[Sweep], key: &str) -> Row {
    let shown = shown(sweeps, |sweep| sweep.points[0].1.series.learner);
    let line = |(sweep, pen): (&&Sweep, Pen)| Line {
        label: sweep.label.clone(),
        pen,
        points: sweep.points.iter().map(|(x, runs)| (*x, Estimate::of(&runs.regrets()))).collect(),
    };
    let lines: Vec<Line> = shown
        .iter()
        .zip(pens(shown.iter().map(|sweep| sweep.points[0].1.kind)))
        .map(line)
        .collect();
    let guides = guides(
        &lines,
        shown.iter().map(|sweep| sweep.points[0].1.exponent.filter(|_| key == "episodes")),
    );
    let log_x = lines.iter().flat_map(|line| &line.points).all(|point| point.0 > 0.0);
    let panel = |title: &str, log_y: bool, lines| Panel {
        title: title.to_owned(),
        x_label: key.to_owned(),
        log_x,
        log_y,
        lines,
    };
    vec![
        panel("Final regret", false, lines.clone()),
        panel("The same on a log axis", true, [lines, guides].concat()),
    ]
}
