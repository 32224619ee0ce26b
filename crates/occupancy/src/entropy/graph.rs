//! The part of an MDP that the Newton iteration works on.

use std::ops::Range;

use mdp_core::{Mdp, State};

/// Consecutive ranges, each starting where the last one ends.
#[derive(Clone, Debug)]
pub(super) struct Spans(Vec<u32>);

impl Spans {
    fn new() -> Self {
        Self(vec![0])
    }

    fn close(&mut self, end: usize) {
        self.0.push(end as u32);
    }

    pub(super) fn len(&self) -> usize {
        self.0.len() - 1
    }

    #[inline]
    pub(super) fn of(&self, index: usize) -> Range<usize> {
        self.over(index..index + 1)
    }

    /// The union of several consecutive ranges.
    #[inline]
    pub(super) fn over(&self, indices: Range<usize>) -> Range<usize> {
        self.0[indices.start] as usize..self.0[indices.end] as usize
    }

    #[inline]
    pub(super) fn each(&self, indices: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        self.0[indices.start..=indices.end]
            .windows(2)
            .map(|ends| ends[0] as usize..ends[1] as usize)
    }
}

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
    /// Where the successors of each row lie in `next` and `probability`.
    pub(super) entries: Spans,
    pub(super) pair: Vec<u32>,
    /// The row of each branch.
    pub(super) row: Vec<u32>,
    pub(super) next: Vec<u32>,
    pub(super) probability: Vec<f64>,
    pub(super) log_probability: Vec<f64>,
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
            entries: Spans::new(),
            pair: Vec::new(),
            row: Vec::new(),
            next: Vec::new(),
            probability: Vec::new(),
            log_probability: Vec::new(),
            start: layout.start().iter().copied().filter(|&chance| chance > 0.0).collect(),
        };
        let mut copies = vec![None; kernel.row_count()];
        for layer in 0..layout.horizon() {
            for state in layout.layer(layer).filter(|state| reachable[state.index()]) {
                graph.push_node(mdp, state, &node_of, &mut copies);
            }
            graph.nodes.close(graph.branches.len());
            graph.rows.close(graph.entries.len());
        }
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
                self.next.extend(next.iter().map(|&state| node_of[state as usize]));
                self.probability.extend(probability);
                self.log_probability.extend(probability.iter().map(|&p| libm::log(p)));
                self.entries.close(self.next.len());
                self.entries.len() as u32 - 1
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

    /// Sets each row that leaves `layer` to the expectation of `nodes` under it.
    #[inline]
    pub(super) fn expect(&self, layer: usize, nodes: &[f64], rows: &mut [f64]) {
        let range = self.rows.of(layer);
        for (row, entries) in rows[range.clone()].iter_mut().zip(self.entries.each(range)) {
            let terms = self.next[entries.clone()].iter().zip(&self.probability[entries]);
            *row = terms.fold(0.0, |sum, (&next, p)| sum + p * nodes[next as usize]);
        }
    }

    /// Sets each node after `layer` to the sum of the `rows` that lead to it, by the entries'
    /// `weights`.
    #[inline]
    pub(super) fn spread(&self, layer: usize, weights: &[f64], rows: &[f64], nodes: &mut [f64]) {
        nodes[self.nodes.of(layer + 1)].fill(0.0);
        let range = self.rows.of(layer);
        for (row, entries) in rows[range.clone()].iter().zip(self.entries.each(range)) {
            for (&next, weight) in self.next[entries.clone()].iter().zip(&weights[entries]) {
                nodes[next as usize] += row * weight;
            }
        }
    }
}
