//! The entropy solver against a conic solver, and against itself on wider layers.

use advmdp_tests::polytope::{ConicEntropy, distance, random_costs};
use mdp_core::{Layout, Mdp, Random, Result, State, Stream, ensure};
use occupancy::EntropySolver;

use super::Row;
use super::measure::side_by_side;

const ARMS: usize = 4;
const SHAPE: &str = "horizon 10, 16 actions, 3 successors";

/// A solver part-way through learning from duels.
struct Problem {
    mdp: Mdp,
    costs: Vec<f64>,
    solver: EntropySolver,
    reachable: Vec<State>,
    random: Random,
}

impl Problem {
    fn new(width: usize) -> Result<Self> {
        let mut random = Random::new(0, Stream::Instance);
        let mdp = Mdp::random(&Layout::grid(10, width, ARMS * ARMS)?, 3, &mut random)?;
        let (costs, mut solver) = (random_costs(&mdp, 5.0, &mut random), EntropySolver::new(&mdp)?);
        solver.solve(&costs)?;
        let reached = mdp.reachable();
        let reachable = mdp.layout().states().filter(|state| reached[state.index()]).collect();
        Ok(Self { mdp, costs, solver, reachable, random })
    }

    /// Solves after each of `duels` updates, and fails unless each took a Newton step. An update
    /// charges one arm of a reachable state 0.2, half for each side of a pair that it is on.
    fn warm(&mut self, duels: usize) -> Result<()> {
        for _ in 0..duels {
            let state = self.reachable[self.random.below(self.reachable.len())];
            let pairs = self.mdp.layout().pairs(state);
            let (costs, loser) = (&mut self.costs[pairs], self.random.below(ARMS));
            for other in 0..ARMS {
                costs[loser * ARMS + other] += 0.1;
                costs[other * ARMS + loser] += 0.1;
            }
            ensure!(self.solver.solve(&self.costs)?.steps > 0, "an update changed nothing");
        }
        Ok(())
    }
}

/// Sets a solver up and solves, as each of clarabel's timings does.
fn cold(mdp: &Mdp, costs: &[f64]) -> Result<EntropySolver> {
    let mut solver = EntropySolver::new(mdp)?;
    solver.solve(costs)?;
    Ok(solver)
}

fn against_clarabel() -> Result<[Row; 2]> {
    const DUELS: usize = 20;
    let mut problem = Problem::new(16)?;
    let (mdp, conic, costs) =
        (problem.mdp.clone(), ConicEntropy::new(&problem.mdp), problem.costs.clone());
    let error = distance(problem.solver.occupancy(), &conic.solve(&costs, None)?);
    ensure!(error < 1e-4, "the solvers' answers differ by {error}");
    let from_nothing = side_by_side(15, || cold(&mdp, &costs), || conic.solve(&costs, None))?;
    let [warm, afresh] = side_by_side(15, || problem.warm(DUELS), || cold(&mdp, &costs))?;
    let work = |work| format!("entropy solve {work} (width 16, {SHAPE})");
    Ok([
        Row::faster(
            &work("from nothing, set-up included"),
            "`clarabel`, default tolerances",
            from_nothing,
            50.0,
        ),
        Row::faster(
            &work("after one duel's update"),
            "itself from nothing",
            [warm / DUELS as f64, afresh],
            1.0,
        )
        .without_target(),
    ])
}

/// The warm solve at `width`, against a tenth of that width.
fn against_narrower(width: usize) -> Result<Row> {
    const DUELS: usize = 10;
    let (mut wide, mut narrow) = (Problem::new(width)?, Problem::new(width / 10)?);
    let times = side_by_side(7, || wide.warm(DUELS), || narrow.warm(DUELS))?;
    Ok(Row::within(
        &format!("entropy solve after one duel's update (width {width}, {SHAPE})"),
        &format!("itself at width {}", width / 10),
        times.map(|seconds| seconds / DUELS as f64),
        30.0,
    ))
}

pub(super) fn rows() -> Result<Vec<Row>> {
    let [cold, warm] = against_clarabel()?;
    Ok(vec![cold, warm, against_narrower(160)?, against_narrower(1600)?])
}
