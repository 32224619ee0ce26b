//! Panels of lines with bands, and their legend.

use std::ops::Range;

use crate::axis::Axis;
use crate::drawing::{Anchor, Colour, Dashes, Drawing, Font, Position, Stroke};
use crate::numbers::tick;

pub(crate) const WIDTH: f64 = 960.0;
/// What a phone shows without shrinking the labels.
pub(crate) const PHONE_WIDTH: f64 = 360.0;
const PANEL_HEIGHT: f64 = 340.0;
const LEGEND_ROW: f64 = 22.0;
const LEGEND_MARGIN: f64 = 60.0;
const PHONE_LEGEND_MARGIN: f64 = 8.0;
/// The characters of a title or of a legend's entry that fit across a phone.
const PHONE_CHARACTERS: usize = 42;
/// The height of each further line of a text that is wrapped.
const TEXT_LINE: f64 = 16.0;
const PHONE_STEPS: usize = 5;
const MOST_STEPS: usize = 7;
/// The few points of a sweep are marked, where a curve's many are not.
const MOST_DOTS: usize = 20;
const TITLE: Font = Font { size: 14, most_characters: 64 };
const LABEL: Font = Font { size: 13, most_characters: 64 };
const TICK: Font = Font { size: 12, most_characters: 12 };
const LEGEND: Font = Font { size: 13, most_characters: 110 };

/// The patterns that take over when the colours run out.
const DASHES: [Option<Dashes>; 4] = [
    None,
    Some(Dashes { dash: 9, gap: 4 }),
    Some(Dashes { dash: 4, gap: 3 }),
    Some(Dashes { dash: 16, gap: 8 }),
];

/// How a line looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pen {
    /// The pens go through the colours, and then through them again with other dashes.
    Numbered(usize),
    /// For a baseline. On linear axes it may run off the top, so as not to flatten the other lines.
    Grey,
    /// For a theorem's rate. It doesn't stretch the axes.
    Guide(usize),
}

impl Pen {
    /// How many numbered pens differ in colour.
    pub const COLOURS: usize = Colour::PALETTE.len();
    /// How many numbered pens look different.
    pub const DISTINCT: usize = Self::COLOURS * DASHES.len();

    fn stroke(self) -> Stroke {
        match self {
            Self::Numbered(number) => Stroke {
                colour: Colour::PALETTE[number % Self::COLOURS],
                width: 2.0,
                dashes: DASHES[number / Self::COLOURS % DASHES.len()],
            },
            Self::Grey => Stroke::solid(Colour(0x777777), 2.0),
            Self::Guide(number) => dotted(3 + 6 * number),
        }
    }

    fn is_guide(self) -> bool {
        matches!(self, Self::Guide(_))
    }
}

fn dotted(dash: usize) -> Stroke {
    Stroke { colour: Colour::INK, width: 1.0, dashes: Some(Dashes { dash, gap: 3 }) }
}

/// A point of a [`Line`].
#[derive(Clone, Debug, PartialEq)]
pub struct Point {
    /// The value on the horizontal axis.
    pub x: f64,
    /// The value on the vertical axis.
    pub y: f64,
    /// The interval around `y`, which is shaded.
    pub band: Option<Range<f64>>,
}

impl Point {
    /// A point with no band.
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y, band: None }
    }
}

/// A curve of a [`Panel`].
#[derive(Clone, Debug)]
pub struct Line {
    /// The line's name in the legend. Lines with the same label share an entry.
    pub label: String,
    /// How the line looks.
    pub pen: Pen,
    /// The points from left to right. The line breaks at any that the axes can't show.
    pub points: Vec<Point>,
}

/// One pair of axes with its lines.
#[derive(Clone, Debug, Default)]
pub struct Panel {
    /// The text above the panel.
    pub title: String,
    /// The name of the horizontal axis.
    pub x_label: String,
    /// The name of the vertical axis.
    pub y_label: String,
    /// The values of x that get a dotted vertical line.
    pub marks: Vec<f64>,
    /// Whether the horizontal axis is logarithmic.
    pub log_x: bool,
    /// Whether the vertical axis is logarithmic.
    pub log_y: bool,
    /// The curves. Later ones are drawn over earlier ones.
    pub lines: Vec<Line>,
}

