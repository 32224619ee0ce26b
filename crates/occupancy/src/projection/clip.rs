//! The KL projection of one row of weights onto the distributions within its intervals.

/// One transition: its interval, and its probability in the present iterate.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Move {
    /// The ends of the interval, and their logs.
    ends: [f64; 2],
    log_ends: [f64; 2],
    pub(super) log_weight: f64,
    pub(super) chance: f64,
    pub(super) log_chance: f64,
    /// Whether the chance is in proportion to the weight, and not at an end.
    pub(super) is_free: bool,
}

impl Move {
    pub(super) fn within(least: f64, most: f64) -> Self {
        Self { ends: [least, most], log_ends: [least, most].map(libm::log), ..Self::default() }
    }

    pub(super) fn is_possible(&self) -> bool {
        self.ends[1] > 0.0
    }

    fn pin(&mut self, end: usize) {
        (self.chance, self.log_chance, self.is_free) = (self.ends[end], self.log_ends[end], false);
    }
}

/// Sets each chance to λ × its weight, clipped to its interval, with the λ that makes them sum to 1.
/// Returns Σ chance·log(weight / chance).
///
/// Each round shares what is left among the free moves. If they then fall short of their least by more
/// than they pass their most, λ can only fall, so those that fall short are pinned; and the other way round.
pub(super) fn clip(row: &mut [Move]) -> f64 {
    for step in row.iter_mut() {
        step.pin(0);
        step.is_free = step.ends[0] < step.ends[1];
    }
    loop {
        let (mut left, mut top) = (1.0, f64::NEG_INFINITY);
        for step in row.iter() {
            if step.is_free { top = top.max(step.log_weight) } else { left -= step.chance }
        }
        if top == f64::NEG_INFINITY {
            break;
        }
        let mut sum = 0.0;
        for step in row.iter_mut().filter(|step| step.is_free) {
            step.chance =
                if step.log_weight == top { 1.0 } else { libm::exp(step.log_weight - top) };
            sum += step.chance;
        }
        let (factor, mut short, mut over) = (left.max(f64::MIN_POSITIVE) / sum, 0.0, 0.0);
        for step in row.iter_mut().filter(|step| step.is_free) {
            step.chance *= factor;
            short += (step.ends[0] - step.chance).max(0.0);
            over += (step.chance - step.ends[1]).max(0.0);
        }
        let free = row.iter_mut().filter(|step| step.is_free);
        if short > over {
            free.filter(|step| step.chance < step.ends[0]).for_each(|step| step.pin(0));
        } else if over > 0.0 {
            free.filter(|step| step.chance > step.ends[1]).for_each(|step| step.pin(1));
        } else {
            let log_factor = libm::log(factor);
            free.for_each(|step| step.log_chance = step.log_weight - top + log_factor);
            break;
        }
    }
    let possible = row.iter().filter(|step| step.chance > 0.0);
    possible.map(|step| step.chance * (step.log_weight - step.log_chance)).sum()
}
