//! The plots of a ranking, as SVG.

use preference::Arm;

use super::board::{Board, Ranked, Scale};
use crate::text::markup::escaped;

pub(super) const MOST_ARMS: usize = 30;
pub(super) const MOST_PANELS: usize = 12;
const WIDTH: f64 = 960.0;
/// The width that names take.
const MARGIN: f64 = 250.0;
const ROW: f64 = 23.0;
const BLUE: &str = "#0072b2";
const RED: &str = "#d55e00";

struct Drawing(String);

impl Drawing {
    fn new(height: f64) -> Self {
        Self(format!(
            r#"<svg role="img" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" font-size="12">"#
        ))
    }

    fn text(&mut self, [x, y]: [f64; 2], anchor: &str, text: &str) {
        let short: String =
            text.chars().take(32).chain(text.chars().nth(32).map(|_| '…')).collect();
        self.0 += &format!(
            r#"<text x="{x:.1}" y="{:.1}" text-anchor="{anchor}">{}</text>"#,
            y + 4.0,
            escaped(&short)
        );
    }

    fn line(&mut self, [x1, y1]: [f64; 2], [x2, y2]: [f64; 2], colour: &str) {
        self.0 += &format!(
            r#"<path d="M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}" stroke="{colour}" stroke-width="1.5"/>"#
        );
    }

    /// The rating and its interval, at the points that `place` gives.
    fn rating(&mut self, arm: &Ranked, place: impl Fn(f64) -> [f64; 2]) {
        if let Some((low, high)) = arm.rating_low.zip(arm.rating_high) {
            self.line(place(low), place(high), "#7fb8d8");
        }
        if let Some([x, y]) = arm.rating.map(place) {
            self.0 += &format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="3" fill="{BLUE}"/>"#);
        }
    }

    fn finish(self) -> String {
        self.0 + "</svg>\n"
    }
}

/// A range of ratings.
struct Axis([f64; 2]);

impl Axis {
    fn around<'a>(arms: impl Iterator<Item = &'a Ranked>) -> Self {
        let values = arms.flat_map(|arm| [arm.rating, arm.rating_low, arm.rating_high]).flatten();
        Self(values.fold([-0.05, 0.05], |[low, high], value| [value.min(low), value.max(high)]))
    }

    fn share(&self, rating: f64) -> f64 {
        (rating - self.0[0]) / (self.0[1] - self.0[0])
    }

    /// At most `most` steps of ratings that are round on `scale`.
    fn ticks(&self, scale: Scale, most: f64) -> impl Iterator<Item = f64> {
        let [low, high] = self.0.map(|rating| scale.convert(rating));
        let power = libm::pow(10.0, libm::log10((high - low) / most).floor());
        let step = power
            * [1.0, 2.0, 5.0]
                .into_iter()
                .find(|step| (high - low) / (step * power) <= most)
                .unwrap_or(10.0);
        let (zero, unit) = (scale.convert(0.0), scale.convert(1.0) - scale.convert(0.0));
        ((low / step).ceil() as i64..=(high / step).floor() as i64)
            .map(move |tick| (tick as f64 * step - zero) / unit)
    }
}

fn first_arms(board: &Board, most: usize) -> Vec<usize> {
    board.order().into_iter().filter(|&arm| board.arms[arm].rating.is_some()).take(most).collect()
}

pub(super) fn intervals(board: &Board, scale: Scale) -> String {
    let arms: Vec<&Ranked> =
        first_arms(board, MOST_ARMS).into_iter().map(|arm| &board.arms[arm]).collect();
    let (axis, bottom) = (Axis::around(arms.iter().copied()), ROW * arms.len() as f64);
    let x = |rating| MARGIN + (WIDTH - MARGIN - 30.0) * axis.share(rating);
    let mut drawing = Drawing::new(bottom + ROW);
    for tick in axis.ticks(scale, 10.0) {
        drawing.line([x(tick), 0.0], [x(tick), bottom], "#eee");
        drawing.text([x(tick), bottom + 10.0], "middle", &scale.show(tick));
    }
    for (row, arm) in arms.iter().enumerate() {
        let y = ROW * (row as f64 + 0.5);
        drawing.text([MARGIN - 12.0, y], "end", &arm.name);
        drawing.rating(arm, |rating| [x(rating), y]);
    }
    drawing.finish()
}

