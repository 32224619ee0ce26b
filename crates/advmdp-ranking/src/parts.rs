//! The rankings of a whole file, of its segments and of its windows of time.

use std::path::Path;

use advmdp_formats::{PreferenceOptions, Preferences, Selection, spelling};
use mdp_core::names::printable;
use mdp_core::{Error, ErrorKind, Result, ensure, limits, unknown_name};
use serde_json::{Value, json};

use crate::board::{Board, Scale, Segment, Window};
use crate::page::page;

/// The most segments and windows, times the square of the arms.
const MOST_CELLS: usize = 1 << 25;

/// What `advmdp rank` prints.
///
/// ```
/// use advmdp_formats::{PreferenceOptions, read_preferences};
/// use advmdp_ranking::Ranking;
///
/// let log = "winner,loser,count,drink\ntea,coffee,30,hot\ncoffee,tea,10,hot\ncoffee,tea,5,iced";
/// let options = PreferenceOptions::new().by("drink".into());
/// let ranking = Ranking::new(&read_preferences(log.as_bytes(), &options)?, &options, None)?;
/// assert_eq!(ranking.overall().arms()[0].name, "tea");
/// let segment = &ranking.segments()[1];
/// assert_eq!((segment.name.as_str(), segment.board.arms()[0].name.as_str()), ("iced", "coffee"));
/// # Ok::<(), advmdp_formats::mdp_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Ranking {
    overall: Board,
    segments: Vec<Segment>,
    windows: Vec<Window>,
    notes: Vec<String>,
    fills_unseen: bool,
}

impl Ranking {
    /// Ranks a `file` that was read with `options`: all its rows, or those of one `state`. If the file is
    /// also there [by date](Preferences::by_date), the findings say whether its preferences changed.
    pub fn new(
        file: &Preferences,
        options: &PreferenceOptions,
        state: Option<&str>,
    ) -> Result<Self> {
        let states = file.states();
        let fills_unseen = file.fills_unseen(options);
        let mut notes = if fills_unseen { file.filled_notes() } else { file.notes().to_vec() };
        let place = |name: &str| {
            let name = spelling(name)?;
            let place = file.arms().iter().position(|arm| *arm == name);
            place.ok_or_else(|| unknown_name("arm", &name, file.arms()))
        };
        let anchor = options.anchor_name().map(place).transpose();
        let anchor = anchor.map_err(|error| error.at("`anchor`"))?;
        match state {
            Some(state) if states.is_empty() => {
                return Err(Error::new(
                    ErrorKind::UnknownName,
                    format!(
                        "the file has no column `state`; give --by the column in which `{}` is found",
                        printable(state)
                    ),
                ));
            }
            Some(state) if !states.iter().any(|known| known == state) => {
                return Err(unknown_name("state", state, states));
            }
            None if !options.has_segments() && !states.is_empty() => {
                notes.push("the rows of all states are taken together; --state ranks in one, and --by in each".to_owned());
            }
            _ => {}
        }
        let segments = if options.has_segments() && state.is_none() { states } else { &[] };
        let cells =
            (segments.len() + file.spans().len()) as f64 * file.arms().len().max(32).pow(2) as f64;
        limits::check(
            "segments and windows, times the square of the arms (at least 32)",
            cells,
            MOST_CELLS,
        )?;

        let rows = file.select(state)?;
        let board = |rows: &Selection| Board::new(rows, options, anchor);
        let overall = board(&rows)?;
        let mut ranking =
            Self { overall, segments: Vec::new(), windows: Vec::new(), notes, fills_unseen };
        for (name, rows) in segments.iter().zip(rows.by_state()) {
            ranking.segments.push(Segment { name: name.clone(), board: board(&rows)? });
        }
        if let Some(dated) = file.by_date() {
            let dated = dated.select(state)?;
            ranking.overall.check_for_change(&dated, options)?;
            for (segment, dated) in ranking.segments.iter_mut().zip(dated.by_state()) {
                segment.board.check_for_change(&dated, options)?;
            }
        }
        for (span, rows) in file.spans().iter().zip(rows.by_window()) {
            let board = board(&rows)?;
            ranking.windows.push(Window { from: span.from.clone(), to: span.to.clone(), board });
        }
        Ok(ranking)
    }

    /// The ranking of all the rows together.
    pub fn overall(&self) -> &Board {
        &self.overall
    }

    /// Each value of the column [`by`](PreferenceOptions::by), with its ranking over all times.
    pub fn segments(&self) -> &[Segment] {
        &self.segments
    }

    /// The first and last time of each of the [`windows`](PreferenceOptions::windows), with its ranking.
    pub fn windows(&self) -> &[Window] {
        &self.windows
    }

    /// What was ignored in the file, or looks like a slip.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Says so if the pairs without data count as even, and their results could give another arm the best Borda score.
    pub fn warning(&self) -> Option<String> {
        let (standings, arms) = (self.overall.standings(), self.overall.arms.len());
        let (rivals, unseen) = (standings.possible_leaders().len(), standings.unseen_pairs());
        let advice =
            if standings.duels().is_some() { " The ratings don't have this fault." } else { "" };
        (rivals > 0 && !self.fills_unseen).then(|| {
            format!(
                "the Borda scores are unreliable. An unseen pair counts as even, which pulls arms with few opponents towards 0.5, and the unseen pairs ({unseen} of {}) could put {rivals} of the other arms level with `{}` or above it.{advice} --unseen fit fills them in.",
                arms * (arms - 1) / 2,
                self.overall.arms[standings.order()[0].index()].name
            )
        })
    }

    /// What `advmdp rank --json` prints.
    pub fn to_json(&self) -> String {
        let with = |board: &Board, keys: &[(&str, &String)]| {
            let mut json = board.json();
            keys.iter().for_each(|(key, value)| json[key] = json!(value));
            json
        };
        let mut json = self.overall.json();
        json["segments"] = Value::from_iter(
            self.segments.iter().map(|Segment { name, board }| with(board, &[("segment", name)])),
        );
        json["windows"] = Value::from_iter(
            self.windows
                .iter()
                .map(|Window { from, to, board }| with(board, &[("from", from), ("to", to)])),
        );
        format!("{json:#}")
    }

    /// Writes a page that needs no network: the intervals, who beats whom, and the ratings over time.
    /// Its name must end in `.html`, so that a slip can't write over the votes.
    pub fn write_page(&self, path: impl AsRef<Path>, title: &str, scale: Scale) -> Result<()> {
        let path = path.as_ref();
        let is_page = path.extension().is_some_and(|ending| {
            ["html", "htm"].iter().any(|page| ending.eq_ignore_ascii_case(page))
        });
        ensure!(is_page, "the page's name must end in .html, and is {}", path.display());
        let notes: Vec<String> = self.notes.iter().cloned().chain(self.warning()).collect();
        let page = page(title, &self.overall, &self.segments, &self.windows, &notes, scale)?;
        mdp_core::checkpoint::write(path, page.as_bytes())
    }
}
