//! Where to cut a log into windows of time, found without holding its times.
//!
//! The times are gathered into stretches. Each pass over the log splits the stretches that a cut may
//! fall in, until every stretch lies in one window.

use mdp_core::{Error, Result, ensure};

use crate::preferences::wins::{Weight, duels};

/// About how many stretches one pass makes.
const PARTS: usize = 1 << 14;

const TOO_FEW_TIMES: &str = "the number of different times is only ";

/// How many different times a log has, if `error` says that they are too few for its windows.
pub(crate) fn different_times(error: &Error) -> Option<usize> {
    error.to_string().rsplit_once(TOO_FEW_TIMES)?.1.parse().ok()
}

/// The duels from one instant to another. Both instants have some, unless it is empty.
#[derive(Clone, Copy)]
struct Stretch {
    first: i128,
    last: i128,
    weight: Weight,
}

impl Stretch {
    const EMPTY: Self = Self { first: i128::MAX, last: i128::MIN, weight: 0 };

    fn add(&mut self, instant: i128, weight: Weight) {
        self.first = self.first.min(instant);
        self.last = self.last.max(instant);
        self.weight = self.weight.saturating_add(weight);
    }
}

/// A pass over a log, which shows its argument the instant and the weight of each group of duels.
pub(crate) trait Pass: FnMut(&mut dyn FnMut(i128, Weight)) -> Result<()> {}

impl<F: FnMut(&mut dyn FnMut(i128, Weight)) -> Result<()>> Pass for F {}

/// The first instant of each window. There are none if the log has no duels.
pub(crate) fn starts(windows: usize, mut pass: impl Pass) -> Result<Vec<i128>> {
    let mut whole = Stretch::EMPTY;
    pass(&mut |instant, weight| whole.add(instant, weight))?;
    if whole.weight == 0 {
        return Ok(Vec::new());
    }
    let mut stretches = vec![whole];
    loop {
        let Assignment { starts, unsettled } = assign(&stretches, windows, whole.weight);
        if !unsettled.contains(&true) {
            ensure!(
                starts.len() == windows,
                "`windows` is {windows}, but {TOO_FEW_TIMES}{}",
                stretches.len()
            );
            return Ok(starts);
        }
        stretches = split(&stretches, &unsettled, &mut pass)?;
    }
}

struct Assignment {
    starts: Vec<i128>,
    /// For each stretch, whether its instants may belong to different windows.
    unsettled: Vec<bool>,
}

/// An instant goes where the middle of its duels falls, but no window is left empty.
fn assign(stretches: &[Stretch], windows: usize, total: Weight) -> Assignment {
    let ideal = |before: Weight| {
        ((duels(before) * windows as f64 / duels(total)) as usize).min(windows - 1)
    };
    let mut starts = Vec::new();
    let mut unsettled = Vec::new();
    let mut before: Weight = 0;
    let mut is_short_of_times = false;
    for (place, stretch) in stretches.iter().enumerate() {
        let after = before.saturating_add(stretch.weight);
        let middle = ideal(before.midpoint(after));
        let earliest = windows.saturating_sub(stretches.len() - place);
        let window = middle.max(earliest).min(starts.len());
        if window == starts.len() {
            starts.push(stretch.first);
        }
        is_short_of_times |= earliest > middle;
        let is_within = ideal(before) == window && ideal(after) == window && !is_short_of_times;
        unsettled.push(stretch.first < stretch.last && !is_within);
        before = after;
    }
    Assignment { starts, unsettled }
}

/// The `stretches`, with each of the `unsettled` in parts of equal length.
fn split(stretches: &[Stretch], unsettled: &[bool], pass: &mut impl Pass) -> Result<Vec<Stretch>> {
    let parts_each = (PARTS / unsettled.iter().filter(|&&is| is).count()).max(4);
    let mut first_parts = Vec::new();
    let mut parts = Vec::new();
    for (&stretch, &is_unsettled) in stretches.iter().zip(unsettled) {
        first_parts.push(parts.len());
        if is_unsettled {
            parts.resize(parts.len() + parts_each, Stretch::EMPTY);
        } else {
            parts.push(stretch);
        }
    }
    pass(&mut |instant, weight| {
        let place = stretches.partition_point(|stretch| stretch.last < instant);
        if unsettled[place] {
            let Stretch { first, last, .. } = stretches[place];
            let length = last.abs_diff(first) / parts_each as u128 + 1;
            let part = (instant.abs_diff(first) / length) as usize;
            parts[first_parts[place] + part].add(instant, weight);
        }
    })?;
    parts.retain(|part| part.weight > 0);
    Ok(parts)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use mdp_core::{Random, Stream};

    use super::*;
    use crate::preferences::wins::ONE_DUEL;

    #[test]
    fn the_cuts_are_those_of_holding_every_instant() {
        let mut random = Random::new(1, Stream::Instance);
        let mut draw = |most: f64| (random.uniform() * most) as u32;
        for _ in 0..200 {
            // Clusters of close instants lie far apart, and a few instants are very busy.
            let mut log: BTreeMap<i128, Weight> = BTreeMap::new();
            for _ in 0..=draw(60.0) {
                let instant = (1 << (10 * draw(8.0))) + i128::from(draw(50.0));
                let count = if draw(10.0) == 0 { 500 } else { 1 + draw(3.0) };
                *log.entry(instant).or_default() += Weight::from(count) * ONE_DUEL;
            }
            let windows = 1 + draw(log.len() as f64) as usize;
            let instants = log.iter().map(|(&at, &weight)| Stretch { first: at, last: at, weight });
            let expected = assign(&Vec::from_iter(instants), windows, log.values().sum()).starts;
            let pass = |see: &mut dyn FnMut(i128, Weight)| {
                log.iter().for_each(|(&instant, &weight)| see(instant, weight));
                Ok(())
            };
            assert_eq!(starts(windows, pass).unwrap(), expected);
        }
    }
}
