//! A suite's standings as a table, a page and a file for programs.

use std::path::Path;

use advmdp_formats::as_text;
use advmdp_report::{Column, Line, Page, Panel, Pen, Point, figure, table};
use mdp_core::{Error, Result, Score};

use super::options::{TUNING_SEEDS, YARDSTICK};
use super::standings::{Mark, Standings};
use super::worlds::SuiteWorld;

/// What stands for a figure that there isn't.
const NONE: &str = "–";

/// The most worlds that fit side by side on the page.
const MOST_COLUMNS: usize = 8;

const OVERVIEW: [Column; 7] = [
    Column::Text("learner"),
    Column::Text("worlds"),
    Column::Number("median share"),
    Column::Number("median slope"),
    Column::Text("worst world"),
    Column::Number("share there"),
    Column::Number("slope there"),
];

fn slope_text(slope: Option<f64>) -> String {
    slope.map_or(NONE.to_owned(), |slope| format!("{slope:.2}").replace("-0.00", "0.00"))
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut sorted = Vec::from_iter(values);
    sorted.sort_by(f64::total_cmp);
    let upper = sorted.get(sorted.len() / 2)?;
    Some((sorted[(sorted.len() - 1) / 2] + upper) / 2.0)
}

impl Mark {
    /// The tuned values, as `key = value`.
    pub fn tuned_text(&self) -> String {
        Vec::from_iter(self.tuned.iter().map(|(key, value)| format!("{key} = {value}"))).join(", ")
    }
}

impl SuiteWorld {
    /// The name of its [score](Self::score).
    pub fn score_name(&self) -> &'static str {
        if self.score() == Score::Regret { "regret" } else { "dynamic regret" }
    }
}

impl Standings {
    /// The suite, its version and its size, in a sentence.
    pub fn caption(&self) -> String {
        let seeds =
            if self.seeds == 1 { "1 seed".to_owned() } else { format!("{} seeds", self.seeds) };
        format!("{}, with {seeds} of {} episodes.", self.title, figure(self.episodes as f64))
    }

    /// The names of the columns of [`overview_rows`](Self::overview_rows).
    pub fn overview_heads() -> [&'static str; 7] {
        OVERVIEW.map(|(Column::Text(name) | Column::Number(name))| name)
    }

    fn median_share(&self, learner: &str) -> Option<f64> {
        median(self.of(learner).map(|mark| mark.share.mean))
    }

    /// The learners but `uniform`: those that fit the most worlds first, and then by their median share.
    fn ranked(&self) -> Vec<&String> {
        let mut rivals =
            Vec::from_iter(self.learners().iter().filter(|learner| *learner != YARDSTICK));
        let share = |learner| self.median_share(learner).unwrap_or(f64::INFINITY);
        rivals.sort_by(|a, b| {
            self.of(b).count().cmp(&self.of(a).count()).then(share(a).total_cmp(&share(b)))
        });
        rivals
    }

    /// Who leads among the learners that fit every world, if there are several.
    fn leaders(&self) -> Option<String> {
        let mut whole = self.ranked();
        whole.retain(|learner| self.of(learner).count() == self.worlds().len());
        let [best, _, ..] = whole[..] else { return None };
        let worsts = whole.iter().filter_map(|learner| self.worst(learner));
        let safest = worsts.min_by(|a, b| a.share.mean.total_cmp(&b.share.mean))?;
        Some(format!(
            "Of the learners that fit every world, {best} has the best median share, and {} has the least share in its worst world.",
            safest.learner
        ))
    }

    /// A row for each learner but `uniform`, with its median world and its worst. Those that fit the most
    /// worlds come first, in the order of their median shares.
    pub fn overview_rows(&self) -> Vec<Vec<String>> {
        let row = |learner: &String| {
            let worst = self.worst(learner)?;
            Some(vec![
                learner.clone(),
                format!("{} of {}", self.of(learner).count(), self.worlds().len()),
                format!("{:.3}", self.median_share(learner)?),
                slope_text(median(self.of(learner).filter_map(|mark| mark.slope))),
                worst.world.name.to_owned(),
                format!("{:.3}", worst.share.mean),
                slope_text(worst.slope),
            ])
        };
        self.ranked().into_iter().filter_map(row).collect()
    }

    /// Those rows as a table for a terminal.
    pub fn overview(&self) -> String {
        table(&Self::overview_heads(), &self.overview_rows())
    }

    /// The text of `suite.csv`, which has a row for each [`Mark`].
    pub fn csv(&self) -> Result<String> {
        let write = || -> Result<String, Box<dyn std::error::Error>> {
            let number =
                |value: Option<f64>| value.map(|value| value.to_string()).unwrap_or_default();
            let mut writer = csv::Writer::from_writer(Vec::new());
            writer.write_record(
                "learner world family score regret share share_low share_high slope tuned"
                    .split(' '),
            )?;
            for mark in self.marks() {
                let Mark { world, share, .. } = mark;
                let names =
                    [&mark.learner, world.name, world.family, world.score_name()].map(as_text);
                let figures =
                    [Some(mark.regret.mean), Some(share.mean), share.low, share.high, mark.slope];
                let tuned = as_text(&mark.tuned_text());
                writer.write_record(names.into_iter().chain(figures.map(number)).chain([tuned]))?;
            }
            Ok(String::from_utf8(writer.into_inner()?)?)
        };
        write().map_err(|cause| Error::invalid(format!("can't write the suite's table: {cause}")))
    }

