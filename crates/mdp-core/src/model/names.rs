//! What people call a layout's states, actions and arms.

use std::cmp::Ordering;

/// The name of the state that an episode is in once it has ended, and of its one action.
pub(crate) const ENDED: &str = "(ended)";

/// Names, stored once however many layers a table's state appears in.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Names {
    /// For each layered state, its index in `states`; past the end for an ended state.
    pub(crate) labels: Vec<u32>,
    pub(crate) states: Vec<String>,
    /// The actions of each of `states`. Empty where the actions are pairs of `arms`.
    pub(crate) actions: Vec<Vec<String>>,
    pub(crate) arms: Vec<String>,
}

/// Orders whole numbers by value, before all other names, which go by their text.
pub fn natural_order(left: &str, right: &str) -> Ordering {
    let key = |name: &str| name.parse::<i64>().map_or((1, 0), |number| (0, number));
    key(left).cmp(&key(right)).then_with(|| left.cmp(right))
}

/// `text`, with the characters spelt out that would drive a terminal, or reorder the text around them.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\0'..' ' => shown.extend(character.escape_default()),
            // JSON reads this spelling as the character itself.
            '\u{7f}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                shown += &format!("\\u{:04x}", u32::from(character))
            }
            _ => shown.push(character),
        }
    }
    shown
}
