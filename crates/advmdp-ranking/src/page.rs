//! A ranking as one HTML page.

use advmdp_report::{Column, Page};
use mdp_core::Result;

use crate::board::{Board, Scale, Segment, Window};
use crate::plots::{MOST_ARMS, MOST_PANELS, intervals, over_time, who_beats_whom};

pub(crate) fn page(
    title: &str,
    overall: &Board,
    segments: &[Segment],
    windows: &[Window],
    notes: &[String],
    scale: Scale,
) -> Result<String> {
    let mut page = Page::new(title);
    page.heading("Ranking");
    page.paragraph(&explanation(overall, scale));
    page.fitted(|width| intervals(overall, scale, width));
    let rows = overall.table(scale);
    table(&mut page, &rows[..rows.len().min(1 + MOST_ARMS)]);
    if rows.len() > 1 + MOST_ARMS {
        page.folded(&format!("All {} arms", rows.len() - 1), |page| table(page, &rows));
    }
    overall.findings().iter().for_each(|finding| page.paragraph(finding));

    page.heading("Who beats whom");
    page.paragraph("The percentage of the wins that the row's arm took against the column's, with the same corrections as the ranking. A cell is empty where there is no data.");
    page.plot(&who_beats_whom(overall));

    page.heading("Winners");
    page.paragraph("The Borda winner most often beats an arm drawn at random, the Condorcet winner beats every other arm, the Copeland winner beats the most, and the von Neumann winner is a mix that no arm beats.");
    page.list(overall.winners()?.iter().map(|(label, text)| format!("{label}: {text}")));

    if !windows.is_empty() {
        page.heading("Over time");
        page.paragraph(&format!(
            "The first {MOST_PANELS} arms, in windows that hold nearly equal numbers of votes. Each window is fitted alone, so a rating is relative to the arms of that time."
        ));
        page.fitted(|width| over_time(overall, windows, scale, width));
        for Window { from, to, board } in windows {
            page.folded(&format!("{from} to {to}"), |page| part(page, board, scale));
        }
    }
    if !segments.is_empty() {
        page.heading("Segments");
    }
    for Segment { name, board } in segments {
        page.folded(&format!("{name}: {} leads", board.arms()[0].name), |page| {
            page.fitted(|width| intervals(board, scale, width));
            part(page, board, scale);
        });
    }
    if !notes.is_empty() {
        page.heading("Notes on the file");
    }
    notes.iter().for_each(|note| page.paragraph(note));
    Ok(page.finish())
}

/// How to read the ranking.
fn explanation(board: &Board, scale: Scale) -> String {
    let origin = scale.convert(0.0);
    let (lead, share) = if scale == Scale::Elo { (100, 64) } else { (1, 73) };
    let centre = board.anchor.as_deref().unwrap_or("the mean");
    let mut text = format!(
        "Bradley–Terry ratings, with {centre} at {origin}. An arm that leads by {lead} takes {share}% of the wins, and a tie is half a win."
    );
    text += if board.sureness.is_some() {
        " A bar is a 95% interval, and an arm could hold any of its places. The votes can't yet tell apart the arms of one tier, which lines mark off."
    } else {
        " The arms are in order of Borda score, the chance of beating an arm drawn at random."
    };
    if board.arms.len() > MOST_ARMS {
        text += &format!(" Plots show the first {MOST_ARMS} arms.");
    }
    text
}

fn part(page: &mut Page, board: &Board, scale: Scale) {
    board.findings().iter().for_each(|finding| page.paragraph(finding));
    table(page, &board.table(scale));
}

/// The first of the `rows` is the header.
fn table(page: &mut Page, rows: &[Vec<String>]) {
    let columns = rows[0]
        .iter()
        .map(|name| if name == "arm" { Column::Text(name) } else { Column::Number(name) });
    page.table(&Vec::from_iter(columns), &rows[1..]);
}
