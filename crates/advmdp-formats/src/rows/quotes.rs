//! Telling a cell of several lines from two stray quotes with rows between them.

use csv::StringRecord;

use crate::rows::header::Places;

/// If the later lines of a cell of `row` each have the shape of a row, whether that can't be chance:
/// prose has no tabs, and doesn't repeat the cells that are read from its own row.
pub(crate) fn swallows_rows(
    row: &StringRecord,
    separator: u8,
    width: usize,
    places: &Places,
) -> Option<bool> {
    let (mark, start) = (char::from(separator), row.iter().position(|cell| cell.contains('\n'))?);
    let rest = row.iter().skip(start).collect::<Vec<_>>().join(&mark.to_string());
    let mut lines =
        rest.lines().filter(|line| !line.is_empty()).map(|line| Vec::from_iter(line.split(mark)));
    let first: Vec<&str> = row.iter().take(start).chain(lines.next()?).collect();
    let (later, read): (Vec<_>, Vec<usize>) =
        (lines.collect(), places.iter().flatten().copied().collect());
    let is_row = |cells: &Vec<&str>| {
        cells.len() == width && read.iter().all(|&at| !cells[at].starts_with(' '))
    };
    let is_echo = |cell: &str| !cell.is_empty() && read.iter().any(|&at| first[at] == cell);
    let echoes = |cells: &Vec<&str>| read.iter().filter(|&&at| is_echo(cells[at])).count() >= 2;
    (!later.is_empty() && first.len() == width && later.iter().all(is_row) && mark != ' ')
        .then(|| mark == '\t' || later.iter().any(echoes))
}
