//! Comparison logs.

use foldhash::HashMap;
use mdp_core::{Result, ensure};

use crate::logs::details::{Details, Ending};
use crate::logs::replay::Replay;
use crate::logs::winner::{Winners, refuse_ties};
use crate::logs::words::{is_given, is_tie};
use crate::options::{PreferenceOptions, WinnerIs};
use crate::preferences::duel::{Duel, Outcome};
use crate::preferences::entries::{Evidence, Preferences, check_arms};
use crate::preferences::wins::{ONE_DUEL, Verdict, Weight, Wins, weight};
use crate::rows::cells::{arm, state};
use crate::rows::cursor::Rows;
use crate::rows::header::{Column, Kind, key};
use crate::text::lines::shown;
use crate::text::names::{Names, without_point};
use crate::text::numbers::truth;

/// Cells that stand for a missing arm. `NA` and `null` aren't here, as they are also real names.
const NO_ARM: [&str; 3] = ["n/a", "nan", "<na>"];

pub(crate) fn read(mut rows: Rows, options: &PreferenceOptions) -> Result<Preferences> {
    let own: &[&str] = match rows.kind {
        Kind::Winners if options.winner_is == Some(WinnerIs::Side) => &["winner", "loser", "tie"],
        Kind::Winners => &["winner", "loser", "tie", "winner_is"],
        Kind::Scores => &["left", "right", "scores"],
        Kind::Marks => &["left", "right", "tie"],
        Kind::Wins => &["left", "right", "wins", "tie"],
        _ => &["left", "right", "winner", "winner_is", "outcomes", "tie"],
    };
    let shared = ["top", "time", "windows", "repeat", "by", "skip", "cluster", "control"];
    options.allow(rows.kind.title(), &[own, &shared].concat())?;
    let mut options = options.clone();
    if rows.is_export {
        options.winner_is.get_or_insert(WinnerIs::Side);
    }
    let options = &options;
    let mut log = Log {
        options,
        wins: Wins::default(),
        winners: Winners::new(&rows, options),
        replay: options.windows.map(|windows| Replay::new(&rows, windows)),
        details: Details::new(&mut rows, options)?,
        undecided: HashMap::default(),
        left_out: LeftOut::default(),
    };
    while rows.advance()? {
        log.read_row(&rows)?;
    }
    log.finish(rows)
}

/// How many rows were left out, for each reason.
#[derive(Default)]
struct LeftOut {
    against_itself: u64,
    without_result: u64,
    without_arm: u64,
    skipped: u64,
}

impl LeftOut {
    fn notes(&self) -> impl Iterator<Item = String> {
        let reasons = [
            ("an arm meets itself", self.against_itself),
            ("they have no result", self.without_result),
            ("an arm is missing", self.without_arm),
            ("`skip` lists their result", self.skipped),
        ];
        let given = reasons.into_iter().filter(|&(_, count)| count > 0);
        given.map(|(reason, count)| format!("rows left out because {reason}: {count}"))
    }
}

/// What the rows so far have said.
struct Log<'a> {
    options: &'a PreferenceOptions,
    wins: Wins,
    winners: Winners,
    /// In a replay, duels wait here until the windows are known.
    replay: Option<Replay>,
    details: Option<Details>,
    /// The duels that `A` won, before it was known which side that is.
    undecided: HashMap<Duel, Weight>,
    left_out: LeftOut,
}