/// Panels side by side, over one legend.
pub type Row = Vec<Panel>;

/// Draws the `rows`, one under another.
pub fn chart(rows: &[Row]) -> Drawing {
    chart_of_width(rows, WIDTH)
}

/// On a phone, a row's panels go one under another.
pub(crate) fn chart_of_width(rows: &[Row], width: f64) -> Drawing {
    let is_phone = width <= PHONE_WIDTH;
    let columns = |row: &Row| if is_phone { 1 } else { row.len().max(1) };
    let panels_height = |row: &Row| PANEL_HEIGHT * row.len().div_ceil(columns(row)) as f64;
    let legends: Vec<Legend> = rows.iter().map(|row| Legend::of(row, width)).collect();
    let heights =
        rows.iter().zip(&legends).map(|(row, legend)| panels_height(row) + legend.height());
    let mut drawing = Drawing::new(width, heights.sum());
    let mut top = 0.0;
    for (row, legend) in rows.iter().zip(&legends) {
        let columns = columns(row);
        let width = width / columns as f64;
        for (index, panel) in row.iter().enumerate() {
            let x = (index % columns) as f64 * width;
            let y = top + (index / columns) as f64 * PANEL_HEIGHT;
            Frame::new(panel, Position::new(x, y), width).draw(panel, &mut drawing);
        }
        legend.draw(top + panels_height(row), &mut drawing);
        top += panels_height(row) + legend.height();
    }
    drawing
}

/// The lines of `text`. On a phone it is broken between words, and the last of `most` lines has the rest.
fn wrapped(text: &str, is_phone: bool, most: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        let may_break = is_phone && lines.len() < most;
        let fits = |line: &str| line.chars().count() + word.chars().count() < PHONE_CHARACTERS;
        match lines.last_mut() {
            Some(line) if !may_break || fits(line) => *line += &format!(" {word}"),
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}

/// `font`, which on a phone ends a line at the edge.
fn fitted(font: Font, is_phone: bool) -> Font {
    if is_phone { Font { most_characters: PHONE_CHARACTERS, ..font } } else { font }
}

/// A guide for each distinct power of x among the `exponents`, of which each of the `lines` may have
/// one. It passes through the end of the lowest line that has that power.
pub fn guides(lines: &[Line], exponents: impl Iterator<Item = Option<f64>>) -> Vec<Line> {
    struct Guided<'a> {
        exponent: f64,
        line: &'a Line,
        end: &'a Point,
    }
    let mut guided: Vec<Guided> = exponents
        .zip(lines)
        .filter_map(|(exponent, line)| {
            Some(Guided { exponent: exponent?, line, end: line.points.last()? })
        })
        .filter(|guided| guided.end.y > 0.0)
        .collect();
    guided.sort_by(|a, b| a.exponent.total_cmp(&b.exponent).then(a.end.y.total_cmp(&b.end.y)));
    guided.dedup_by_key(|guided| guided.exponent);
    let guide = |(number, Guided { exponent, line, end })| {
        let on_guide =
            |point: &Point| Point::new(point.x, end.y * libm::pow(point.x / end.x, exponent));
        Line {
            label: format!("the bound's slope, {exponent:.2}"),
            pen: Pen::Guide(number),
            points: line.points.iter().map(on_guide).collect(),
        }
    };
    guided.into_iter().enumerate().map(guide).collect()
}

struct Legend<'a> {
    entries: Vec<&'a Line>,
    columns: usize,
    column_width: f64,
    margin: f64,
    is_phone: bool,
}

impl<'a> Legend<'a> {
    fn of(row: &'a [Panel], width: f64) -> Self {
        let mut entries: Vec<&Line> = Vec::new();
        for line in row.iter().flat_map(|panel| &panel.lines) {
            if entries.iter().all(|entry| entry.label != line.label) {
                entries.push(line);
            }
        }
        let longest = entries.iter().map(|entry| entry.label.chars().count()).max().unwrap_or(0);
        let entry_width = 7.0 * longest as f64 + 55.0;
        let is_phone = width <= PHONE_WIDTH;
        let margin = if is_phone { PHONE_LEGEND_MARGIN } else { LEGEND_MARGIN };
        let room = width - margin;
        let columns = ((room / entry_width) as usize).clamp(1, 5);
        Self { entries, columns, column_width: room / columns as f64, margin, is_phone }
    }

