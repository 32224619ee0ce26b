//! The optimality conditions as a function of the guessed log-visits w, and their derivative.

use libm::{exp, log};
use mdp_core::support::{arg_max, softmax};

use super::graph::Graph;
use super::sparse::gather;

/// While every visit is above this, what underflow drops from a sum is far below its rounding.
const LEAST_PLAIN_VISIT: f64 = 1e-250;
/// The log of the least positive float.
const LEAST_LOG: f64 = -745.0;

/// The policy that a guess w leads to, and where that policy sends an episode.
#[derive(Clone, Debug)]
pub(super) struct Flow {
    /// π of each branch.
    pub(super) chance: Vec<f64>,
    /// log π of each branch, plus its node's `normaliser`.
    logit: Vec<f64>,
    normaliser: Vec<f64>,
    /// log q(s) of each node.
    pub(super) log_visits: Vec<f64>,
    /// The chance that an episode at a node came by a given branch is the product of the branch's
    /// `share`, the entry's weight (see `weights`) and the node's `scale`.
    share: Vec<f64>,
    posterior: Vec<f64>,
    scale: Vec<f64>,
    /// Whether the step out of each layer was taken in logs.
    in_logs: Vec<bool>,
    nodes: Vec<f64>,
    means: Vec<f64>,
    rows: Vec<f64>,
    masses: Vec<f64>,
}

impl Flow {
    pub(super) fn new(graph: &Graph) -> Self {
        let [nodes, branches, rows] =
            [graph.node_count(), graph.row.len(), graph.row_count()].map(|size| vec![0.0; size]);
        let mut log_visits = nodes.clone();
        log_visits.iter_mut().zip(&graph.start).for_each(|(visit, &start)| *visit = log(start));
        Self {
            chance: branches.clone(),
            logit: branches.clone(),
            normaliser: nodes.clone(),
            log_visits,
            share: branches,
            posterior: vec![0.0; graph.log_probabilities.len()],
            scale: nodes.clone(),
            in_logs: vec![false; graph.horizon()],
            means: nodes.clone(),
            nodes,
            masses: rows.clone(),
            rows,
        }
    }

    /// Finds the policy and its log-visits, for the branches' log-weights and a guess.
    pub(super) fn evaluate(&mut self, graph: &Graph, log_weights: &[f64], guess: &[f64]) {
        for layer in (0..graph.horizon()).rev() {
            self.back_up(graph, layer, log_weights, guess);
        }
        self.nodes[..graph.start.len()].copy_from_slice(&graph.start);
        for layer in 0..graph.horizon() - 1 {
            self.in_logs[layer] = !self.advance(graph, layer);
            if self.in_logs[layer] {
                self.advance_in_logs(graph, layer);
            }
        }
    }

    /// π(·|s) = softmax z and v(s) = log Σ exp z − w(s), where z = −C + Pv.
    fn back_up(&mut self, graph: &Graph, layer: usize, log_weights: &[f64], guess: &[f64]) {
        graph.expect(layer, &self.nodes, &mut self.rows);
        let nodes = graph.nodes.of(layer);
        let all = graph.branches.over(nodes.clone());
        let terms = log_weights[all.clone()].iter().zip(&graph.row[all.clone()]);
        for (logit, (weight, &row)) in self.logit[all.clone()].iter_mut().zip(terms) {
            *logit = weight + self.rows[row as usize];
        }
        self.chance[all.clone()].copy_from_slice(&self.logit[all]);
        for node in nodes.clone() {
            self.normaliser[node] = soften(&mut self.chance[graph.branches.of(node)]);
            self.nodes[node] = self.normaliser[node] - guess[node];
        }
        // A constant in a layer changes no policy. The digits go to the most visited node, since
        // the value of one that is avoided can be enormous.
        let centre = self.normaliser[nodes.start + arg_max(&guess[nodes.clone()])];
        self.nodes[nodes].iter_mut().for_each(|value| *value -= centre);
    }

    /// q(s′) = Σ q(s) π(a|s) P(s′|s,a) in plain numbers. It is false if they are too small for that.
    fn advance(&mut self, graph: &Graph, layer: usize) -> bool {
        self.masses[graph.rows.of(layer)].fill(0.0);
        for node in graph.nodes.of(layer) {
            let (branches, visit) = (graph.branches.of(node), self.nodes[node]);
            let terms = self.chance[branches.clone()].iter().zip(&graph.row[branches.clone()]);
            for (share, (chance, &row)) in self.share[branches].iter_mut().zip(terms) {
                *share = visit * chance;
                self.masses[row as usize] += *share;
            }
        }
        graph.collect(layer, &graph.predecessors.values, &self.masses, &mut self.nodes);
        graph.nodes.of(layer + 1).all(|node| {
            let visit = self.nodes[node];
            (self.log_visits[node], self.scale[node]) = (log(visit), 1.0 / visit);
            visit >= LEAST_PLAIN_VISIT
        })
    }

