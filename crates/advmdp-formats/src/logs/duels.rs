//! Comparison logs.

use mdp_core::Result;

use crate::logs::times::Times;
use crate::logs::winner::{Winners, refuse_ties};
use crate::options::PreferenceOptions;
use crate::preferences::entries::{Preferences, check_arms};
use crate::preferences::wins::{ONE_DUEL, Outcome, Replay, Wins, weight};
use crate::rows::cells::{arm, state};
use crate::rows::cursor::Rows;
use crate::rows::header::{Column, Kind};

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
    let (mut wins, mut winners) = (Wins::default(), Winners::new(options.winner_is));
    let (mut times, mut against_itself) = (Times::default(), 0_u64);
    while rows.advance()? {
        let pair = [arm(&rows, sides[0], &mut wins.arms)?, arm(&rows, sides[1], &mut wins.arms)?];
        let outcome = match rows.kind {
            Kind::Winners => Outcome::Left,
            Kind::Scores => higher_score(&rows)?,
            _ => winners.read(&rows, pair, &wins.arms)?,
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
            let state = state(&rows, &mut wins.states)?;
            wins.add((time, state), pair, outcome, weight);
        }
    }
    check_arms(&wins.arms, rows.first_line)?;
    winners.finish(&wins.arms)?;
    if rows.kind == Kind::Winners {
        refuse_ties(&wins.arms)?;
    }
    let mut notes = rows.finish()?;
    if against_itself > 0 {
        notes.push(format!("rows left out because an arm meets itself: {against_itself}"));
    }
    let replay = options
        .windows
        .map(|windows| times.order(&mut notes).map(|places| Replay { places, windows }));
    wins.finish(options.top, replay.transpose()?, notes)
}

fn higher_score(rows: &Rows) -> Result<Outcome> {
    let (left, right) = (rows.number(Column::LeftScore)?, rows.number(Column::RightScore)?);
    Ok(left.partial_cmp(&right).map_or(Outcome::Tie, Outcome::of))
}