    fn texts(&self, entry: &Line) -> Vec<String> {
        wrapped(&entry.label, self.is_phone, 3)
    }

    fn row_height(&self, row: &[&Line]) -> f64 {
        let lines = row.iter().map(|entry| self.texts(entry).len()).max().unwrap_or(1);
        LEGEND_ROW + TEXT_LINE * (lines - 1) as f64
    }

    fn height(&self) -> f64 {
        self.entries.chunks(self.columns).map(|row| self.row_height(row)).sum::<f64>() + 12.0
    }

    fn draw(&self, top: f64, drawing: &mut Drawing) {
        let font = fitted(LEGEND, self.is_phone);
        let mut y = top + 12.0;
        for row in self.entries.chunks(self.columns) {
            for (column, entry) in row.iter().enumerate() {
                let x = self.margin + column as f64 * self.column_width;
                drawing.line([Position::new(x, y), Position::new(x + 32.0, y)], entry.pen.stroke());
                for (number, text) in self.texts(entry).iter().enumerate() {
                    let at = Position::new(x + 38.0, y + TEXT_LINE * number as f64);
                    drawing.text(at, Anchor::Start, font, text);
                }
            }
            y += self.row_height(row);
        }
    }
}

/// A panel's axes, and the pixels that they enclose.
struct Frame {
    x: Axis,
    y: Axis,
    left: f64,
    right: f64,
    top: f64,
    bottom: f64,
    is_phone: bool,
}

impl Frame {
    fn new(panel: &Panel, corner: Position, width: f64) -> Self {
        let curves = || panel.lines.iter().filter(|line| !line.pen.is_guide());
        let xs = curves().flat_map(|line| &line.points).map(|point| point.x);

        let grey_stretches =
            panel.log_x || panel.log_y || curves().all(|line| line.pen == Pen::Grey);
        let stretching = curves().filter(|line| grey_stretches || line.pen != Pen::Grey);
        let mut ys = Vec::new();
        for point in stretching.flat_map(|line| &line.points) {
            ys.push(point.y);
            if let Some(band) = &point.band {
                ys.push(band.end);
                // A band that nears 0 is cut at the foot of a logarithmic axis.
                ys.extend((!panel.log_y).then_some(band.start));
            }
        }
        Self {
            x: if panel.log_x { Axis::log(xs) } else { Axis::linear(xs, 0.0) },
            y: if panel.log_y { Axis::log(ys) } else { Axis::linear(ys, 0.0) },
            left: corner.x + 68.0,
            right: corner.x + width - 18.0,
            top: corner.y + 34.0,
            bottom: corner.y + PANEL_HEIGHT - 48.0,
            is_phone: width <= PHONE_WIDTH,
        }
    }

    fn across(&self, x: f64) -> f64 {
        self.left + (self.right - self.left) * self.x.share(x)
    }

    fn down(&self, y: f64) -> f64 {
        self.bottom - (self.bottom - self.top) * self.y.share(y)
    }

    fn place(&self, x: f64, y: f64) -> Position {
        Position::new(self.across(x), self.down(y))
    }

    fn vertical(&self, x: f64) -> [Position; 2] {
        [self.top, self.bottom].map(|y| Position::new(self.across(x), y))
    }

    fn draw(&self, panel: &Panel, drawing: &mut Drawing) {
        self.draw_axes(panel, drawing);
        for &mark in panel.marks.iter().filter(|&&mark| self.x.shows(mark)) {
            drawing.line(self.vertical(mark), dotted(2));
        }
        // Many bands, one over another, must still let the lines through.
        let curves = panel.lines.iter().filter(|line| !line.pen.is_guide()).count();
        let opacity = (1.0 / curves as f64).min(0.2);
        for line in &panel.lines {
            self.draw_line(line, opacity, drawing);
        }
    }

