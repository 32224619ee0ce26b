//! Putting a log's times in order.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::strtime;
use jiff::tz::Offset;
use mdp_core::{Error, Result};

use crate::preferences::wins::Replay;
use crate::rows::cursor::Rows;
use crate::rows::header::Column;
use crate::text::lines::{cell_error, shown};
use crate::text::names::Names;
use crate::text::numbers::number;

/// Dates that can be read in only one way, beside those of ISO 8601.
const PLAIN: [&str; 10] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%b %d %Y",
    "%B %d %Y",
];
const DAY_FIRST: [&str; 3] = ["%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y"];
const MONTH_FIRST: [&str; 3] = ["%m/%d/%Y", "%m.%d.%Y", "%m-%d-%Y"];
const CLOCKS: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];

/// Reads a number as something else, and gives a key that sorts it so.
type OtherMeaning = fn(&str) -> Option<i64>;

const OTHER_MEANINGS: [(&str, OtherMeaning); 5] = [
    ("a month and a year", |cell| dotted(cell).and_then(|[month, year]| day(year, month, 1))),
    ("a year and a month", |cell| dotted(cell).and_then(|[year, month]| day(year, month, 1))),
    ("a day, a month and a year", |cell| packed(cell).and_then(|[d, m, y]| day(y, m, d))),
    ("a month, a day and a year", |cell| packed(cell).and_then(|[m, d, y]| day(y, m, d))),
    ("epoch seconds and milliseconds, or finer units", |cell| {
        let value = read(cell)?.instants[0]?;
        let mut nanoseconds = [0, 3, 6, 9].into_iter().map(|digits| value / 10_i128.pow(digits));
        nanoseconds
            .find(|at| (3 * 10_i128.pow(17)..4 * 10_i128.pow(18)).contains(at))
            .map(|at| at as i64)
    }),
];

fn dotted(cell: &str) -> Option<[i64; 2]> {
    let (before, after) = cell.split_once('.')?;
    Some([before.parse().ok()?, after.parse().ok()?])
}

/// The parts of `31122024`.
fn packed(cell: &str) -> Option<[i64; 3]> {
    cell.parse().ok().map(|all: i64| [all / 1_000_000, all / 10_000 % 100, all % 10_000])
}

fn day(year: i64, month: i64, day: i64) -> Option<i64> {
    let is_date =
        (1900..2100).contains(&year) && (1..=12).contains(&month) && (1..=31).contains(&day);
    is_date.then(|| (year * 100 + month) * 100 + day)
}

/// What a time is measured against.
#[derive(Clone, Copy, PartialEq)]
enum Scale {
    Number,
    Local,
    Universal,
}

/// A cell in nanoseconds since 1970, with the day first and with the month first.
struct Reading {
    instants: [Option<i128>; 2],
    scale: Scale,
}

/// The different cells of the time column. They are read at the end, since one date such as
/// 25/12/2024 settles the order of day and month for all.
#[derive(Default)]
pub(crate) struct Times {
    cells: Names,
    lines: Vec<u64>,
    column: String,
}

impl Times {
    /// The number of the row's time.
    pub(crate) fn number(&mut self, rows: &Rows) -> u32 {
        if self.lines.is_empty() {
            self.column = shown(rows.title(Column::Time).unwrap_or_default());
        }
        let number = self.cells.number(rows.text(Column::Time));
        self.lines.resize_with(self.cells.names.len(), || rows.line());
        number
    }

    /// Puts the times in order, for a cut into `windows`.
    pub(crate) fn replay(self, windows: usize, notes: &mut Vec<String>) -> Result<Replay> {
        let unreadable =
            "is not a time; write it like 2024-12-31 or 2024-12-31T23:59:00Z, or in epoch seconds";
        let cells = self.cells.names.iter().enumerate();
        let readings: Vec<Reading> = cells
            .map(|(index, cell)| read(cell).ok_or_else(|| self.fault(index, unreadable)))
            .collect::<Result<_>>()?;
        self.check_scales(&readings, notes)?;
        self.check_numbers(&readings)?;
        self.check_zones(&readings)?;
        let order = self.day_or_month(&readings)?;
        let instants: Vec<_> = readings.iter().map(|reading| reading.instants[order]).collect();
        let cells = || instants.iter().zip(&self.cells.names);
        if let Some(((_, first), (_, last))) = cells().min().zip(cells().max()) {
            notes.push(format!("the replay runs from {} to {}", shown(first), shown(last)));
        }
        let mut sorted = instants.clone();
        sorted.sort_unstable();
        sorted.dedup();
        let places = instants.iter().map(|at| sorted.partition_point(|other| other < at) as u32);
        Ok(Replay { places: places.collect(), times: self.cells.names, windows })
    }

    /// Numbers of any unit are in order among themselves, but beside dates only seconds are.
    fn check_scales(&self, readings: &[Reading], notes: &mut Vec<String>) -> Result<()> {
        const SECONDS_FROM_1973_TO_5138: std::ops::Range<i128> = 10_i128.pow(17)..10_i128.pow(20);
        let has = |scale| readings.iter().any(|reading| reading.scale == scale);
        let is_odd = |reading: &Reading| {
            reading.scale == Scale::Number
                && reading.instants[0].is_some_and(|at| !SECONDS_FROM_1973_TO_5138.contains(&at))
        };
        if let Some(index) = readings.iter().position(is_odd)
            && (has(Scale::Local) || has(Scale::Universal))
        {
            return Err(self.fault(index, "is a number among dates, and not epoch seconds"));
        }
        if has(Scale::Local) && (has(Scale::Universal) || has(Scale::Number)) {
            notes.push("some times have no offset from UTC, and are taken as UTC".to_owned());
        }
        Ok(())
    }

