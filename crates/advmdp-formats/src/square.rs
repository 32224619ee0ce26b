//! Matrices: a square of numbers, with or without names or a leading count.

use csv::StringRecord;
use mdp_core::{Error, Result, ensure, limits};

use crate::format::{HEAD_LINES, Headless, SEPARATORS};
use crate::names::{Names, is_missing, name};
use crate::numbers::{number, probability, share};
use crate::pairs::TOLERANCE;
use crate::preferences::Entry;
use crate::rows::cell_error;
use crate::tally::NO_STATE;
use crate::text::{Line, at_line, listed, shown, skipped, split, trim};
use crate::{PreferenceOptions, Preferences};

/// A line's cells, up to the last that isn't empty.
struct Row {
    line: u64,
    cells: StringRecord,
}

impl Row {
    fn new(line: &Line, separator: u8) -> Self {
        let mut cells = split(unbracketed(&line.text), separator);
        let empty = cells.iter().rev().take_while(|cell| cell.is_empty()).count();
        cells.truncate(cells.len() - empty);
        Self { line: line.number, cells }
    }

    fn cell(&self, index: usize) -> &str {
        self.cells.get(index).unwrap_or_default()
    }

    fn numbers(&self) -> usize {
        self.cells.iter().filter(|cell| share(cell).is_ok()).count()
    }

    /// How many cells after the first are neither numbers nor gaps.
    fn words(&self) -> usize {
        self.cells.iter().skip(1).filter(|cell| !is_gap(cell) && share(cell).is_err()).count()
    }

    /// Whether most of what follows the first cell is numbers.
    fn is_numeric(&self) -> bool {
        self.cells.iter().skip(1).filter(|cell| !is_gap(cell)).count() > 2 * self.words()
    }

    fn error(&self, index: usize, fault: &str) -> Error {
        cell_error(self.cell(index), fault).at(format_args!(
            "line {}, column {}",
            self.line,
            index + 1
        ))
    }
}

/// A row as Python prints it, `[[0.5, 0.6],`, without its brackets.
fn unbracketed(line: &str) -> &str {
    let inner = trim(line).trim_start_matches('[').trim_end_matches(',');
    if trim(line).starts_with('[') && inner.ends_with(']') {
        inner.trim_end_matches(']')
    } else {
        line
    }
}

/// What people put on the diagonal in place of ½.
fn is_gap(cell: &str) -> bool {
    ["", "-", "–", "—", "x", "X"].contains(&cell) || is_missing(cell)
}

fn is_comment(line: &Line) -> bool {
    let text = trim(&line.text);
    text.starts_with("# ") || !text.contains(char::is_alphanumeric)
}

pub(crate) fn read(file: Headless, options: &PreferenceOptions) -> Result<Preferences> {
    let Headless { mut head, mut rest, error, is_near_table } = file;
    head.retain(|line| !is_comment(line));
    let Some((separator, start)) = first_numbers(&head) else { return Err(error) };
    let body = head.split_off(start).into_iter().map(Ok);
    let matrix = || {
        let mut rows: Vec<Row> = Vec::new();
        for line in body.chain(std::iter::from_fn(|| rest.next_line().transpose())) {
            let line = line?;
            if !is_comment(&line) {
                rows.push(Row::new(&line, separator));
                let (first, width) = (&rows[0], rows[0].cells.len());
                limits::check("arms", width as f64 - 1.0, limits::ARMS)?;
                if rows.len() > width + HEAD_LINES {
                    return Err(not_square(first.line, &format!("over {}", rows.len() - 1), width));
                }
            }
        }
        Square::new(head, rows, separator)?.preferences()
    };
    let names_columns =
        options.left.is_some() || options.winner.is_some() || options.scores.is_some();
    let preferences =
        matrix().map_err(|own| if is_near_table || names_columns { error } else { own })?;
    options.allow("a matrix", &[])?;
    Ok(preferences)
}

