//! A log that is cut into windows of time, in memory that grows with the windows and not the times.

use foldhash::HashMap;
use mdp_core::Result;

use crate::logs::cuts;
use crate::logs::spool::{Dated, Spool};
use crate::logs::survey::Survey;
use crate::preferences::duel::{Duel, Outcome};
use crate::preferences::entries::Span;
use crate::preferences::wins::{Weight, Wins};
use crate::rows::cursor::Rows;
use crate::rows::header::Column;
use crate::text::lines::shown;
use crate::text::names::Names;

/// How many groups of duels are added up in memory before they go to the spool.
const MOST_RECENT: usize = 1 << 14;

/// Duels that are alike in all ways.
#[derive(PartialEq, Eq, Hash)]
struct Group {
    /// A number among the recent times.
    time: u32,
    duel: Duel,
    outcome: Option<Outcome>,
}

/// A time, and how it is written.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Written {
    instant: i128,
    text: Vec<u8>,
}

/// How a log was cut.
pub(crate) struct Windows {
    pub(crate) spans: Vec<Span>,
    /// The first instant of each window.
    pub(crate) starts: Vec<i128>,
    /// Which of a time's two instants holds.
    order: usize,
}

impl Windows {
    /// The window of a time at which there was a duel, given with the day first and with the month first.
    pub(crate) fn of(&self, instants: [i128; 2]) -> u32 {
        self.starts.partition_point(|&start| start <= self.instant(instants)) as u32 - 1
    }

    /// The one that holds, of a time's instants with the day first and with the month first.
    pub(crate) fn instant(&self, instants: [i128; 2]) -> i128 {
        instants[self.order]
    }
}

pub(crate) struct Replay {
    windows: usize,
    survey: Survey,
    recent: HashMap<Group, Weight>,
    recent_times: Names,
    /// Each of the recent times, with the day first and with the month first.
    recent_instants: Vec<[i128; 2]>,
    spool: Spool,
    /// Each arm's duels.
    compared: Vec<Weight>,
}

impl Replay {
    pub(crate) fn new(rows: &Rows, windows: usize) -> Self {
        Self {
            windows,
            survey: Survey::new(rows.title(Column::Time).unwrap_or_default()),
            recent: HashMap::default(),
            recent_times: Names::default(),
            recent_instants: Vec::new(),
            spool: Spool::new(),
            compared: Vec::new(),
        }
    }

    /// Counts `weight` duels at the row's time, and gives its instants. With no `outcome`, they were won by `A`.
    #[inline(never)]
    pub(crate) fn add(
        &mut self,
        rows: &Rows,
        duel: Duel,
        outcome: Option<Outcome>,
        weight: Weight,
    ) -> Result<[i128; 2]> {
        let cell = rows.text(Column::Time);
        let time = self.recent_times.number(cell);
        if time as usize == self.recent_instants.len() {
            self.recent_instants.push(self.survey.read(cell, rows.line())?);
        }
        let sum = self.recent.entry(Group { time, duel, outcome }).or_default();
        *sum = sum.saturating_add(weight);
        let instants = self.recent_instants[time as usize];
        if self.recent.len() == MOST_RECENT {
            self.put_aside()?;
        }
        Ok(instants)
    }

    fn put_aside(&mut self) -> Result<()> {
        for (Group { time, duel, outcome }, weight) in self.recent.drain() {
            if weight == 0 {
                continue;
            }
            for arm in duel.arms.map(|arm| arm as usize) {
                self.compared.resize(self.compared.len().max(arm + 1), 0);
                self.compared[arm] = self.compared[arm].saturating_add(weight);
            }
            let instants = self.recent_instants[time as usize];
            let time = self.recent_times.names[time as usize].as_bytes();
            self.spool.push(&Dated { time, instants, duel, outcome, weight })?;
        }
        self.recent_times = Names::default();
        self.recent_instants.clear();
        Ok(())
    }

    /// Cuts the duels among the `top` arms into windows, and counts each in `wins`.
    pub(crate) fn finish(
        mut self,
        side_of_a: Outcome,
        top: Option<usize>,
        wins: &mut Wins,
        notes: &mut Vec<String>,
    ) -> Result<Windows> {
        self.put_aside()?;
        let order = self.survey.finish(notes)?;
        self.compared.resize(wins.arms.names.len(), 0);
        let (_, places) = wins.most_compared(&self.compared, top)?;
        let is_kept = |duel: Duel| duel.arms.iter().all(|&arm| places[arm as usize].is_some());
        let starts = cuts::starts(self.windows, |see: &mut dyn FnMut(i128, Weight)| {
            self.spool.for_each(|dated| {
                if is_kept(dated.duel) {
                    see(dated.instants[order], dated.weight);
                }
            })
        })?;

        let mut firsts = vec![Written { instant: i128::MAX, text: Vec::new() }; starts.len()];
        let mut lasts = vec![Written { instant: i128::MIN, text: Vec::new() }; starts.len()];
        let windows = Windows { spans: Vec::new(), starts, order };
        self.spool.for_each(|dated| {
            // The duels of the arms that `top` drops are counted too, since they decide which those are.
            let mut duel = dated.duel;
            if is_kept(duel) {
                let instant = dated.instants[order];
                duel.window = windows.of(dated.instants);
                let window = duel.window as usize;
                let written = || Written { instant, text: dated.time.to_vec() };
                if instant <= firsts[window].instant {
                    firsts[window] = written().min(firsts[window].clone());
                }
                if instant >= lasts[window].instant {
                    lasts[window] = written().max(lasts[window].clone());
                }
            }
            wins.add(duel, dated.outcome.unwrap_or(side_of_a), dated.weight);
        })?;
        let text = |time: &Written| String::from_utf8_lossy(&time.text).into_owned();
        let span = |(first, last)| Span { from: text(first), to: text(last) };
        let spans: Vec<Span> = firsts.iter().zip(&lasts).map(span).collect();
        if let Some((first, last)) = spans.first().zip(spans.last()) {
            notes.push(format!("the log runs from {} to {}", shown(&first.from), shown(&last.to)));
        }
        Ok(Windows { spans, ..windows })
    }
}