    /// The text of `suite.html`, one page that needs no network.
    pub fn html(&self) -> String {
        self.page(None)
    }

    /// The page, with a link to each world's report that is in `folder`.
    fn page(&self, folder: Option<&Path>) -> String {
        let mut page = Page::new(&self.title.replace('`', ""));
        page.paragraph(&format!(
            "{} A share is a learner's mean regret over that of uniform play: 0 is perfect, and 1 is no \
             better than guessing. A slope is the power of the episode that regret grows as over the last \
             nine tenths of the run: near 1, the learner has stopped improving.",
            self.caption().replace('`', "")
        ));
        self.leaders().iter().for_each(|leaders| page.paragraph(leaders));
        page.table(&OVERVIEW, self.overview_rows());
        page.paragraph("The best median share comes first, among learners that fit as many worlds. Medians over different sets of worlds can't be compared.");

        page.heading("Shares in each world");
        let tables = self.worlds().len().div_ceil(MOST_COLUMNS);
        for worlds in self.worlds().chunks(self.worlds().len().div_ceil(tables)) {
            self.add_shares(&mut page, worlds);
        }
        page.list([
            "A star marks the least mean share in a world; the tables below have the intervals. A dash marks a learner that doesn't fit the world, such as one that plays only one step.".to_owned(),
            "The score is dynamic regret, against each episode's best policy. In a world that reacts to play it is \
             regret against the best fixed policy, which can be negative and then has no slope. There, uniform \
             play's regret counts as at least a quarter of its dynamic regret.".to_owned(),
            format!(
                "A learner that sweeps a key, such as restart, has in each world the value that did best on the seeds {} to {}.",
                TUNING_SEEDS.start,
                TUNING_SEEDS.end - 1
            ),
        ]);
        for world in self.worlds() {
            self.add_world(&mut page, world, folder);
        }
        page.finish()
    }

    fn add_shares(&self, page: &mut Page, worlds: &[SuiteWorld]) {
        let mut columns = vec![Column::Text("learner")];
        columns.extend(worlds.iter().map(|world| Column::Number(world.name)));
        let rivals = self.ranked();
        let cell = |mark: &Mark| {
            let mut others = rivals.iter().filter_map(|rival| self.get(rival, mark.world.name));
            let is_least = others.all(|other| mark.share.mean <= other.share.mean);
            format!("{}{:.3}", if is_least { "★ " } else { "" }, mark.share.mean)
        };
        let row = |learner: &&String| {
            let marks = worlds.iter().map(|world| self.get(learner, world.name));
            let shares = marks.map(|mark| mark.map_or(NONE.to_owned(), cell));
            Vec::from_iter(std::iter::once((*learner).clone()).chain(shares))
        };
        page.table(&columns, rivals.iter().map(row));
    }

    fn add_world(&self, page: &mut Page, world: &SuiteWorld, folder: Option<&Path>) {
        page.heading(&format!("{} ({})", world.name, world.family));
        page.code(&format!("environment = {{ {} }}", world.keys));
        let report = format!("{}/report.html", world.name);
        if folder.is_some_and(|folder| folder.join(&report).is_file()) {
            page.link(&format!("The full report on {}", world.name), &report);
        }
        let mut marks = Vec::from_iter(self.marks().iter().filter(|mark| mark.world == *world));
        let line = |mark: &&Mark| {
            let number = self.learners().iter().position(|learner| *learner == mark.learner);
            Line {
                label: mark.learner.clone(),
                pen: number.filter(|_| mark.learner != YARDSTICK).map_or(Pen::Grey, Pen::Numbered),
                points: mark
                    .curve
                    .iter()
                    .map(|&(episode, score)| Point::new(episode, score))
                    .collect(),
            }
        };
        // A logarithmic axis would hide the negative regret that a world which reacts allows.
        let is_logarithmic = world.score() == Score::DynamicRegret;
        let panel = Panel {
            x_label: "episode".to_owned(),
            y_label: format!("mean {}", world.score_name()),
            log_x: is_logarithmic,
            log_y: is_logarithmic,
            lines: marks.iter().map(line).collect(),
            ..Panel::default()
        };

        marks.sort_by(|a, b| a.share.mean.total_cmp(&b.share.mean));
        let columns = [
            Column::Text("learner"),
            Column::Number("share"),
            Column::Number("slope"),
            Column::Number(world.score_name()),
            Column::Text("tuned"),
        ];
        let row = |mark: &&Mark| {
            let share = format!("{:.3}", mark.share);
            [
                mark.learner.clone(),
                share,
                slope_text(mark.slope),
                mark.regret.to_string(),
                mark.tuned_text(),
            ]
        };
        page.table(&columns, marks.iter().map(row));
        page.list(marks.iter().flat_map(|mark| {
            mark.warnings.iter().map(|warning| format!("{}: {warning}", mark.learner))
        }));
        page.folded("Curves", |page| page.panel(panel));
    }

    /// Writes `suite.html` and `suite.csv` into `folder`.
    pub fn write(&self, folder: &Path) -> Result<()> {
        std::fs::create_dir_all(folder).map_err(|cause| Error::from(cause).at(folder.display()))?;
        let files = [
            (folder.join("suite.html"), self.page(Some(folder))),
            (folder.join("suite.csv"), self.csv()?),
        ];
        mdp_core::checkpoint::write_all(
            files.iter().map(|(path, text)| (path.as_path(), text.as_bytes())),
        )
    }
}
