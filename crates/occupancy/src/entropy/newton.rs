//! Newton's method on the residual log q − w.

use super::flow::Flow;
use super::graph::Graph;
use super::jacobian::Jacobian;
use super::krylov::{Krylov, add_scaled, norm};
use super::narrow::NarrowJacobian;
use super::power::Power;

/// The residual to reach, where rounding allows.
const TOLERANCE: f64 = 1e-10;
/// What rounding may do to a number in one layer, relative to its size.
const ROUNDING: f64 = 1e-14;
/// How far a guess may be from its true occupancy, whatever rounding would excuse.
const MOST_MASS_GAP: f64 = 1e-4;
pub(super) const MOST_STEPS: usize = 200;
const MOST_HALVINGS: usize = 40;

/// How a solve went.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Convergence {
    /// The Newton steps taken.
    pub steps: usize,
    /// The Euclidean norm of log q(s) − w(s), over the states where that exceeds the rounding of
    /// w(s). The answer is exact for costs that are off by those differences.
    pub residual: f64,
}

/// Why the iteration stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    /// The residual is below [`TOLERANCE`].
    Converged,
    /// It is as low as the rounding of large values allows.
    AtRounding,
    /// No step along the Newton direction lowers it.
    Stalled,
    /// It is still too high after the steps that were allowed.
    OutOfSteps,
    /// The costs are so large that its rounding is not finite.
    Overflowed,
}

impl Stop {
    /// What went wrong, unless the answer stands.
    pub(super) fn failure(self) -> Option<&'static str> {
        match self {
            Self::Converged | Self::AtRounding => None,
            Self::Stalled => Some("no step lowers its residual"),
            Self::OutOfSteps => Some("it ran out of steps"),
            Self::Overflowed => Some("its values overflow"),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Newton {
    /// The iterate, w.
    pub(super) guess: Vec<f64>,
    pub(super) flow: Flow,
    jacobian: Jacobian,
    narrow: Option<NarrowJacobian>,
    krylov: Krylov,
    residual: Vec<f64>,
    direction: Vec<f64>,
    origin: Vec<f64>,
}

impl Newton {
    pub(super) fn new(graph: &Graph, power: Option<Power>) -> Self {
        let nodes = vec![0.0; graph.node_count()];
        Self {
            guess: nodes.clone(),
            flow: Flow::new(graph, power),
            jacobian: Jacobian::new(graph),
            narrow: if power.is_none() { NarrowJacobian::new(graph) } else { None },
            krylov: Krylov::new(nodes.len()),
            residual: nodes.clone(),
            direction: nodes.clone(),
            origin: nodes,
        }
    }

    /// Improves the guess until its residual is below [`TOLERANCE`] or stops falling.
    pub(super) fn run(
        &mut self,
        graph: &Graph,
        gains: &[f64],
        most_steps: usize,
    ) -> (Convergence, Stop) {
        let mut residual = self.evaluate(graph, gains);
        let mut steps = 0;
        // The residual at which the Jacobian was last summed, which is about how far the guess has moved since.
        let mut summed_at = f64::INFINITY;
        while residual >= TOLERANCE && steps < most_steps {
            let accuracy = (residual * (0.01 * residual).min(0.01)).max(0.3 * TOLERANCE);
            self.find_direction(graph, accuracy, residual, &mut summed_at);
            let rounding = self.tolerance(graph);
            let halvings = if residual < rounding { 0 } else { MOST_HALVINGS };
            let before = residual;
            residual = self.search(graph, gains, before, halvings);
            steps += 1;
            if residual >= before || (before < rounding && residual > 0.5 * before) {
                break;
            }
        }
        (Convergence { steps, residual }, self.reason(graph, residual, steps == most_steps))
    }

    /// Solves Newton's linear system to within `accuracy`. The last step can do with the Jacobian of the one
    /// before it.
    fn find_direction(&mut self, graph: &Graph, accuracy: f64, residual: f64, summed_at: &mut f64) {
        let mut narrow = self.narrow.as_mut().filter(|_| self.flow.visits.are_plain());
        if let Some(narrow) = narrow.as_mut().filter(|_| residual * *summed_at > TOLERANCE) {
            narrow.assemble(&self.flow, graph);
            *summed_at = residual;
        }
        let multiply = |change: &[f64], image: &mut [f64]| match &mut narrow {
            Some(narrow) => narrow.multiply(&self.flow, graph, change, image),
            None => self.jacobian.multiply(&self.flow, graph, change, image),
        };
        self.krylov.solve(multiply, &self.residual, accuracy, &mut self.direction);
    }

    fn reason(&self, graph: &Graph, residual: f64, is_out_of_steps: bool) -> Stop {
        match self.tolerance(graph) {
            rounding if !rounding.is_finite() => Stop::Overflowed,
            _ if residual < TOLERANCE => Stop::Converged,
            rounding if residual < rounding && self.mass_gap() < MOST_MASS_GAP => Stop::AtRounding,
            _ if is_out_of_steps => Stop::OutOfSteps,
            _ => Stop::Stalled,
        }
    }

    /// The largest difference between a node's guessed and true occupancies.
    fn mass_gap(&self) -> f64 {
        let terms = self.flow.visits.logs.iter().zip(&self.guess);
        terms
            .map(|(&visit, &guess)| (libm::exp(visit) - libm::exp(guess)).abs())
            .fold(0.0, f64::max)
    }

    /// The residual that rounding excuses at the present guess.
    fn tolerance(&self, graph: &Graph) -> f64 {
        TOLERANCE.max(ROUNDING * self.flow.magnitude(graph) * (graph.node_count() as f64).sqrt())
    }

    /// Halves the step until the residual falls below `before`, and stays put if it never does.
    fn search(&mut self, graph: &Graph, gains: &[f64], before: f64, halvings: usize) -> f64 {
        self.origin.copy_from_slice(&self.guess);
        let mut length = 1.0;
        for _ in 0..=halvings {
            add_scaled(&mut self.guess, length, &self.direction);
            let residual = self.evaluate(graph, gains);
            if residual < before {
                return residual;
            }
            self.guess.copy_from_slice(&self.origin);
            length *= 0.5;
        }
        self.evaluate(graph, gains)
    }

    fn evaluate(&mut self, graph: &Graph, gains: &[f64]) -> f64 {
        self.flow.evaluate(graph, gains, &self.guess);
        // An avoided node's w can be so large that its last digit would drown every other residual.
        let rounding = ROUNDING * graph.horizon() as f64;
        let terms = self.flow.visits.logs.iter().zip(&self.guess);
        for (residual, (visit, guess)) in self.residual.iter_mut().zip(terms) {
            let gap = visit - guess;
            *residual = if gap.abs() < rounding * guess.abs() { 0.0 } else { gap };
        }
        norm(&self.residual)
    }
}
