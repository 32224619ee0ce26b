//! Telling a file's format from its first lines.

use std::io::Read;

use mdp_core::{Error, Result};

use crate::options::PreferenceOptions;
use crate::rows::cursor::Rows;
use crate::rows::header::{Chosen, Header, Kind};
use crate::rows::preflib::{is_ballot, is_header, is_old_layout};
use crate::text::lines::{Line, Text, at_line, listed, shown, skipped, split, trim};

/// How many lines that aren't blank are searched for a header.
pub(crate) const HEAD_LINES: usize = 100;
/// A space stands for any run of spaces and tabs.
pub(crate) const SEPARATORS: [u8; 5] = *b"\t;,| ";

pub(crate) enum Format<'a> {
    Table(Box<Rows<'a>>),
    /// PrefLib: the lines that have been read, and the rest.
    Ballots(Vec<Line>, Text<'a>),
    /// The same, in the layout that PrefLib had until 2022.
    OldBallots(Vec<Line>, Text<'a>),
    /// A matrix, or else nothing that we can read.
    Headless(Headless<'a>),
}

pub(crate) struct Headless<'a> {
    pub(crate) head: Vec<Line>,
    pub(crate) rest: Text<'a>,
    /// What to say if it isn't a matrix.
    pub(crate) error: Error,
    /// Whether some line has several of our column names.
    pub(crate) is_near_table: bool,
}

/// Reads as far as the header. A file without one is told what the nearest of `kinds` lacks.
pub(crate) fn open<'a>(
    reader: impl Read + 'a,
    kinds: &[Kind],
    options: &PreferenceOptions,
) -> Result<Format<'a>> {
    let mut text = Text::new(reader)?;
    let chosen = match kinds {
        [Kind::Mdp | Kind::DuelMdp] => Chosen::for_transitions(),
        _ => Chosen::new(options),
    };
    if text.is_json {
        return Ok(Format::Table(Box::new(Rows::json(text, kinds, chosen)?)));
    }
    let mut head = Vec::new();
    let mut nearest: Option<(u64, Header)> = None;
    while head.len() < HEAD_LINES
        && let Some(line) = text.next_line()?
    {
        if is_header(&line.text) {
            head.push(line);
            return Ok(Format::Ballots(head, text));
        }
        for (separator, header) in headers(&line.text, &chosen) {
            if let Some(kind) = header.kind(&chosen) {
                let mut rows = Rows::csv(text, separator, header, kind)?;
                rows.is_spaced = line.text.contains(&format!("{} ", char::from(separator)));
                rows.notes.extend(skipped(&head));
                return Ok(Format::Table(Box::new(rows)));
            }
            if nearest.as_ref().is_none_or(|(_, best)| is_nearer(&header, best)) {
                nearest = Some((line.number, header));
            }
        }
        head.push(line);
    }
    let Some(first) = head.first() else { return Err(Error::invalid("the file is empty")) };
    if head.iter().all(|line| is_ballot(&line.text)) {
        return Ok(Format::Ballots(head, text));
    }
    if is_old_layout(&head, HEAD_LINES) {
        return Ok(Format::OldBallots(head, text));
    }
    let is_near_table = nearest.as_ref().is_some_and(|(_, header)| header.known() >= 2);
    let is_json = |line: &&Line| trim(&line.text).trim_start_matches('[').starts_with('{');
    let error = match (head.iter().find(is_json), nearest) {
        (Some(json), _) => at_line(
            first.number,
            format!(
                "{} comes before the JSON on line {}; remove it",
                shown(&first.text),
                json.number
            ),
        ),
        (None, Some((line, header))) if header.known() > 0 || !chosen.is_empty() => {
            header.lack(kinds, &chosen).at(format_args!("line {line}"))
        }
        (None, nearest) => {
            let (line, found) = nearest
                .map_or((first.number, shown(&first.text)), |(line, header)| {
                    (line, listed(&header.names))
                });
            at_line(line, format!("found {found}, but expected {}", kinds[0].expected()))
        }
    };
    Ok(Format::Headless(Headless { head, rest: text, error, is_near_table }))
}

/// Whether a `later` line is more likely the header than the `best` so far. One of our names is too little
/// for a line that could be a row under `best`, since `tie` and `left` are also results.
fn is_nearer(later: &Header, best: &Header) -> bool {
    let named = best.names.iter().filter(|name| !name.is_empty()).count();
    let could_be_row = named >= 3 && later.names.len() <= best.names.len();
    later.known() > best.known() && (later.known() >= 2 || !could_be_row)
}

/// The ways to read `line` as a header, each with its separator.
fn headers(line: &str, chosen: &Chosen) -> impl Iterator<Item = (u8, Header)> {
    // Rows of a large matrix hold no name, and are slow to search.
    let has_words = line.contains(|c: char| c.is_alphabetic() && c != 'e') || line.len() < 1000;
    SEPARATORS.into_iter().filter(move |_| has_words).filter_map(move |separator| {
        let header = Header::new(split(line, separator), chosen);
        let names = header.names.iter().filter(|name| !name.is_empty()).count();
        // Titles and comments have spaces and commas too, so there every word must be ours.
        let may_be_prose = separator == b' ' || line.starts_with("# ");
        let is_prose = may_be_prose && header.known() < names;
        (names >= 2 && !is_prose).then_some((separator, header))
    })
}