    /// The same step as two log-sum-exps: of branches into rows, and of rows into nodes.
    fn advance_in_logs(&mut self, graph: &Graph, layer: usize) {
        let (nodes, rows) = (graph.nodes.of(layer), graph.rows.of(layer));
        self.rows[rows.clone()].fill(f64::NEG_INFINITY);
        self.masses[rows.clone()].fill(0.0);
        for node in nodes.clone() {
            for branch in graph.branches.of(node) {
                let row = graph.row[branch] as usize;
                self.share[branch] =
                    self.log_visits[node] + (self.logit[branch] - self.normaliser[node]);
                self.rows[row] = self.rows[row].max(self.share[branch]);
            }
        }
        for branch in graph.branches.over(nodes) {
            let row = graph.row[branch] as usize;
            self.share[branch] = exp(self.share[branch] - self.rows[row]);
            self.masses[row] += self.share[branch];
        }
        for node in graph.nodes.of(layer + 1) {
            let entries = graph.predecessors.entries.of(node);
            let sources = &graph.predecessors.columns[entries.clone()];
            let posterior = &mut self.posterior[entries.clone()];
            let terms = sources.iter().zip(&graph.log_probabilities[entries]);
            for (weight, (&row, log_probability)) in posterior.iter_mut().zip(terms) {
                *weight = self.rows[row as usize] + log_probability;
            }
            let (offset, total) = (soften(posterior), gather(posterior, sources, &self.masses));
            (self.log_visits[node], self.scale[node]) = (offset + log(total), 1.0 / total);
            self.nodes[node] = exp(self.log_visits[node]);
        }
    }

    /// The size of the numbers that an episode's choices rest on: over the layers, the sum of the
    /// largest normaliser at a node whose visits don't underflow.
    pub(super) fn magnitude(&self, graph: &Graph) -> f64 {
        let visited = |&node: &usize| self.log_visits[node] > LEAST_LOG;
        let size = |node: usize| self.normaliser[node].abs();
        let layers = graph.nodes.each(0..graph.horizon());
        layers.map(|nodes| nodes.filter(visited).map(size).fold(0.0, f64::max)).sum()
    }

    /// The weights of the entries that leave `layer`, in a slice over all entries.
    fn weights<'a>(&'a self, graph: &'a Graph, layer: usize) -> &'a [f64] {
        if self.in_logs[layer] { &self.posterior } else { &graph.predecessors.values }
    }

    /// The Jacobian of w − log q, at the last guess, times `change`.
    pub(super) fn differentiate(&mut self, graph: &Graph, change: &[f64], image: &mut [f64]) {
        for layer in (0..graph.horizon()).rev() {
            graph.expect(layer, &self.nodes, &mut self.rows);
            for node in graph.nodes.of(layer) {
                let branches = graph.branches.of(node);
                let mean = gather(&self.chance[branches.clone()], &graph.row[branches], &self.rows);
                (self.means[node], self.nodes[node]) = (mean, mean - change[node]);
            }
        }
        image[graph.nodes.of(0)].fill(0.0);
        for layer in 0..graph.horizon() - 1 {
            self.masses[graph.rows.of(layer)].fill(0.0);
            for node in graph.nodes.of(layer) {
                let (branches, base) = (graph.branches.of(node), image[node] - self.means[node]);
                for (share, &row) in self.share[branches.clone()].iter().zip(&graph.row[branches]) {
                    self.masses[row as usize] += share * (base + self.rows[row as usize]);
                }
            }
            graph.collect(layer, self.weights(graph, layer), &self.masses, image);
            graph.nodes.of(layer + 1).for_each(|node| image[node] *= self.scale[node]);
        }
        image.iter_mut().zip(change).for_each(|(image, change)| *image = change - *image);
    }
}

/// [`softmax`], without its exp and log where there is no choice.
#[inline]
pub(super) fn soften(values: &mut [f64]) -> f64 {
    match values {
        [only] => std::mem::replace(only, 1.0),
        _ => softmax(values),
    }
}
