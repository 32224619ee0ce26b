//! The whole tree of histories, listed, and the trajectory learners' step as one conic program.

use clarabel::algebra::CscMatrix;
use clarabel::solver::SupportedConeT::{ExponentialConeT, NonnegativeConeT, ZeroConeT};
use clarabel::solver::{DefaultSettings, DefaultSolver, IPSolver, SolverStatus};
use mdp_core::{
    Action, Agent, Behaviour, Episode, HistoryPolicy, Layout, Mdp, Random, Result, Simulator,
    State, Step, World,
};

/// A history and the action played after it.
#[derive(Clone, Debug)]
pub struct Sequence {
    /// The pairs so far, the last being this one.
    pub pairs: Vec<(State, Action)>,
    /// The sequence that is one pair shorter.
    pub parent: Option<usize>,
}

/// Every sequence of a layout, shortest first. Those of one history are side by side.
#[derive(Clone, Debug)]
pub struct WholeTree {
    layout: Layout,
    /// The sequences.
    pub sequences: Vec<Sequence>,
}

/// Which entropy regularises the step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entropy {
    /// Σ Π log Π over the trajectories.
    Trajectories,
    /// Σ Π(h)·π log π over the histories.
    Histories,
}

impl WholeTree {
    /// Lists the sequences of `layout`.
    pub fn new(layout: &Layout) -> Self {
        let (mut sequences, mut parents) = (Vec::<Sequence>::new(), vec![None::<usize>]);
        for layer in 0..layout.horizon() {
            let first = sequences.len();
            for &parent in &parents {
                for state in layout.layer(layer) {
                    for action in (0..layout.action_count(state)).map(Action::new) {
                        let mut pairs =
                            parent.map_or(Vec::new(), |parent| sequences[parent].pairs.clone());
                        pairs.push((state, action));
                        sequences.push(Sequence { pairs, parent });
                    }
                }
            }
            parents = (first..sequences.len()).map(Some).collect();
        }
        Self { layout: layout.clone(), sequences }
    }

    /// The sequence that `steps` make.
    pub fn position(&self, steps: &[Step]) -> usize {
        let pairs: Vec<_> = steps.iter().map(|step| (step.state(), step.action())).collect();
        self.sequences
            .iter()
            .position(|sequence| sequence.pairs == pairs)
            .expect("steps of this layout")
    }

    /// Whether a sequence is a whole trajectory.
    pub fn is_whole(&self, sequence: usize) -> bool {
        self.sequences[sequence].pairs.len() == self.layout.horizon()
    }

    /// Π of every sequence: the product of the probabilities of its actions.
    pub fn products(&self, policy: &HistoryPolicy) -> Vec<f64> {
        let mut products: Vec<f64> = Vec::new();
        for Sequence { pairs, parent } in &self.sequences {
            let (&(state, action), history) = pairs.split_last().expect("at least one pair");
            let last = policy.at(history, state).expect("a policy of this layout")[action.index()];
            products.push(parent.map_or(1.0, |parent| products[parent]) * last);
        }
        products
    }

    /// For each sequence, its last pair's loss in `world` times the chance of its states. A policy's
    /// value is the inner product of this and its Π.
    pub fn losses(&self, world: &World) -> Vec<f64> {
        let loss = |Sequence { pairs, .. }: &Sequence| {
            let moves =
                pairs.windows(2).map(|two| world.mdp().probability(two[0].0, two[0].1, two[1].0));
            let (state, action) = pairs[pairs.len() - 1];
            self.layout.start()[pairs[0].0.index()]
                * moves.product::<f64>()
                * world.loss(state, action)
        };
        self.sequences.iter().map(loss).collect()
    }

