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
    sentences(&mut page, overall.change());
    page.paragraph(&explanation(overall, scale));
    page.fitted(|width| intervals(overall, scale, width));
    let rows = overall.table(scale);
    table(&mut page, &rows[..rows.len().min(1 + MOST_ARMS)]);
    if rows.len() > 1 + MOST_ARMS {
        page.folded(&format!("All {} arms", rows.len() - 1), |page| table(page, &rows));
    }
    sentences(&mut page, overall.other_findings());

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
        let caveat = board.change().map_or("", |_| " over the whole log, but preferences changed");
        page.folded(&format!("{name}: {} leads{caveat}", board.arms()[0].name), |page| {
            page.fitted(|width| intervals(board, scale, width));
            part(page, board, scale);
        });
    }
    if !notes.is_empty() {
        page.heading("Notes on the file");
    }
    sentences(&mut page, notes);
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

/// Adds a paragraph for each of the `texts`, with quotation marks for a terminal's backticks.
fn sentences<'a>(page: &mut Page, texts: impl IntoIterator<Item = &'a String>) {
    for text in texts {
        let mut quoted = text.clone();
        for _ in 0..text.matches('`').count() / 2 {
            quoted = quoted.replacen('`', "“", 1).replacen('`', "”", 1);
        }
        page.paragraph(&quoted);
    }
}

fn part(page: &mut Page, board: &Board, scale: Scale) {
    sentences(page, board.findings());
    table(page, &board.table(scale));
}

/// The first of the `rows` is the header.
fn table(page: &mut Page, rows: &[Vec<String>]) {
    let columns = rows[0]
        .iter()
        .map(|name| if name == "arm" { Column::Text(name) } else { Column::Number(name) });
    page.table(&Vec::from_iter(columns), &rows[1..]);
}
