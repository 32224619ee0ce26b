//! The plots of the status page.

use advmdp_report::{Line, Panel, Pen, Point};

use super::timeline::{Period, Timeline};
use super::watch::{Segment, Status};

/// The most arms that a plot shows.
pub(super) const MOST_LINES: usize = 12;

/// A time as people read it.
pub(super) fn when(time: impl TryInto<jiff::Timestamp>) -> String {
    time.try_into().unwrap_or_default().strftime("%Y-%m-%d %H:%M:%S UTC").to_string()
}

pub(super) fn at_millisecond(time: i64) -> jiff::Timestamp {
    jiff::Timestamp::from_millisecond(time).unwrap_or_default()
}

/// The horizontal axis, in a unit that suits the timeline's span.
struct Clock {
    start: i64,
    milliseconds: i64,
    unit: &'static str,
}

impl Clock {
    const UNITS: [(i64, &str); 3] =
        [(86_400_000, "days"), (3_600_000, "hours"), (60_000, "minutes")];

    fn of(timeline: &Timeline) -> Option<Self> {
        let start = *timeline.periods.first_key_value()?.0;
        let span = timeline.periods.last_key_value()?.0 - start;
        let fitting = Self::UNITS.into_iter().find(|(length, _)| span >= 3 * length);
        let (milliseconds, unit) = fitting.unwrap_or((1000, "seconds"));
        Some(Self { start, milliseconds, unit })
    }

    fn read(&self, time: i64) -> f64 {
        (time - self.start) as f64 / self.milliseconds as f64
    }
}

/// The plots over time, in which an arm has the same pen throughout.
pub(super) struct Plots<'a> {
    status: &'a Status,
    segment: &'a Segment,
    clock: Clock,
    /// The best arms, by name, so that their pens stay when they change places.
    arms: Vec<&'a String>,
}

impl<'a> Plots<'a> {
    /// There are none until something has happened.
    pub(super) fn new(status: &'a Status, segment: &'a Segment) -> Option<Self> {
        let best = segment.ranking.arms.iter().take(MOST_LINES);
        let mut arms = Vec::from_iter(best.map(|arm| &arm.name));
        arms.sort();
        Some(Self { status, segment, clock: Clock::of(&status.timeline)?, arms })
    }

    pub(super) fn scores(&self) -> Option<Panel> {
        self.by_arm("Borda score", |arm, period, x| {
            let score = period.scores.get(&self.segment.name)?.get(arm)?;
            let leads = self.segment.ranking.arms[0].name == arm;
            Some(Point { x, y: score.borda, band: leads.then_some(score.low..score.high) })
        })
    }

    pub(super) fn shares(&self) -> Option<Panel> {
        self.by_arm("% of asks that show it", |arm, period, x| {
            percentage(x, period.arms.get(arm).map_or(0, |traffic| traffic.asks), period)
        })
    }

    pub(super) fn answers(&self) -> Option<Panel> {
        let points = self.points(|period, x| percentage(x, period.all.answers, period));
        let line = Line { label: "all asks".to_owned(), pen: Pen::Numbered(0), points };
        self.panel("% of asks that have had a vote", vec![line])
    }

    fn points(&self, point: impl Fn(&Period, f64) -> Option<Point>) -> Vec<Point> {
        let periods = self.status.timeline.periods.iter();
        periods.filter_map(|(&start, period)| point(period, self.clock.read(start))).collect()
    }

    fn by_arm(
        &self,
        y_label: &str,
        point: impl Fn(&str, &Period, f64) -> Option<Point>,
    ) -> Option<Panel> {
        let lines = self.arms.iter().enumerate().map(|(number, &arm)| Line {
            label: arm.clone(),
            pen: Pen::Numbered(number),
            points: self.points(|period, x| point(arm, period, x)),
        });
        self.panel(y_label, lines.collect())
    }

    fn panel(&self, y_label: &str, lines: Vec<Line>) -> Option<Panel> {
        if lines.iter().all(|line| line.points.len() < 2) {
            return None;
        }
        let changes = self.status.changes.iter();
        let times = changes.filter_map(|change| jiff::Timestamp::try_from(change.time).ok());
        // The changes within a warm start are from before the plot begins.
        let marks = times.map(|time| self.clock.read(time.as_millisecond()));
        Some(Panel {
            x_label: format!(
                "{} since {}",
                self.clock.unit,
                when(at_millisecond(self.clock.start))
            ),
            y_label: y_label.to_owned(),
            marks: marks.filter(|&mark| mark >= 0.0).collect(),
            lines,
            ..Panel::default()
        })
    }
}

/// The point for `part` of a period's asks, if it has any.
fn percentage(x: f64, part: u64, period: &Period) -> Option<Point> {
    (period.all.asks > 0).then(|| Point::new(x, 100.0 * part as f64 / period.all.asks as f64))
}
