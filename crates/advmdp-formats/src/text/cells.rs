//! Users' text in the cells that we write.

/// A spreadsheet takes a cell that starts with one of these for a formula, quoted or not. An
/// apostrophe in front keeps it text. A name's own apostrophe gets one too, so that taking one off
/// always gives the name back.
pub fn as_text(text: &str) -> String {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@'])
        || text.starts_with(['\t', '\r', '\''])
    {
        "'"
    } else {
        ""
    };
    format!("{guard}{text}")
}
