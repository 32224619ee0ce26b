//! The part of an MDP that the Newton iteration works on.

use mdp_core::{Mdp, State};

use super::sparse::{Spans, Sparse};

/// The reachable states of an MDP, numbered afresh as *nodes*.
///
/// The actions of a state that share a transition row form one *branch*. How they divide its
/// probability depends on their costs alone, so the iteration never looks inside a branch.
#[derive(Clone, Debug)]
pub(super) struct Graph {
    /// The nodes of each layer.
    pub(super) nodes: Spans,
    /// The rows that lead out of each layer.
    pub(super) rows: Spans,
    /// The branches of each node.
    pub(super) branches: Spans,
    /// Where the pairs of each branch lie in `pair`.
    pub(super) members: Spans,
    pub(super) pair: Vec<u32>,
    /// The row of each branch.
    pub(super) row: Vec<u32>,
    /// P, from rows to nodes.
    pub(super) successors: Sparse,
    /// How many successors each of a layer's rows has, where they agree.
    fan_out: Vec<Option<usize>>,
    /// The transpose of P, and the logs of its values.
    pub(super) predecessors: Sparse,
    pub(super) log_probabilities: Vec<f64>,
    /// The start distribution over the first layer's nodes.
    pub(super) start: Vec<f64>,
}

impl Graph {
    pub(super) fn new(mdp: &Mdp) -> Self {
        let (layout, kernel, reachable) = (mdp.layout(), mdp.kernel(), mdp.reachable());
        let number = |count: &mut u32, &kept: &bool| {
            Some(std::mem::replace(count, *count + u32::from(kept)))
        };
        let node_of: Vec<u32> = reachable.iter().scan(0, number).collect();
        let mut graph = Self {
            nodes: Spans::new(),
            rows: Spans::new(),
            branches: Spans::new(),
            members: Spans::new(),
            pair: Vec::new(),
            row: Vec::new(),
            successors: Sparse::new(),
            fan_out: Vec::new(),
            predecessors: Sparse::new(),
            log_probabilities: Vec::new(),
            start: layout.start().iter().copied().filter(|&chance| chance > 0.0).collect(),
        };
        let mut copies = vec![None; kernel.row_count()];
        for layer in 0..layout.horizon() {
            for state in layout.layer(layer).filter(|state| reachable[state.index()]) {
                graph.push_node(mdp, state, &node_of, &mut copies);
            }
            graph.nodes.close(graph.branches.len());
            graph.rows.close(graph.row_count());
            graph.fan_out.push(graph.successors.common_length(graph.rows.of(layer)));
        }
        graph.predecessors = graph.successors.transpose(graph.node_count());
        graph.log_probabilities = graph.predecessors.values.iter().map(|&p| libm::log(p)).collect();
        graph
    }

    /// Adds a state, and those of its rows that aren't yet among `copies`.
    fn push_node(&mut self, mdp: &Mdp, state: State, node_of: &[u32], copies: &mut [Option<u32>]) {
        let kernel = mdp.kernel();
        let mut pairs: Vec<usize> = mdp.layout().pairs(state).collect();
        pairs.sort_by_key(|&pair| kernel.row_of[pair]);
        for branch in pairs.chunk_by(|&a, &b| kernel.row_of[a] == kernel.row_of[b]) {
            let row = kernel.row_of[branch[0]] as usize;
            self.row.push(*copies[row].get_or_insert_with(|| {
                let (next, probability) = kernel.row(row);
                self.successors.push(next.iter().map(|&state| node_of[state as usize]), probability)
            }));
            self.pair.extend(branch.iter().map(|&pair| pair as u32));
            self.members.close(self.pair.len());
        }
        self.branches.close(self.row.len());
    }

    pub(super) fn horizon(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn node_count(&self) -> usize {
        self.branches.len()
    }

    pub(super) fn row_count(&self) -> usize {
        self.successors.entries.len()
    }

    /// Zeros for each node, for each branch and for each row.
    pub(super) fn buffers(&self) -> [Vec<f64>; 3] {
        [self.node_count(), self.row.len(), self.row_count()].map(|size| vec![0.0; size])
    }

    /// Sets each row that leaves `layer` to the expectation of `nodes` under it.
    pub(super) fn expect(&self, layer: usize, nodes: &[f64], rows: &mut [f64]) {
        let (matrix, range) = (&self.successors, self.rows.of(layer));
        match self.fan_out[layer] {
            Some(1) => matrix.multiply_even::<1>(range, nodes, rows),
            Some(2) => matrix.multiply_even::<2>(range, nodes, rows),
            Some(3) => matrix.multiply_even::<3>(range, nodes, rows),
            _ => matrix.multiply(range, &matrix.values, nodes, rows),
        }
    }

    /// Sets each node after `layer` to the sum of the `rows` that lead to it, by `weights` over the
    /// entries of `predecessors`.
    pub(super) fn collect(&self, layer: usize, weights: &[f64], rows: &[f64], nodes: &mut [f64]) {
        self.predecessors.multiply(self.nodes.of(layer + 1), weights, rows, nodes);
    }
}
