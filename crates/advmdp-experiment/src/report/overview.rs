//! The table of final scores that the command line and Python print.

use advmdp_report::table;
use mdp_core::{REVISION, Result, Score};

use crate::design::grid::describe;
use crate::results::finished::{Results, Runs};

/// A column's title, and its cell for each summary.
struct Column {
    title: &'static str,
    cells: Vec<String>,
}

/// The mean of `score`, and half its interval.
fn mean_and_half(runs: &Runs, score: Score) -> [String; 2] {
    let Some(estimate) = runs.estimate(score) else { return ["–", "–"].map(str::to_owned) };
    let text = estimate.to_string();
    <[&str; 2]>::from(text.split_once(" ± ").unwrap_or((&text, "–"))).map(str::to_owned)
}

impl Results {
    /// The final scores as a table of plain text, with a row for each learner and cell. A sweep's
    /// [slopes](Self::sweep_slopes) follow in a second table.
    pub fn overview(&self) -> Result<String> {
        let all = self.runs()?;
        let mut columns = Vec::new();
        let mut add = |is_shown: bool, title, cell: &dyn Fn(&Runs) -> String| {
            if is_shown {
                columns.push(Column { title, cells: all.iter().map(cell).collect() });
            }
        };
        let is_sweep = all.iter().any(|runs| !runs.series.swept.is_empty());
        let replaced = self.design().replaced_kinds();
        add(true, "learner", &|runs| {
            let own = if replaced.contains(runs.kind) { " (your own)" } else { "" };
            format!("{}{own}", runs.name)
        });
        add(is_sweep, "cell", &|runs| describe(&runs.series.swept));
        add(true, "episodes", &|runs| runs.problem.episodes.to_string());
        for (title, score) in [("regret", Score::Regret), ("dynamic regret", Score::DynamicRegret)]
        {
            add(true, title, &|runs| mean_and_half(runs, score)[0].clone());
            add(self.seeds().len() > 1, "± 95%", &|runs| mean_and_half(runs, score)[1].clone());
        }
        add(true, "loss", &|runs| mean_and_half(runs, Score::Loss)[0].clone());
        add(true, "scoring", &|runs| if runs.is_exact() { "exact" } else { "sampled" }.to_owned());
        add(true, "comparator", &|runs| runs.comparator().to_owned());
        add(self.revisions() != [REVISION], "revisions", &|runs| {
            Vec::from_iter(runs.revisions().iter().map(u32::to_string)).join(", ")
        });
        add(true, "seconds", &|runs| {
            format!("{:.2}", runs.records.iter().map(|record| record.seconds).sum::<f64>())
        });
        let header = Vec::from_iter(columns.iter().map(|column| column.title));
        let row = |index: usize| columns.iter().map(|column| column.cells[index].clone()).collect();
        let mut tables = vec![table(&header, &Vec::from_iter((0..all.len()).map(row)))];
        for slopes in self.sweep_slopes()?.chunk_by(|a, b| a.key == b.key) {
            let title = format!("final regret as a power of {}", slopes[0].key);
            let rows = Vec::from_iter(slopes.iter().map(|slope| vec![slope.label(), slope.text()]));
            tables.push(table(&["learner", &title], &rows));
        }
        Ok(tables.join("\n\n"))
    }
}