    fn draw_axes(&self, panel: &Panel, drawing: &mut Drawing) {
        let Self { left, right, top, bottom, .. } = *self;
        for value in self.x.ticks(if self.is_phone { PHONE_STEPS } else { MOST_STEPS }) {
            let below = Position::new(self.across(value), bottom + 13.0);
            drawing.line(self.vertical(value), Stroke::GRID);
            drawing.text(below, Anchor::Middle, TICK, &tick(value));
        }
        for value in self.y.ticks(MOST_STEPS) {
            let y = self.down(value);
            drawing.line([Position::new(left, y), Position::new(right, y)], Stroke::GRID);
            drawing.text(Position::new(left - 6.0, y), Anchor::End, TICK, &tick(value));
        }
        let corners =
            [Position::new(left, top), Position::new(left, bottom), Position::new(right, bottom)];
        drawing.line(corners, Stroke::solid(Colour::INK, 1.0));

        let centre = Position::new((left + right) / 2.0, (top + bottom) / 2.0);
        // The title may need the room above the labels too.
        let title = wrapped(&panel.title, self.is_phone, 2);
        let x = centre.x - if self.is_phone { 24.0 } else { 12.0 };
        let first = top - 16.0 - TEXT_LINE / 2.0 * (title.len() - 1) as f64;
        for (number, text) in title.iter().enumerate() {
            let at = Position::new(x, first + TEXT_LINE * number as f64);
            drawing.text(at, Anchor::Middle, fitted(TITLE, self.is_phone), text);
        }
        drawing.text(Position::new(centre.x, bottom + 33.0), Anchor::Middle, LABEL, &panel.x_label);
        drawing.text(Position::new(left - 54.0, centre.y), Anchor::Upright, LABEL, &panel.y_label);
    }

    fn draw_line(&self, line: &Line, opacity: f64, drawing: &mut Drawing) {
        let stroke = line.pen.stroke();
        let is_hidden = |point: &Point| !self.x.shows(point.x) || !self.y.shows(point.y);
        for stretch in line.points.split(is_hidden).filter(|stretch| !stretch.is_empty()) {
            let bands = stretch.iter().filter_map(|point| Some((point.x, point.band.as_ref()?)));
            let highs = bands.clone().map(|(x, band)| self.place(x, band.end));
            let lows = bands.rev().map(|(x, band)| self.place(x, band.start));
            let outline: Vec<Position> = highs.chain(lows).collect();
            if !outline.is_empty() {
                drawing.area(outline, stroke.colour, opacity);
            }
            let places = stretch.iter().map(|point| self.place(point.x, point.y));
            drawing.line(places.clone(), stroke);
            if line.points.len() <= MOST_DOTS && !line.pen.is_guide() {
                places.for_each(|place| drawing.dot(place, stroke.colour));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phone_gets_stacked_panels_and_whole_labels() {
        let label = "soft-backup (exploration_rate = 0.01, learning_scale = 10)".to_owned();
        let line = Line { label, pen: Pen::Grey, points: vec![Point::new(1.0, 1.0)] };
        let panel = Panel { lines: vec![line], ..Panel::default() };
        let svg = chart_of_width(&[vec![panel; 2]], PHONE_WIDTH).to_string();
        assert!(svg.contains("viewBox=\"0 0 360 730\""), "{svg}");
        assert!(svg.contains(">learning_scale = 10)<") && !svg.contains('…'));
    }

    #[test]
    fn a_line_breaks_where_a_log_axis_cannot_show_it() {
        let heights = [1.0, 2.0, -1.0, 3.0, f64::NAN, 4.0];
        let points = (1..).zip(heights).map(|(x, y)| Point::new(f64::from(x), y)).collect();
        let line = Line { label: "<b>\u{ffff}".to_owned(), pen: Pen::Numbered(1), points };
        let svg = chart(&[vec![Panel { log_y: true, lines: vec![line], ..Panel::default() }]]);
        let svg = svg.to_string();
        // There are three stretches, and the legend's sample.
        assert_eq!(svg.matches("stroke=\"#d55e00\"").count(), 4);
        assert!(!svg.contains("NaN") && svg.contains(">&lt;b&gt;\u{fffd}<"));
    }
}
