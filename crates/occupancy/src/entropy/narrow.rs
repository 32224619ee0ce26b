//! The [Jacobian](super::jacobian) for Shannon's entropy, where layers have few states and many actions.
//!
//! Summing over the actions once leaves two small matrices for each layer: the policy's transitions
//! A(s, s′) = Σ π(a|s) P(s′|s,a), and C(s′, s″) = Σ q(s,a) P(s′|s,a) P(s″|s,a). Each product then needs only
//!
//! - dv(s) = (A·dv)(s) − dw(s), and
//! - q(s′)·d log q(s′) = Σ q(s) A(s, s′) (d log q(s) − (A·dv)(s)) + (C·dv)(s′).

use mdp_core::math::dot;

use super::flow::Flow;
use super::graph::Graph;
use super::krylov::add_scaled;

/// One layer's A and C, row by row.
#[derive(Clone, Debug)]
struct Layer {
    transitions: Vec<f64>,
    moments: Vec<f64>,
}

/// One branch's π(a|s) and q(s,a), and the first node of the layer that it leads to.
#[derive(Clone, Copy)]
struct Step {
    policy: f64,
    share: f64,
    first: u32,
}

impl Step {
    /// Adds its row of transitions to its node's row of A, and to C's lower triangle, since columns rise.
    #[inline(always)]
    fn add(self, columns: &[u32], chances: &[f64], transitions: &mut [f64], moments: &mut [f64]) {
        let width = transitions.len();
        for (entry, (&column, chance)) in columns.iter().zip(chances).enumerate() {
            let column = (column - self.first) as usize;
            transitions[column] += self.policy * chance;
            let moments = &mut moments[column * width..][..width];
            for (&other, other_chance) in columns[..=entry].iter().zip(chances) {
                moments[(other - self.first) as usize] += self.share * chance * other_chance;
            }
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct NarrowJacobian {
    layers: Vec<Layer>,
    /// dv of each node, and A·dv.
    values: Vec<f64>,
    means: Vec<f64>,
}

impl NarrowJacobian {
    /// There is none unless its matrices are smaller than the transitions, and quick to sum.
    pub(super) fn new(graph: &Graph) -> Option<Self> {
        let widths = Vec::from_iter(graph.nodes.each(0..graph.horizon()).map(|nodes| nodes.len()));
        let sizes = widths.array_windows().map(|[width, next]| (2 * width + next) * next);
        let row_length = |&row: &u32| graph.successors.entries.of(row as usize).len();
        let to_sum: usize = graph.row.iter().map(row_length).map(|length| length * length).sum();
        let entries = graph.successors.values.len();
        let layer = |&[width, next]: &[usize; 2]| Layer {
            transitions: vec![0.0; width * next],
            moments: vec![0.0; next * next],
        };
        (sizes.sum::<usize>() <= entries && to_sum <= 4 * entries).then(|| Self {
            layers: widths.array_windows().map(layer).collect(),
            values: vec![0.0; graph.node_count()],
            means: vec![0.0; graph.node_count()],
        })
    }

    /// Sums the matrices at the guess of `flow`, whose visits must all be plain numbers.
    #[inline(never)]
    pub(super) fn assemble(&mut self, flow: &Flow, graph: &Graph) {
        for (layer, Layer { transitions, moments }) in self.layers.iter_mut().enumerate() {
            let next = graph.nodes.of(layer + 1);
            transitions.fill(0.0);
            moments.fill(0.0);
            for (node, own) in graph.nodes.of(layer).zip(transitions.chunks_exact_mut(next.len())) {
                for branch in graph.branches.of(node) {
                    let (columns, chances) = graph.successors.row(graph.row[branch] as usize);
                    let step = Step {
                        policy: flow.backup.chance[branch],
                        share: flow.visits.share[branch],
                        first: next.start as u32,
                    };
                    // Short rows gain much from a known length.
                    match (columns, chances) {
                        (&[a, b], &[p, q]) => step.add(&[a, b], &[p, q], own, moments),
                        (&[a, b, c], &[p, q, r]) => step.add(&[a, b, c], &[p, q, r], own, moments),
                        _ => step.add(columns, chances, own, moments),
                    }
                }
            }
            for row in 0..next.len() {
                for column in 0..row {
                    moments[column * next.len() + row] = moments[row * next.len() + column];
                }
            }
        }
    }

    /// The Jacobian of w − log q, as it was last assembled, times `change`.
    pub(super) fn multiply(
        &mut self,
        flow: &Flow,
        graph: &Graph,
        change: &[f64],
        image: &mut [f64],
    ) {
        graph.nodes.of(self.layers.len()).for_each(|node| self.values[node] = -change[node]);
        for (layer, Layer { transitions, .. }) in self.layers.iter().enumerate().rev() {
            let next = graph.nodes.of(layer + 1);
            for (node, own) in graph.nodes.of(layer).zip(transitions.chunks_exact(next.len())) {
                self.means[node] = dot(own, &self.values[next.clone()]);
                self.values[node] = self.means[node] - change[node];
            }
        }
        image.fill(0.0);
        for (layer, Layer { transitions, moments }) in self.layers.iter().enumerate() {
            let next = graph.nodes.of(layer + 1);
            for (node, own) in graph.nodes.of(layer).zip(transitions.chunks_exact(next.len())) {
                let factor = flow.visits.plain[node] * (image[node] - self.means[node]);
                add_scaled(&mut image[next.clone()], factor, own);
            }
            for (node, own) in next.clone().zip(moments.chunks_exact(next.len())) {
                let total = image[node] + dot(own, &self.values[next.clone()]);
                image[node] = total * flow.visits.scale[node];
            }
        }
        image.iter_mut().zip(change).for_each(|(image, change)| *image = change - *image);
    }
}

#[cfg(test)]
mod tests {
    use mdp_core::{Layout, Mdp, Random, Stream};

    use super::*;
    use crate::entropy::jacobian::Jacobian;

    #[test]
    fn it_is_the_general_jacobian() {
        let random = &mut Random::new(0, Stream::Instance);
        for horizon in 1..=6 {
            let layout = Layout::grid(horizon, 2 + random.below(4), 25).unwrap();
            let graph = Graph::new(&Mdp::random(&layout, 2, random).unwrap());
            let mut draw = |count| Vec::from_iter((0..count).map(|_| 6.0 * random.uniform() - 3.0));
            let mut flow = Flow::new(&graph, None);
            flow.evaluate(&graph, &draw(graph.row.len()), &draw(graph.node_count()));
            let change = draw(graph.node_count());
            let [mut general, mut narrow] = [(); 2].map(|()| draw(graph.node_count()));

            Jacobian::new(&graph).multiply(&flow, &graph, &change, &mut general);
            let mut jacobian = NarrowJacobian::new(&graph).unwrap();
            jacobian.assemble(&flow, &graph);
            jacobian.multiply(&flow, &graph, &change, &mut narrow);
            approx::assert_abs_diff_eq!(general[..], narrow[..], epsilon = 1e-12);
        }
    }
}
