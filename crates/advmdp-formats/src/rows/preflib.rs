//! Telling PrefLib's lines from any others.

use crate::text::lines::trim;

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