pub(super) fn who_beats_whom(board: &Board) -> String {
    let arms = first_arms(board, MOST_ARMS);
    let mut drawing = Drawing::new(ROW * (arms.len() + 1) as f64);
    let centre = |row: usize, column: usize| {
        [MARGIN + ROW * (column as f64 + 0.5), ROW * (row as f64 + 1.5)]
    };
    for (row, &own) in arms.iter().enumerate() {
        let ([x, y], place) = (centre(row, row), (row + 1).to_string());
        drawing.text([MARGIN - 28.0, y], "end", &board.arms[own].name);
        drawing.text([MARGIN - 6.0, y], "end", &place);
        drawing.text([x, ROW / 2.0], "middle", &place);
        for (column, &other) in
            arms.iter().enumerate().filter(|other| board.standings.has_met(own, *other.1))
        {
            let ([x, y], share) = (
                centre(row, column),
                board.standings.matrix().probability(Arm::new(own), Arm::new(other)),
            );
            drawing.0 += &format!(
                r#"<rect x="{}" y="{}" width="22" height="22" fill="{}" opacity="{:.2}"/>"#,
                x - 11.0,
                y - 11.0,
                if share < 0.5 { RED } else { BLUE },
                0.05 + 1.3 * (share - 0.5).abs()
            );
            drawing.text([x, y], "middle", &format!("{:.0}", 100.0 * share));
        }
    }
    drawing.finish()
}

/// A small panel for each arm, all on one axis.
pub(super) fn over_time(overall: &Board, windows: &[([String; 2], Board)], scale: Scale) -> String {
    const PANEL: [f64; 2] = [WIDTH / 3.0, 170.0];
    let arms = first_arms(overall, MOST_PANELS);
    let axis = Axis::around(
        windows.iter().flat_map(|(_, board)| arms.iter().map(|&arm| &board.arms[arm])),
    );
    let mut drawing = Drawing::new(PANEL[1] * arms.len().div_ceil(3) as f64);
    for (panel, &arm) in arms.iter().enumerate() {
        let (left, top) =
            (PANEL[0] * (panel % 3) as f64 + 46.0, PANEL[1] * (panel / 3) as f64 + 26.0);
        let (width, height) = (PANEL[0] - 66.0, PANEL[1] - 58.0);
        let y = |rating| top + height * (1.0 - axis.share(rating));
        drawing.text([left, top - 14.0], "start", &overall.arms[arm].name);
        for tick in axis.ticks(scale, 5.0) {
            drawing.line([left, y(tick)], [left + width, y(tick)], "#eee");
            drawing.text([left - 6.0, y(tick)], "end", &scale.show(tick));
        }
        let date = |time: &str| String::from_iter(time.chars().take(16));
        drawing.text([left, top + height + 12.0], "start", &date(&windows[0].0[0]));
        drawing.text(
            [left + width, top + height + 12.0],
            "end",
            &date(&windows[windows.len() - 1].0[1]),
        );
        let mut previous = None;
        for (window, (_, board)) in windows.iter().enumerate() {
            let x = left + width * (window as f64 + 0.5) / windows.len() as f64;
            let point = board.arms[arm].rating.map(|rating| [x, y(rating)]);
            if let Some((from, to)) = std::mem::replace(&mut previous, point).zip(point) {
                drawing.line(from, to, BLUE);
            }
            drawing.rating(&board.arms[arm], |rating| [x, y(rating)]);
        }
    }
    drawing.finish()
}
