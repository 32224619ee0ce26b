//! Comparison logs.

use mdp_core::Result;

use crate::header::{Column, Kind};
use crate::names::Names;
use crate::preferences::check_arms;
use crate::rows::Rows;
use crate::tally::{NO_STATE, ONE_DUEL, Outcome, Replay, Tally, weight};
use crate::times::Times;
use crate::winner::{Winners, refuse_ties};
use crate::{PreferenceOptions, Preferences};

pub(crate) fn read(mut rows: Rows, options: &PreferenceOptions) -> Result<Preferences> {
    let (sides, allowed): (_, &[&str]) = match rows.kind {
        Kind::Winners => ([Column::Winner, Column::Loser], &["winner", "top", "time"]),
        Kind::Scores => {
            ([Column::Left, Column::Right], &["left", "right", "scores", "top", "time"])
        }
        _ => (
            [Column::Left, Column::Right],
            &["left", "right", "winner", "winner_is", "top", "time"],
        ),
    };
    options.allow(rows.kind.title(), allowed)?;
    let (mut tally, mut winners) = (Tally::default(), Winners::new(options.winner_is));
    let (mut times, mut against_itself) = (Times::default(), 0_u64);
    while rows.advance()? {
        let pair = [arm(&rows, sides[0], &mut tally.arms)?, arm(&rows, sides[1], &mut tally.arms)?];
        let outcome = match rows.kind {
            Kind::Winners => Outcome::Left,
            Kind::Scores => higher_score(&rows)?,
            _ => winners.read(&rows, pair, &tally.arms)?,
        };
        let weight = if rows.has(Column::Count) {
            weight(rows.number(Column::Count)?).map_err(|fault| rows.fault(Column::Count, fault))?
        } else {
            ONE_DUEL
        };
        let time = if rows.has(Column::Time) { times.number(&rows) } else { 0 };
        if pair[0] == pair[1] {
            against_itself += 1;
        } else {
            let state = state(&rows, &mut tally.states)?;
            tally.add((time, state), pair, outcome, weight);
        }
    }
    check_arms(&tally.arms, rows.first_line)?;
    winners.finish(&tally.arms)?;
    if rows.kind == Kind::Winners {
        refuse_ties(&tally.arms)?;
    }
    let mut notes = rows.finish()?;
    if against_itself > 0 {
        notes.push(format!("rows left out because an arm meets itself: {against_itself}"));
    }
    let replay = options
        .windows
        .map(|windows| times.order(&mut notes).map(|places| Replay { places, windows }));
    tally.finish(options.top, replay.transpose()?, notes)
}

/// The number of the row's arm in `column`.
#[inline(always)]
pub(crate) fn arm(rows: &Rows, column: Column, arms: &mut Names) -> Result<u32> {
    arms.find(rows.raw(column)).map_or_else(|| respelt_arm(rows, column, arms), Ok)
}

/// [`arm`], for a name that is new or isn't written as it is stored.
#[inline(never)]
fn respelt_arm(rows: &Rows, column: Column, arms: &mut Names) -> Result<u32> {
    if let Some(arm) = arms.find(rows.text(column)) {
        return Ok(arm);
    }
    match &*rows.arm(column)? {
        "*" => Err(rows.fault(column, "stands for any arm only in a table of transitions")),
        name if rows.kind == Kind::Winners && is_title(rows, name) => Err(rows.fault(
            column,
            "is the name of a column, so this line looks like another header; make it the same as the first, or remove it",
        )),
        name => Ok(arms.number(name)),
    }
}

fn is_title(rows: &Rows, name: &str) -> bool {
    let titles = [Column::Winner, Column::Loser].map(|column| rows.title(column));
    titles.into_iter().flatten().any(|title| title.eq_ignore_ascii_case(name))
}

/// The number of the row's state.
#[inline]
pub(crate) fn state(rows: &Rows, states: &mut Names) -> Result<u32> {
    match rows.text(Column::State) {
        "" => Ok(NO_STATE),
        "*" => Err(rows.fault(Column::State, "is not a state; an empty cell stands for any state")),
        _ => Ok(states.number(&rows.id(Column::State)?)),
    }
}

fn higher_score(rows: &Rows) -> Result<Outcome> {
    let (left, right) = (rows.number(Column::LeftScore)?, rows.number(Column::RightScore)?);
    Ok(left.partial_cmp(&right).map_or(Outcome::Tie, Outcome::of))
}