/// The separator that gives the most numbers, and the first line that is a row of them.
fn first_numbers(head: &[Line]) -> Option<(u8, usize)> {
    let rows = |separator| head.iter().map(move |line| Row::new(line, separator));
    let numbers =
        |&separator: &u8| rows(separator).rev().take(4).map(|row| row.numbers()).sum::<usize>();
    let separator = SEPARATORS.into_iter().rev().max_by_key(numbers)?;
    // A few words are slips in a matrix, but a column of them is a table with other headings.
    let worded = rows(separator).filter(|row| row.is_numeric() && row.words() > 0).count();
    if 2 * worded > rows(separator).filter(Row::is_numeric).count() {
        return None;
    }
    let mut widths: Vec<_> =
        rows(separator).filter(Row::is_numeric).map(|row| row.cells.len()).collect();
    widths.sort_unstable();
    let width = *widths.get(widths.len() / 2)?;
    // A title such as `Round 3` is numeric too, but it is shorter and has a word.
    let is_row = |row: Row| {
        row.is_numeric() && (row.cells.len() >= width || row.numbers() == row.cells.len())
    };
    Some((separator, rows(separator).position(is_row)?))
}

fn not_square(line: u64, rows: &str, width: usize) -> Error {
    at_line(
        line,
        format!(
            "a matrix is square, but the rows from here number {rows} and have {width} cells; a log or a table needs a header, such as `left,right,winner`, or options that name its columns"
        ),
    )
}

/// A matrix whose parts have been told apart.
struct Square {
    rows: Vec<Row>,
    /// The cell at which each row's numbers start.
    first: usize,
    has_labels: bool,
    header: Option<Row>,
    notes: Vec<String>,
}

impl Square {
    /// `above` are the lines before the numeric `rows`.
    fn new(mut above: Vec<Line>, mut rows: Vec<Row>, separator: u8) -> Result<Self> {
        let is_empty = |index: &usize| rows.iter().all(|row| row.cell(*index).is_empty());
        let margin = (0..rows[0].cells.len()).take_while(is_empty).count();
        let mut header = has_numeric_header(&rows, margin).then(|| rows.remove(0));
        let (count, width) = (rows.len(), rows[0].cells.len().saturating_sub(margin));
        // Only the last row may be a cell short, where its diagonal is empty.
        let is_ragged = |(index, row): &(usize, &Row)| {
            let cells = row.cells.len().saturating_sub(margin);
            cells != width && (cells + 1 != width || index + 1 != count)
        };
        if let Some((_, row)) = rows.iter().enumerate().find(is_ragged) {
            let (cells, expected, line) = (row.cells.len(), rows[0].cells.len(), rows[0].line);
            let message = format!(
                "the matrix has {expected} cells on line {line}, but {cells} here: {}",
                listed(&row.cells)
            );
            return Err(at_line(row.line, message));
        }
        let is_label =
            |row: &Row| !number(row.cell(margin)).is_ok_and(|value| value.fract() != 0.0);
        let has_labels = width == count + 1 && (header.is_some() || rows.iter().all(is_label));
        if width != count && !has_labels {
            return Err(not_square(rows[0].line, &count.to_string(), width));
        }
        while let Some(line) = above.last() {
            let row = Row::new(line, separator);
            let filled = row.cells.iter().filter(|cell| !cell.is_empty()).count();
            // Words that a blank line sets apart from the numbers are a title, however many.
            let is_apart = separator == b' '
                && line.number + 1 < rows[0].line
                && rows.get(1).is_some_and(|next| next.line == rows[0].line + 1);
            if let (1, Ok(stated)) = (row.cells.len(), row.cell(0).parse::<usize>()) {
                if stated != count {
                    return Err(row.error(0, &format!("should be the number of rows, {count}")));
                }
            } else if header.is_none() && (filled == count || filled == width) && !is_apart {
                header = Some(row);
            } else {
                break;
            }
            above.pop();
        }
        let (first, notes) = (margin + usize::from(has_labels), Vec::from_iter(skipped(&above)));
        Ok(Self { rows, first, has_labels, header, notes })
    }