impl Log<'_> {
    #[inline]
    fn read_row(&mut self, rows: &Rows) -> Result<()> {
        if self.is_skipped(rows) {
            self.left_out.skipped += 1;
            return Ok(());
        }
        let is_tied = is_flagged_tie(rows)?;
        // Most rows only repeat cells that have been read before, and need no checks for blanks.
        let known_arms = self.known_arms(rows);
        let known_winner =
            if rows.kind == Kind::Outcomes { self.winners.known(rows) } else { None };
        let is_known = known_winner.is_some() || rows.kind == Kind::Winners && known_arms.is_some();
        if !is_known && self.has_no_result(rows, is_tied)? {
            self.left_out.without_result += 1;
            return Ok(());
        }
        let Some(arms) = (if known_arms.is_some() { known_arms } else { self.new_arms(rows)? })
        else {
            self.left_out.without_arm += 1;
            return Ok(());
        };
        let verdict = match rows.kind {
            _ if is_tied => Some(Outcome::Tie.into()),
            Kind::Outcomes => self.winners.read(rows, known_winner, arms, &self.wins.arms)?,
            Kind::Scores => {
                Some(higher(rows.number(Column::LeftScore)?, rows.number(Column::RightScore)?))
            }
            Kind::Marks => {
                Some(higher(mark(rows, Column::LeftMark)?, mark(rows, Column::RightMark)?))
            }
            _ => Some(Outcome::Left.into()),
        };
        let count =
            duels(rows, if rows.kind == Kind::Wins { Column::LeftWins } else { Column::Count })?;
        if arms[0] == arms[1] {
            self.left_out.against_itself += 1;
            return Ok(());
        }
        let duel = Duel { window: 0, state: state(rows, &mut self.wins.states)?, arms };
        match verdict {
            Some(verdict) if !verdict.is_whole() => {
                let decisive = verdict.decisive_part(count);
                self.count(rows, duel, Some(verdict.outcome), decisive)?;
                self.count(rows, duel, Some(Outcome::Tie), count - decisive)?;
            }
            _ => self.count(rows, duel, verdict.map(|verdict| verdict.outcome), count)?,
        }
        if rows.kind == Kind::Wins {
            self.count(rows, duel, Some(Outcome::Right), duels(rows, Column::RightWins)?)?;
            if !rows.text(Column::Tie).is_empty() && !rows.is_blank(Column::Tie) {
                self.count(rows, duel, Some(Outcome::Tie), duels(rows, Column::Tie)?)?;
            }
        }
        Ok(())
    }

    /// Counts `weight` duels. With no `outcome`, they were won by `A`.
    #[inline(always)]
    fn count(
        &mut self,
        rows: &Rows,
        duel: Duel,
        outcome: Option<Outcome>,
        weight: Weight,
    ) -> Result<()> {
        match outcome {
            Some(outcome) if self.replay.is_none() && self.details.is_none() => {
                self.wins.add(duel, outcome, weight);
                Ok(())
            }
            _ => self.put_off(rows, duel.state, duel.arms, outcome, weight),
        }
    }

    /// [`count`](Self::count), for duels that must be kept until the end. It takes a `Duel`'s fields,
    /// because passing the whole makes every row write one to memory, which costs a tenth of the time.
    #[inline(never)]
    fn put_off(
        &mut self,
        rows: &Rows,
        state: u32,
        arms: [u32; 2],
        outcome: Option<Outcome>,
        weight: Weight,
    ) -> Result<()> {
        let duel = Duel { window: 0, state, arms };
        let mut instants = None;
        match (&mut self.replay, outcome) {
            (Some(replay), _) => instants = Some(replay.add(rows, duel, outcome, weight)?),
            (None, Some(outcome)) => self.wins.add(duel, outcome, weight),
            (None, None) => {
                let sum = self.undecided.entry(duel).or_default();
                *sum = sum.saturating_add(weight);
            }
        }
        if let Some(details) = &mut self.details {
            details.add(rows, duel, outcome, weight, instants)?;
        }
        Ok(())
    }

    #[inline]
    fn is_skipped(&self, rows: &Rows) -> bool {
        use Column::{
            LeftMark, LeftScore, LeftWins, Loser, RightMark, RightScore, RightWins, Winner,
        };
        let Some(words) = &self.options.skip else { return false };
        let results =
            [Winner, Loser, LeftScore, RightScore, LeftMark, RightMark, LeftWins, RightWins];
        let mut cells =
            results.into_iter().filter(|&column| rows.has(column)).map(|it| rows.text(it));
        cells.any(|cell| words.iter().any(|word| is_given(cell, word)))
    }

    #[inline(never)]
    fn has_no_result(&self, rows: &Rows, is_tied: bool) -> Result<bool> {
        let are_blank = |left, right| rows.is_blank(left) && rows.is_blank(right);
        Ok(match rows.kind {
            Kind::Outcomes => !is_tied && self.winners.is_absent(rows),
            Kind::Scores => are_blank(Column::LeftScore, Column::RightScore),
            Kind::Wins => are_blank(Column::LeftWins, Column::RightWins),
            // With neither arm marked, the row is a tie unless its column of ties says otherwise.
            Kind::Marks if rows.has(Column::Tie) => {
                let is_marked = |column| mark(rows, column).map(|mark| mark != 0.0);
                !(is_marked(Column::LeftMark)?
                    || is_marked(Column::RightMark)?
                    || is_marked(Column::Tie)?)
            }
            Kind::Marks => are_blank(Column::LeftMark, Column::RightMark),
            _ => {
                let takes_any_name = self.options.winner_is == Some(WinnerIs::Name);
                let is_missing = |column| {
                    rows.is_blank(column) && (!takes_any_name || rows.text(column).is_empty())
                };
                is_missing(Column::Winner) || is_missing(Column::Loser)
            }
        })
    }

    /// The numbers of the row's arms, if both have come before in this spelling.
    #[inline(always)]
    fn known_arms(&self, rows: &Rows) -> Option<[u32; 2]> {
        let [left, right] = arm_columns(rows.kind);
        Some([self.wins.arms.find(rows.raw(left))?, self.wins.arms.find(rows.raw(right))?])
    }

    /// The numbers of the row's arms, unless one is missing.
    #[inline(never)]
    fn new_arms(&mut self, rows: &Rows) -> Result<Option<[u32; 2]>> {
        let [left, right] = arm_columns(rows.kind);
        let arms = &mut self.wins.arms;
        let is_missing =
            |column| NO_ARM.iter().any(|word| rows.text(column).eq_ignore_ascii_case(word));
        if (is_missing(left) || is_missing(right)) && self.options.winner_is != Some(WinnerIs::Name)
        {
            return Ok(None);
        }
        Ok(Some([arm(rows, left, arms)?, arm(rows, right, arms)?]))
    }

    #[inline(never)]
    fn finish(self, rows: Rows) -> Result<Preferences> {
        let Self { options, mut wins, winners, replay, details, undecided, left_out } = self;
        let unread = left_out.without_result + left_out.without_arm + left_out.skipped;
        ensure!(
            unread == 0 || !wins.arms.names.is_empty(),
            "none of the {unread} rows has a result"
        );
        check_arms(&wins.arms, rows.first_line)?;
        let side_of_a = winners.letters.finish()?;
        for (duel, weight) in undecided {
            wins.add(duel, side_of_a, weight);
        }
        let numbers_note = winners.finish(&rows, &wins.arms)?;
        if rows.kind == Kind::Winners {
            refuse_ties(&wins.arms)?;
        }
        if unread > 0 {
            refuse_widened(&wins.arms)?;
        }
        let evidence = Evidence::Duels { has_sides: rows.kind != Kind::Winners };
        let is_weight = |title: &&str| options.repeat.is_none() && key(title).eq(key("weight"));
        let weight_note = rows.title(Column::Count).filter(is_weight).map(|title| {
            format!(
                "each row counts as many duels as its {} says; --repeat none counts each once",
                shown(title)
            )
        });
        let unused_dates = rows.header.dates().filter(|&it| Some(it) != rows.title(Column::State));
        let dates = rows.title(Column::Time).or(unused_dates).map(str::to_owned);
        let mut notes = rows.finish()?;
        notes.extend(numbers_note.into_iter().chain(weight_note).chain(left_out.notes()));
        let cut = |replay: Replay| replay.finish(side_of_a, options.top, &mut wins, &mut notes);
        let windows = replay.map(cut).transpose()?;
        let arms = wins.arms.names.clone();
        let states = wins.states.names.clone();
        let mut preferences = wins.finish(options.top, evidence, notes)?;
        if let Some(details) = details {
            let ending =
                Ending { side_of_a, windows: windows.as_ref(), arms: &arms, states: &states };
            details.finish(&ending, options, &mut preferences)?;
        }
        if let Some(windows) = windows {
            preferences.spans = windows.spans;
            preferences.starts = windows.starts;
        }
        preferences.dates = dates;
        Ok(preferences)
    }
}

