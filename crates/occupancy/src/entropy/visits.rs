//! The forward pass of [the method](crate#the-entropy-solvers-method): q(s′) = Σ q(s) π(a|s) P(s′|s,a).

use libm::{exp, log};

use super::backup::{Backup, soften};
use super::graph::Graph;
use super::sparse::gather;

/// While every visit is above this, what underflow drops from a sum is far below its rounding.
const LEAST_PLAIN_VISIT: f64 = 1e-250;

#[derive(Clone, Debug)]
pub(super) struct Visits {
    /// log q(s) of each node, and q(s) itself.
    pub(super) logs: Vec<f64>,
    pub(super) plain: Vec<f64>,
    /// The chance that an episode at a node came by a given branch is the product of the branch's
    /// `share`, the entry's weight (see `weights`) and the node's `scale`.
    pub(super) share: Vec<f64>,
    posterior: Vec<f64>,
    pub(super) scale: Vec<f64>,
    /// Whether the step out of each layer was taken in logs.
    in_logs: Vec<bool>,
    /// The sum of each row's shares, and in logs what they were all divided by.
    masses: Vec<f64>,
    offsets: Vec<f64>,
}

impl Visits {
    pub(super) fn new(graph: &Graph) -> Self {
        let [nodes, share, rows] = graph.buffers();
        let (mut logs, mut plain) = (nodes.clone(), nodes.clone());
        logs.iter_mut().zip(&graph.start).for_each(|(visit, &start)| *visit = log(start));
        plain[..graph.start.len()].copy_from_slice(&graph.start);
        Self {
            logs,
            plain,
            share,
            posterior: vec![0.0; graph.log_probabilities.len()],
            scale: nodes,
            in_logs: vec![false; graph.horizon()],
            masses: rows.clone(),
            offsets: rows,
        }
    }

    pub(super) fn run(&mut self, graph: &Graph, backup: &Backup) {
        for layer in 0..graph.horizon() - 1 {
            self.leave(graph, layer, backup);
            self.in_logs[layer] = !self.arrive(graph, layer);
            if self.in_logs[layer] {
                self.leave_in_logs(graph, layer, backup);
                self.arrive_in_logs(graph, layer);
            }
        }
    }

    /// Whether no visit was too small for a plain number.
    pub(super) fn are_plain(&self) -> bool {
        !self.in_logs.contains(&true)
    }

    /// The weights of the entries that leave `layer`, in a slice over all entries.
    pub(super) fn weights<'a>(&'a self, graph: &'a Graph, layer: usize) -> &'a [f64] {
        if self.in_logs[layer] { &self.posterior } else { &graph.predecessors.values }
    }

    /// q(s,a) = q(s) π(a|s), summed over the branches that share a row.
    #[inline]
    fn leave(&mut self, graph: &Graph, layer: usize, backup: &Backup) {
        self.masses[graph.rows.of(layer)].fill(0.0);
        for node in graph.nodes.of(layer) {
            let (branches, visit) = (graph.branches.of(node), self.plain[node]);
            let terms = backup.chance[branches.clone()].iter().zip(&graph.row[branches.clone()]);
            for (share, (chance, &row)) in self.share[branches].iter_mut().zip(terms) {
                *share = visit * chance;
                self.masses[row as usize] += *share;
            }
        }
    }

    /// q(s′) = Σ q(s,a) P(s′|s,a). It is false if some are too small for plain numbers.
    #[inline]
    fn arrive(&mut self, graph: &Graph, layer: usize) -> bool {
        graph.collect(layer, &graph.predecessors.values, &self.masses, &mut self.plain);
        graph.nodes.of(layer + 1).all(|node| {
            let visit = self.plain[node];
            (self.logs[node], self.scale[node]) = (log(visit), 1.0 / visit);
            visit >= LEAST_PLAIN_VISIT
        })
    }

    /// [`leave`](Self::leave), as a log-sum-exp of branches into rows.
    fn leave_in_logs(&mut self, graph: &Graph, layer: usize, backup: &Backup) {
        let (nodes, rows) = (graph.nodes.of(layer), graph.rows.of(layer));
        self.offsets[rows.clone()].fill(f64::NEG_INFINITY);
        self.masses[rows].fill(0.0);
        for node in nodes.clone() {
            for branch in graph.branches.of(node) {
                let row = graph.row[branch] as usize;
                self.share[branch] = self.logs[node] + backup.log_chance(node, branch);
                self.offsets[row] = self.offsets[row].max(self.share[branch]);
            }
        }
        for branch in graph.branches.over(nodes) {
            let row = graph.row[branch] as usize;
            self.share[branch] = exp(self.share[branch] - self.offsets[row]);
            self.masses[row] += self.share[branch];
        }
    }

    /// [`arrive`](Self::arrive), as a log-sum-exp of rows into nodes.
    fn arrive_in_logs(&mut self, graph: &Graph, layer: usize) {
        for node in graph.nodes.of(layer + 1) {
            let entries = graph.predecessors.entries.of(node);
            let sources = &graph.predecessors.columns[entries.clone()];
            let posterior = &mut self.posterior[entries.clone()];
            let terms = sources.iter().zip(&graph.log_probabilities[entries]);
            for (weight, (&row, log_probability)) in posterior.iter_mut().zip(terms) {
                *weight = self.offsets[row as usize] + log_probability;
            }
            let (offset, total) = (soften(posterior), gather(posterior, sources, &self.masses));
            (self.logs[node], self.scale[node]) = (offset + log(total), 1.0 / total);
            self.plain[node] = exp(self.logs[node]);
        }
    }
}
