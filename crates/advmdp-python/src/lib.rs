//! `advmdp._native`, the private half of the Python package in `python/advmdp`.
//!
//! The package turns Python's many ways of writing a value into plain ones, and holds the
//! documentation. This crate only passes those values to the other crates.

mod adversary;
mod arena;
mod calls;
mod convert;
mod experiment;
mod frame;
mod hosting;
mod kit;
mod learner;
mod live;
mod mdp;
mod rank;
mod results;
mod setting;
mod simulator;
mod source;
mod suite;
mod transitions;
mod turns;
mod world;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::arena::Arena;
    #[pymodule_export]
    use crate::convert::printable;
    #[pymodule_export]
    use crate::experiment::{Experiment, example, learner_kinds};
    #[pymodule_export]
    use crate::kit::{Solver, backward, borda_losses, forward, transitions};
    #[pymodule_export]
    use crate::live::{Agent, Episode};
    #[pymodule_export]
    use crate::mdp::{Mdp, Table};
    #[pymodule_export]
    use crate::rank::rank;
    #[pymodule_export]
    use crate::results::{Results, paired};
    #[pymodule_export]
    use crate::setting::Setting;
    #[pymodule_export]
    use crate::simulator::Simulator;
    #[pymodule_export]
    use crate::suite::{Standings, Suite};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const REVISION: u32 = mdp_core::REVISION;
}
