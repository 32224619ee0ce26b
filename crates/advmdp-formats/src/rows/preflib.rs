//! Telling PrefLib's lines from any others.

use crate::text::lines::{Line, trim};

pub(crate) const ITEM_NAME: &str = "ALTERNATIVE NAME";

/// The key, in capitals, and the value of a line like `# DATA TYPE: soc`.
pub(crate) fn field(line: &str) -> Option<(String, &str)> {
    let (key, value) = trim(line).strip_prefix('#')?.split_once(':')?;
    Some((key.split_whitespace().collect::<Vec<_>>().join(" ").to_uppercase(), trim(value)))
}

/// Whether only a PrefLib file would have this line.
pub(crate) fn is_header(line: &str) -> bool {
    field(line).is_some_and(|(key, _)| key == "NUMBER ALTERNATIVES" || key.starts_with(ITEM_NAME))
}

/// Whether this is a comment, or looks like `3: 1,{2,4}`.
pub(crate) fn is_ballot(line: &str) -> bool {
    let is_order = |order: &str| order.chars().all(|c| c.is_ascii_digit() || ",{} \t".contains(c));
    let parts = line.split_once(':');
    field(line).is_some()
        || parts.is_some_and(|(count, order)| trim(count).parse::<u64>().is_ok() && is_order(order))
}

/// Whether `head`, which has at most `most` lines, is a count, that many lines like `2,coffee`, and
/// then three totals.
pub(crate) fn is_old_layout(head: &[Line], most: usize) -> bool {
    let Ok(items @ 2..) = trim(&head[0].text).parse::<usize>() else { return false };
    let is_whole = |cell: &str| trim(cell).parse::<u64>().is_ok();
    let is_item = |line: &Line| line.text.split_once(',').is_some_and(|parts| is_whole(parts.0));
    let is_settled = match head.get(items.saturating_add(1)) {
        Some(totals) => totals.text.split(',').map(is_whole).eq([true; 3]),
        // A matrix below its count would have a cell for each item.
        None => head.len() == most && head[1].text.split(',').count() < items,
    };
    is_settled && head[1..].iter().take(items).all(is_item)
}