    /// The arms in the order of the rows, and the cell that each one's column is in.
    fn arms(&self) -> Result<(Names, Vec<usize>)> {
        let count = self.rows.len();
        let across = self
            .header
            .as_ref()
            .map(|row| names((row.cells.len() - count..row.cells.len()).map(|index| (row, index))));
        let down =
            self.has_labels.then(|| names(self.rows.iter().map(|row| (row, self.first - 1))));
        let in_order = (self.first..self.first + count).collect();
        match (down.transpose()?, across.transpose()?) {
            (Some(down), Some(across)) => {
                let column = |(name, row): (&String, &Row)| {
                    let found = across.find(name).map(|column| self.first + column as usize);
                    let fault = || format!("names no column; those are {}", listed(&across.names));
                    found.ok_or_else(|| row.error(self.first - 1, &fault()))
                };
                let columns =
                    down.names.iter().zip(&self.rows).map(column).collect::<Result<_>>()?;
                Ok((down, columns))
            }
            (Some(names), None) | (None, Some(names)) => Ok((names, in_order)),
            (None, None) => {
                let mut names = Names::default();
                for arm in 0..count {
                    names.number(&arm.to_string());
                }
                Ok((names, in_order))
            }
        }
    }

    fn preferences(self) -> Result<Preferences> {
        let (names, columns) = self.arms()?;
        let (arms, places) = names.sorted(|_| true);
        let chance = |i: usize, j: usize| {
            probability(self.rows[i].cell(columns[j]))
                .map_err(|fault| self.rows[i].error(columns[j], fault))
        };
        let mut entries = Vec::new();
        for (i, row) in self.rows.iter().enumerate() {
            if !is_gap(row.cell(columns[i])) && (chance(i, i)? - 0.5).abs() > TOLERANCE / 2.0 {
                return Err(row.error(columns[i], "should be 0.5 or empty: the arm meets itself"));
            }
            for (j, other) in self.rows.iter().enumerate().skip(i + 1) {
                let (there, back) = (chance(i, j)?, chance(j, i)?);
                if (there + back - 1.0).abs() > TOLERANCE {
                    let (cell, line, column) =
                        (shown(other.cell(columns[i])), other.line, columns[i] + 1);
                    let fault = format!(
                        "and its mirror {cell} (line {line}, column {column}) must sum to 1"
                    );
                    return Err(row.error(columns[j], &fault));
                }
                let shared = (1.0 - (there + back)) / 2.0;
                let pair = [i, j].map(|arm| places[arm].unwrap_or_default());
                entries.push(Entry::new(NO_STATE, pair, [there + shared, back + shared]));
            }
        }
        Preferences::new(arms, Vec::new(), entries, false, self.notes)
    }
}

/// Whether the first of `rows` is numbers that name the arms, as a data frame writes them.
fn has_numeric_header(rows: &[Row], margin: usize) -> bool {
    let (first, count) = (&rows[0], rows.len() - 1);
    let cells: Vec<&str> = first.cells.iter().skip(margin).collect();
    let Some(corner @ 0..=1) = cells.len().checked_sub(count) else { return false };
    let mut names = cells[corner..].to_vec();
    let mut labels: Vec<&str> = rows[1..].iter().map(|row| row.cell(margin)).collect();
    labels.sort_unstable();
    names.sort_unstable();
    let are_distinct = count >= 2 && names.windows(2).all(|pair| pair[0] != pair[1]);
    let are_whole = || names.iter().all(|name| name.parse::<i64>().is_ok());
    are_distinct && (names == labels || corner == 0 && are_whole())
}

/// The names in these cells, which must differ.
fn names<'a>(cells: impl Iterator<Item = (&'a Row, usize)>) -> Result<Names> {
    let mut names = Names::default();
    for (row, index) in cells {
        let name = name(row.cell(index)).map_err(|fault| row.error(index, fault))?;
        ensure!(names.find(&name).is_none(), "{}", row.error(index, "names two arms"));
        names.number(&name);
    }
    Ok(names)
}
