//! A ranking as one HTML page.

use mdp_core::Result;

use super::board::{Board, Scale};
use super::plots::{MOST_ARMS, MOST_PANELS, intervals, over_time, who_beats_whom};
use crate::text::markup::{Column, Page};

pub(super) fn page(
    title: &str,
    overall: &Board,
    segments: &[(String, Board)],
    windows: &[([String; 2], Board)],
    notes: &[String],
    scale: Scale,
) -> Result<String> {
    let mut page = Page::new(title);
    for (label, text) in overall.winners()? {
        page.element("div", &format!("{label}: {text}"));
    }
    overall.findings().iter().for_each(|finding| page.element("p", finding));

    page.element("h2", "Ratings");
    let (mean, lead) = if scale == Scale::Elo { (1000, 100) } else { (0, 1) };
    let share = if scale == Scale::Elo { 64 } else { 73 };
    page.element("p", &format!(
        "Bradley–Terry ratings, with a mean of {mean}. An arm that leads by {lead} takes {share}% of the wins, and a tie is half a win. Where the file counts independent votes, a bar is a 95% interval. Plots show the first {MOST_ARMS} arms."
    ));
    page.plot(&intervals(overall, scale));
    page.folded("The table", |page| table(page, overall, scale));

    page.element("h2", "Who beats whom");
    page.element("p", "The percentage of the wins that the row's arm took against the column's. A cell is empty where there is no data.");
    page.plot(&who_beats_whom(overall));

    if !windows.is_empty() {
        page.element("h2", "Over time");
        page.element("p", &format!(
            "The first {MOST_PANELS} arms, in windows that hold nearly equal numbers of votes. Each window is fitted alone, so a rating is relative to the arms of that time."
        ));
        page.plot(&over_time(overall, windows, scale));
        for ([from, to], board) in windows {
            page.folded(&format!("{from} to {to}"), |page| part(page, board, scale));
        }
    }
    if !segments.is_empty() {
        page.element("h2", "Segments");
    }
    for (name, board) in segments {
        page.folded(&format!("{name}: {} leads", board.arms()[0].name), |page| {
            page.plot(&intervals(board, scale));
            part(page, board, scale);
        });
    }
    if !notes.is_empty() {
        page.element("h2", "Notes on the file");
    }
    notes.iter().for_each(|note| page.element("p", note));
    Ok(page.finish())
}

fn part(page: &mut Page, board: &Board, scale: Scale) {
    board.findings().iter().for_each(|finding| page.element("p", finding));
    table(page, board, scale);
}

fn table(page: &mut Page, board: &Board, scale: Scale) {
    let rows = board.table(scale);
    let columns = rows[0]
        .iter()
        .map(|name| if name == "arm" { Column::Text(name) } else { Column::Number(name) });
    page.rows(&Vec::from_iter(columns), &rows[1..]);
}