fn arm_columns(kind: Kind) -> [Column; 2] {
    match kind {
        Kind::Winners => [Column::Winner, Column::Loser],
        _ => [Column::Left, Column::Right],
    }
}

/// Refuses the arms of a log with gaps if one is both `3` and `3.0`.
fn refuse_widened(arms: &Names) -> Result<()> {
    for name in &arms.names {
        let whole = without_point(name);
        ensure!(
            whole == name || arms.find(whole).is_none(),
            "{} and {} may be one arm, as a data frame writes whole numbers with a point in a column that has gaps; write them alike",
            shown(whole),
            shown(name)
        );
    }
    Ok(())
}

/// Whether a column beside the winner says that the duel was a tie.
#[inline(always)]
fn is_flagged_tie(rows: &Rows) -> Result<bool> {
    if rows.has(Column::Remark) && is_tie(rows.text(Column::Remark)) {
        return Ok(true);
    }
    if !rows.has(Column::Tie) || matches!(rows.kind, Kind::Wins | Kind::Marks) {
        return Ok(false);
    }
    let cell = rows.text(Column::Tie);
    if cell.is_empty() || rows.is_blank(Column::Tie) {
        return Ok(false);
    }
    truth(cell).or_else(|| is_tie(cell).then_some(true)).ok_or_else(|| {
        let fault =
            "should be true or false, or 1 or 0; if the column isn't about ties, give --tie none";
        rows.fault(Column::Tie, fault)
    })
}

/// The duels that `column` counts, times the row's own count.
#[inline(always)]
fn duels(rows: &Rows, column: Column) -> Result<Weight> {
    if !rows.has(column) {
        return Ok(ONE_DUEL);
    }
    let checked = |column, count| weight(count).map_err(|fault| rows.fault(column, fault));
    let mut count = rows.number(column)?;
    if column != Column::Count && rows.has(Column::Count) {
        let repeats = rows.number(Column::Count)?;
        checked(Column::Count, repeats)?;
        count *= repeats;
    }
    checked(column, count)
}

/// The number in a column such as `winner_model_a`, where true is 1 and a blank is 0.
fn mark(rows: &Rows, column: Column) -> Result<f64> {
    match truth(rows.text(column)) {
        Some(is_marked) => Ok(f64::from(is_marked)),
        None if rows.is_blank(column) => Ok(0.0),
        None => rows.number(column),
    }
}

fn higher(left: f64, right: f64) -> Verdict {
    left.partial_cmp(&right).map_or(Outcome::Tie, Outcome::of).into()
}
