//! The derivative of the two passes of [the method](crate#the-entropy-solvers-method).
//! Below, d is the change that follows from a change dw of the guess.

use super::flow::Flow;
use super::graph::Graph;
use super::sparse::gather;

#[derive(Clone, Debug)]
pub(super) struct Jacobian {
    /// dv of each node.
    values: Vec<f64>,
    /// dz = P·dv of each row, and its mean under each node's π.
    logits: Vec<f64>,
    means: Vec<f64>,
    masses: Vec<f64>,
}

impl Jacobian {
    pub(super) fn new(graph: &Graph) -> Self {
        let [nodes, _, rows] = graph.buffers();
        Self { values: nodes.clone(), logits: rows.clone(), means: nodes, masses: rows }
    }

    /// The Jacobian of w − log q, at the guess of `flow`, times `change`.
    pub(super) fn multiply(
        &mut self,
        flow: &Flow,
        graph: &Graph,
        change: &[f64],
        image: &mut [f64],
    ) {
        self.of_values(flow, graph, change);
        self.of_log_visits(flow, graph, image);
        image.iter_mut().zip(change).for_each(|(image, change)| *image = change - *image);
    }

    /// dv(s) = Σ π(a|s) dz(s,a) − dw(s).
    #[inline]
    fn of_values(&mut self, flow: &Flow, graph: &Graph, change: &[f64]) {
        for layer in (0..graph.horizon()).rev() {
            graph.expect(layer, &self.values, &mut self.logits);
            for node in graph.nodes.of(layer) {
                let branches = graph.branches.of(node);
                let chances = &flow.backup.chance[branches.clone()];
                let mean = gather(chances, &graph.row[branches], &self.logits);
                (self.means[node], self.values[node]) = (mean, mean - change[node]);
            }
        }
    }

    /// d log q(s′) is the mean of d log q(s) + d log π(a|s) over the ways into s′.
    #[inline]
    fn of_log_visits(&mut self, Flow { visits, .. }: &Flow, graph: &Graph, image: &mut [f64]) {
        image[graph.nodes.of(0)].fill(0.0);
        for layer in 0..graph.horizon() - 1 {
            self.masses[graph.rows.of(layer)].fill(0.0);
            for node in graph.nodes.of(layer) {
                let (branches, base) = (graph.branches.of(node), image[node] - self.means[node]);
                for (share, &row) in visits.share[branches.clone()].iter().zip(&graph.row[branches])
                {
                    self.masses[row as usize] += share * (base + self.logits[row as usize]);
                }
            }
            graph.collect(layer, visits.weights(graph, layer), &self.masses, image);
            graph.nodes.of(layer + 1).for_each(|node| image[node] *= visits.scale[node]);
        }
    }
}
