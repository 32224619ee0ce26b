//! A flow's transitions for pairs whose sides are drawn by a fair coin.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};

use super::states::Flow;

/// The places of the active arms that a row names, with `None` for `*`.
type Pattern = [Option<usize>; 2];

/// Which pairs the rows of each state name.
pub(super) struct Patterns<'a> {
    by_state: BTreeMap<&'a str, Vec<Pattern>>,
    arms: usize,
}

impl<'a> Patterns<'a> {
    pub(super) fn new(flow: &'a Flow, numbers: &HashMap<String, usize>, active: &[usize]) -> Self {
        let place = |name: &String| match name.as_str() {
            "*" => Some(None),
            _ => active.binary_search(numbers.get(name)?).ok().map(Some),
        };
        let mut by_state: BTreeMap<&str, Vec<Pattern>> = BTreeMap::new();
        for (state, [left, right], ..) in &flow.rows {
            let pattern = place(left).zip(place(right));
            by_state.entry(state).or_default().extend(pattern.map(Pattern::from));
        }
        Self { by_state, arms: active.len() }
    }

    /// For each ordered pair, how many arms are named by the most specific row of `state` that matches it.
    fn named(&self, state: &str) -> Vec<usize> {
        let mut named = vec![0; self.arms * self.arms];
        let matches = |side: Option<usize>| side.map_or(0..self.arms, |arm| arm..arm + 1);
        for &[left, right] in self.by_state.get(state).into_iter().flatten() {
            let count = left.iter().chain(&right).count();
            for row in matches(left) {
                for own in &mut named[row * self.arms..][matches(right)] {
                    *own = count.max(*own);
                }
            }
        }
        named
    }

    /// Gives both orders of each pair one of their `values` in `state`: that of the order with the more
    /// specific rows, or else their mean.
    pub(super) fn join_orders(&self, state: &str, values: &mut [f64]) {
        let named = self.named(state);
        for left in 0..self.arms {
            for right in 0..left {
                let (one, other) = (left * self.arms + right, right * self.arms + left);
                let value = match named[one].cmp(&named[other]) {
                    Ordering::Greater => values[one],
                    Ordering::Less => values[other],
                    Ordering::Equal => values[one].midpoint(values[other]),
                };
                (values[one], values[other]) = (value, value);
            }
        }
    }
}