    /// The Π that has the least ⟨Π, `costs`⟩ plus `entropy`, with every probability at least `floor`.
    /// A `tolerance` of `None` leaves Clarabel its defaults.
    pub fn solve(
        &self,
        costs: &[f64],
        entropy: Entropy,
        floor: f64,
        tolerance: Option<f64>,
    ) -> Vec<f64> {
        let (mut program, mut objective) = (Program::default(), costs.to_vec());
        for (index, sequence) in self.sequences.iter().enumerate() {
            let (state, action) = sequence.pairs[sequence.pairs.len() - 1];
            if action.index() == 0 {
                let actions = index..index + self.layout.action_count(state);
                program.row(actions.map(|own| (Some(own), 1.0)).chain([(sequence.parent, -1.0)]));
            }
        }
        let mut cones = vec![ZeroConeT(program.constants.len())];
        if floor > 0.0 {
            for (index, sequence) in self.sequences.iter().enumerate() {
                program.row([(Some(index), 1.0), (sequence.parent, -floor)]);
            }
            cones.push(NonnegativeConeT(self.sequences.len()));
        }
        for (index, sequence) in self.sequences.iter().enumerate() {
            if entropy == Entropy::Histories || self.is_whole(index) {
                // (−t, x, y) is in the exponential cone when t ≥ x·log(x / y).
                program.row([(Some(objective.len()), -1.0)]);
                program.row([(Some(index), 1.0)]);
                program.row([(sequence.parent.filter(|_| entropy == Entropy::Histories), 1.0)]);
                objective.push(1.0);
                cones.push(ExponentialConeT());
            }
        }
        let mut settings = DefaultSettings { verbose: false, ..DefaultSettings::default() };
        if let Some(tolerance) = tolerance {
            (settings.tol_gap_abs, settings.tol_gap_rel, settings.tol_feas) =
                (tolerance, tolerance, tolerance);
        }
        let (Program { rows, columns, values, constants }, size) = (program, objective.len());
        let matrix = CscMatrix::new_from_triplets(constants.len(), size, rows, columns, values);
        let mut solver = DefaultSolver::new(
            &CscMatrix::zeros((size, size)),
            &objective,
            &matrix,
            &constants,
            &cones,
            settings,
        )
        .expect("sizes that agree");
        solver.solve();
        let status = solver.solution.status;
        assert!(matches!(status, SolverStatus::Solved | SolverStatus::AlmostSolved), "{status:?}");
        solver.solution.x[..self.sequences.len()].to_vec()
    }
}

/// Affine expressions, in Clarabel's form b − Ax.
#[derive(Default)]
struct Program {
    rows: Vec<usize>,
    columns: Vec<usize>,
    values: Vec<f64>,
    constants: Vec<f64>,
}

impl Program {
    /// Adds a sum of multiples of variables, where `None` is the constant 1.
    fn row(&mut self, terms: impl IntoIterator<Item = (Option<usize>, f64)>) {
        let mut constant = 0.0;
        for (variable, factor) in terms {
            match variable {
                Some(column) => {
                    self.rows.push(self.constants.len());
                    self.columns.push(column);
                    self.values.push(-factor);
                }
                None => constant += factor,
            }
        }
        self.constants.push(constant);
    }
}

/// The history-dependent policy that `agent` shows.
pub fn history_policy(agent: &Agent) -> &HistoryPolicy {
    match agent.behaviour() {
        Behaviour::History(policy) => policy,
        other => panic!("{other:?} is not history-dependent"),
    }
}

/// Plays one episode of `agent` in `simulator`, and returns it unfinished.
pub fn play(agent: &mut Agent, simulator: &mut Simulator) -> Result<Episode> {
    let (mut episode, mut state) = (agent.begin()?, simulator.reset()?);
    for layer in 0..simulator.setting().layout().horizon() {
        let draw = simulator.step(agent.act(&mut episode, state)?)?;
        episode.record(layer, Some(draw.outcome))?;
        state = draw.next;
    }
    Ok(episode)
}

/// Three layers of 1 to 3 states, each with 1 to 3 actions, and two start states.
pub fn ragged_layout(random: &mut Random) -> Result<Layout> {
    let widths = [2, 1 + random.below(3), 1 + random.below(2)];
    let mut layers =
        widths.map(|width| (0..width).map(|_| 1 + random.below(3)).collect::<Vec<_>>());
    layers[0][0] = 2;
    Layout::new(&layers, &[0.7, 0.3])
}

/// A world on `layout` with two successors a pair and uniformly drawn losses.
pub fn random_world(layout: &Layout, random: &mut Random) -> Result<World> {
    let mdp = Mdp::random(layout, 2, random)?;
    World::new(&mdp, (0..layout.pair_count()).map(|_| random.uniform()).collect())
}
