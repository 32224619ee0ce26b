//! The plots of a ranking.

use advmdp_report::{Anchor, Axis, Colour, Drawing, Font, Position, Stroke};
use preference::Arm;

use crate::board::{Board, Scale, Window};
use crate::ranked::Ranked;

pub(crate) const MOST_ARMS: usize = 30;
pub(crate) const MOST_PANELS: usize = 12;
/// In a narrower plot, names go above their intervals, and not beside them.
const LEAST_WIDTH_FOR_NAMES: f64 = 600.0;
const ROW: f64 = 23.0;
const FONT: Font = Font { size: 12, most_characters: 32 };
const INTERVAL: Stroke = Stroke::solid(Colour(0x7fb8d8), 1.5);
const TIER: Stroke = Stroke::solid(Colour(0x999999), 1.0);

/// The axis that holds the ratings and the intervals of `arms`, on `scale`.
fn axis<'a>(arms: impl Iterator<Item = &'a Ranked>, scale: Scale) -> Axis {
    let ratings = arms.flat_map(|arm| [arm.rating, arm.rating_low, arm.rating_high]).flatten();
    let values = ratings.chain([-0.05, 0.05]).map(|rating| scale.convert(rating));
    Axis::linear(values, scale.convert(0.0))
}

/// Draws a rating and its interval, at the positions that `place` gives.
fn draw_rating(drawing: &mut Drawing, arm: &Ranked, place: impl Fn(f64) -> Position) {
    if let Some((low, high)) = arm.rating_low.zip(arm.rating_high) {
        drawing.line([place(low), place(high)], INTERVAL);
    }
    if let Some(rating) = arm.rating {
        drawing.dot(place(rating), Colour::BLUE);
    }
}

fn first_arms(board: &Board, most: usize) -> Vec<usize> {
    board.order().into_iter().filter(|&arm| board.arms[arm].rating.is_some()).take(most).collect()
}

/// The width that the names of `arms` take, with room for their places.
fn margin<'a>(arms: impl Iterator<Item = &'a Ranked>) -> f64 {
    let longest = arms.map(|arm| arm.name.chars().count()).max().unwrap_or(0);
    40.0 + 7.5 * longest.min(FONT.most_characters) as f64
}

pub(crate) fn intervals(board: &Board, scale: Scale, width: f64) -> Drawing {
    let arms: Vec<&Ranked> =
        first_arms(board, MOST_ARMS).into_iter().map(|arm| &board.arms[arm]).collect();
    let axis = axis(arms.iter().copied(), scale);
    let is_narrow = width < LEAST_WIDTH_FOR_NAMES;
    let margin = if is_narrow { 20.0 } else { margin(arms.iter().copied()) };
    let height = if is_narrow { 1.6 * ROW } else { ROW };
    let bottom = height * arms.len() as f64;
    let across = |value| margin + (width - margin - 30.0) * axis.share(value);
    let mut drawing = Drawing::new(width, bottom + ROW);
    for tick in axis.ticks(if is_narrow { 5 } else { 10 }) {
        let x = across(tick);
        drawing.line([Position::new(x, 0.0), Position::new(x, bottom)], Stroke::GRID);
        drawing.text(Position::new(x, bottom + 10.0), Anchor::Middle, FONT, &scale.rounded(tick));
    }
    for (row, arm) in arms.iter().enumerate() {
        let top = height * row as f64;
        let y = top + height - ROW / 2.0;
        if row > 0 && arm.tier != arms[row - 1].tier {
            drawing.line([0.0, width].map(|x| Position::new(x, top)), TIER);
        }
        if is_narrow {
            drawing.text(Position::new(2.0, top + 11.0), Anchor::Start, FONT, &arm.name);
        } else {
            drawing.text(Position::new(margin - 12.0, y), Anchor::End, FONT, &arm.name);
        }
        draw_rating(&mut drawing, arm, |rating| Position::new(across(scale.convert(rating)), y));
    }
    drawing
}