    /// A zone's name gives no offset here, so such times are in order only within one zone.
    fn check_zones(&self, readings: &[Reading]) -> Result<()> {
        let zone = |index: usize| {
            let zone = self.cells.names[index].split_once('[').map(|parts| parts.1);
            zone.filter(|_| readings[index].scale == Scale::Local)
        };
        match (0..readings.len()).find(|&index| zone(index).is_some()) {
            Some(first) if (0..readings.len()).any(|index| zone(index) != zone(first)) => Err(self.fault(
                first,
                "names a zone but no offset, and other times are from elsewhere; write each like 2024-12-31T23:59:00-05:00",
            )),
            _ => Ok(()),
        }
    }

    /// Refuses a column of numbers that would be in another order if they meant something else.
    fn check_numbers(&self, readings: &[Reading]) -> Result<()> {
        if readings.iter().any(|reading| reading.scale != Scale::Number) {
            return Ok(());
        }
        let mut order: Vec<usize> = (0..readings.len()).collect();
        order.sort_by_key(|&index| readings[index].instants[0]);
        for (meaning, as_other) in OTHER_MEANINGS {
            let others = order.iter().map(|&index| as_other(&self.cells.names[index]));
            let Some(others) = others.collect::<Option<Vec<i64>>>() else { continue };
            let value = |place: usize| readings[order[place]].instants[0];
            let differs = |&place: &usize| {
                others[place - 1].cmp(&others[place]) != value(place - 1).cmp(&value(place))
            };
            if let Some(place) = (1..order.len()).find(differs) {
                let fault = format!(
                    "and {} are in one order as numbers, and in another as {meaning}; write times like 2024-12-31, or all in epoch seconds",
                    shown(&self.cells.names[order[place]])
                );
                return Err(self.fault(order[place - 1], &fault));
            }
        }
        Ok(())
    }

    /// 0 if the day comes first, and 1 if the month does.
    fn day_or_month(&self, readings: &[Reading]) -> Result<usize> {
        let against = |order: usize| readings.iter().position(|it| it.instants[order].is_none());
        let differs = readings.iter().position(|it| it.instants[0] != it.instants[1]);
        match (against(0), against(1), differs) {
            (Some(month_first), Some(day_first), _) => Err(self.fault(
                day_first,
                &format!(
                    "has the day first, but {} on line {} has the month first; write dates like 2024-12-31",
                    shown(&self.cells.names[month_first]),
                    self.lines[month_first]
                ),
            )),
            (None, None, Some(index)) => Err(self.fault(
                index,
                "may have the day or the month first, and no other date tells which; write dates like 2024-12-31",
            )),
            (month_first, ..) => Ok(usize::from(month_first.is_some())),
        }
    }

    fn fault(&self, index: usize, fault: &str) -> Error {
        let place = format!("line {}, column {}", self.lines[index], self.column);
        cell_error(&self.cells.names[index], fault).at(place)
    }
}

fn read(cell: &str) -> Option<Reading> {
    let certain = |instant: i128, scale| Some(Reading { instants: [Some(instant); 2], scale });
    if let Ok(whole) = cell.parse::<i64>() {
        return certain(i128::from(whole) * 1_000_000_000, Scale::Number);
    }
    if let Ok(seconds) = number(cell) {
        return certain((seconds * 1e9) as i128, Scale::Number);
    }
    let zoned = match cell.rsplit_once(' ') {
        Some((local, "UTC" | "GMT" | "Z")) => Some(format!("{local}Z")),
        Some((local, offset)) if offset.starts_with(['+', '-']) => Some(format!("{local}{offset}")),
        _ => None,
    };
    if let Ok(instant) = zoned.as_deref().unwrap_or(cell).parse::<Timestamp>() {
        return certain(instant.as_nanosecond(), Scale::Universal);
    }
    let plain = || parse(cell, &PLAIN).or_else(|| parse(&format!("{cell}-01"), &["%Y-%m-%d"]));
    if let Some(instant) = cell.parse().ok().and_then(as_utc).or_else(plain) {
        return certain(instant, Scale::Local);
    }
    let instants = [parse(cell, &DAY_FIRST), parse(cell, &MONTH_FIRST)];
    (instants != [None; 2]).then_some(Reading { instants, scale: Scale::Local })
}

/// A date in one of `formats`, with a year of four digits, and perhaps a time of day after it.
fn parse(cell: &str, formats: &[&str]) -> Option<i128> {
    formats.iter().find_map(|format| {
        let (date, length) = strtime::BrokenDownTime::parse_prefix(format, cell).ok()?;
        let date: Date = date.to_date().ok().filter(|date| date.year() >= 1000)?;
        let time = match cell.get(length..)?.trim_start_matches([' ', ',', 'T']) {
            "" => Time::midnight(),
            clock => CLOCKS.iter().find_map(|format| Time::strptime(format, clock).ok())?,
        };
        as_utc(date.to_datetime(time))
    })
}

fn as_utc(time: DateTime) -> Option<i128> {
    Offset::UTC.to_timestamp(time).ok().map(Timestamp::as_nanosecond)
}
