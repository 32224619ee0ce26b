//! Timing, counting memory, and the rows of the table.

use std::fmt;
use std::hint::black_box;
use std::time::Instant;

use advmdp_tests::heap::Counter;
pub(super) use advmdp_tests::heap::peak_bytes;

#[global_allocator]
static ALLOCATOR: Counter = Counter;

/// What a measured figure must be.
#[derive(Clone, Copy)]
pub(super) enum Target {
    AtLeast(f64),
    AtMost(f64),
    /// A figure for its own sake.
    None,
}

/// One line of the table.
pub(super) struct Row {
    pub(super) work: String,
    /// What the work is compared with.
    pub(super) peer: String,
    /// The two raw figures, such as "12 µs against 4.1 ms".
    pub(super) detail: String,
    pub(super) measured: f64,
    /// What follows a figure, such as "× as fast" or " bytes".
    pub(super) unit: &'static str,
    pub(super) target: Target,
}

impl Row {
    /// Work that must be at least `target` times as fast as its peer. Times are in seconds.
    pub(super) fn faster(work: &str, peer: &str, [ours, theirs]: [f64; 2], target: f64) -> Self {
        Self {
            measured: theirs / ours,
            unit: "× as fast",
            target: Target::AtLeast(target),
            ..Self::within(work, peer, [ours, theirs], target)
        }
    }

    /// Work that may take at most `target` times as long as its peer. Times are in seconds.
    pub(super) fn within(work: &str, peer: &str, [ours, theirs]: [f64; 2], target: f64) -> Self {
        let detail = format!("{} against {}", duration(ours), duration(theirs));
        Self {
            work: work.to_owned(),
            peer: peer.to_owned(),
            detail,
            measured: ours / theirs,
            unit: "× the time",
            target: Target::AtMost(target),
        }
    }

    /// The same row, as a figure that nothing is held to.
    pub(super) fn without_target(self) -> Self {
        Self { target: Target::None, ..self }
    }

    /// Work that may take at most `target` of memory, in `unit`.
    pub(super) fn memory(work: &str, measured: f64, unit: &'static str, target: f64) -> Self {
        Self {
            work: work.to_owned(),
            peer: "a limit".to_owned(),
            detail: "peak heap".to_owned(),
            measured,
            unit,
            target: Target::AtMost(target),
        }
    }
}

impl fmt::Display for Row {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = |met| if met { "met" } else { "**missed**" };
        let judged = match self.target {
            Target::AtLeast(target) => format!("≥ {target} | {}", verdict(self.measured >= target)),
            Target::AtMost(target) => format!("≤ {target} | {}", verdict(self.measured <= target)),
            Target::None => "– | –".to_owned(),
        };
        let Self { work, peer, detail, unit, .. } = self;
        write!(
            formatter,
            "| {work} | {peer} | {detail} | {}{unit} | {judged} |",
            figure(self.measured)
        )
    }
}

/// A number to about three significant digits.
fn figure(value: f64) -> String {
    format!("{value:.*}", usize::from(value < 100.0) + usize::from(value < 10.0))
}

pub(super) fn duration(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (scale, unit) =
        units.into_iter().find(|(scale, _)| seconds >= *scale).unwrap_or((1e-9, "ns"));
    format!("{} {unit}", figure(seconds / scale))
}

/// The seconds that `work` takes once.
pub(super) fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let result = black_box(work());
    let elapsed = start.elapsed();
    drop(result);
    elapsed.as_secs_f64()
}

/// The fastest of `rounds` timings of each, taken in turn so that both meet the same machine.
pub(super) fn side_by_side<A, B>(
    rounds: usize,
    mut ours: impl FnMut() -> mdp_core::Result<A>,
    mut theirs: impl FnMut() -> mdp_core::Result<B>,
) -> mdp_core::Result<[f64; 2]> {
    fn timed<T>(work: impl FnOnce() -> mdp_core::Result<T>) -> mdp_core::Result<f64> {
        let mut result = None;
        let seconds = seconds(|| result = Some(black_box(work())));
        result.transpose().map(|_| seconds)
    }
    (0..rounds).try_fold([f64::INFINITY; 2], |[a, b], _| {
        Ok([a.min(timed(&mut ours)?), b.min(timed(&mut theirs)?)])
    })
}