pub(crate) fn who_beats_whom(board: &Board) -> Drawing {
    const CORNERS: [(f64, f64); 4] = [(-11.0, -11.0), (11.0, -11.0), (11.0, 11.0), (-11.0, 11.0)];
    let arms = first_arms(board, MOST_ARMS);
    let margin = margin(arms.iter().map(|&arm| &board.arms[arm]));
    let side = ROW * (arms.len() + 1) as f64;
    let mut drawing = Drawing::new(margin + side, side);
    let across = |column: usize| margin + ROW * (column as f64 + 0.5);
    for (row, &own) in arms.iter().enumerate() {
        let y = ROW * (row as f64 + 1.5);
        let place = (row + 1).to_string();
        drawing.text(Position::new(margin - 28.0, y), Anchor::End, FONT, &board.arms[own].name);
        drawing.text(Position::new(margin - 6.0, y), Anchor::End, FONT, &place);
        drawing.text(Position::new(across(row), ROW / 2.0), Anchor::Middle, FONT, &place);
        for (column, &other) in arms.iter().enumerate() {
            if !board.standings.has_met(Arm::new(own), Arm::new(other)) {
                continue;
            }
            let x = across(column);
            let share = board.standings.matrix().probability(Arm::new(own), Arm::new(other));
            let colour = if share < 0.5 { Colour::RED } else { Colour::BLUE };
            let square = CORNERS.map(|(right, down)| Position::new(x + right, y + down));
            drawing.area(square, colour, 0.05 + 1.3 * (share - 0.5).abs());
            let percentage = format!("{:.0}", 100.0 * share);
            drawing.text(Position::new(x, y), Anchor::Middle, FONT, &percentage);
        }
    }
    drawing
}

/// A small panel for each arm, all on one axis. There is at least one window.
pub(crate) fn over_time(overall: &Board, windows: &[Window], scale: Scale, width: f64) -> Drawing {
    const PANEL_WIDTH: f64 = 320.0;
    const PANEL_HEIGHT: f64 = 170.0;
    const DATE: Font = Font { most_characters: 25, ..FONT };
    let columns = ((width / PANEL_WIDTH) as usize).max(1);
    let arms = first_arms(overall, MOST_PANELS);
    let shown = windows.iter().flat_map(|window| arms.iter().map(|&arm| &window.board.arms[arm]));
    let axis = axis(shown, scale);
    let mut drawing = Drawing::new(width, PANEL_HEIGHT * arms.len().div_ceil(columns) as f64);
    for (panel, &arm) in arms.iter().enumerate() {
        let left = PANEL_WIDTH * (panel % columns) as f64 + 46.0;
        let right = left + PANEL_WIDTH - 66.0;
        let top = PANEL_HEIGHT * (panel / columns) as f64 + 26.0;
        let bottom = top + PANEL_HEIGHT - 58.0;
        let down = |value| bottom - (bottom - top) * axis.share(value);
        drawing.text(Position::new(left, top - 14.0), Anchor::Start, FONT, &overall.arms[arm].name);
        for tick in axis.ticks(5) {
            let y = down(tick);
            drawing.line([Position::new(left, y), Position::new(right, y)], Stroke::GRID);
            drawing.text(Position::new(left - 6.0, y), Anchor::End, FONT, &scale.rounded(tick));
        }
        let last = &windows[windows.len() - 1];
        drawing.text(Position::new(left, bottom + 12.0), Anchor::Start, DATE, &windows[0].from);
        drawing.text(Position::new(right, bottom + 25.0), Anchor::End, DATE, &last.to);

        let mut previous = None;
        for (number, window) in windows.iter().enumerate() {
            let x = left + (right - left) * (number as f64 + 0.5) / windows.len() as f64;
            let place = |rating| Position::new(x, down(scale.convert(rating)));
            let point = window.board.arms[arm].rating.map(place);
            if let Some((from, to)) = previous.zip(point) {
                drawing.line([from, to], Stroke::solid(Colour::BLUE, 1.5));
            }
            draw_rating(&mut drawing, &window.board.arms[arm], place);
            previous = point;
        }
    }
    drawing
}
