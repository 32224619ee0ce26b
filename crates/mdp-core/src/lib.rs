//! Layered MDPs, one protocol for online learners, and a runner that computes exact regret.
//!
//! An episode makes one decision in each of H layers. A [`Layout`] is their shape, an [`Mdp`] adds
//! transitions, and a [`World`] adds losses. An [`Environment`] says which world holds when. A
//! [`Learner`] sees only its [`Setting`] and the outcomes of its own steps. A [`Run`] plays one
//! against the other, and an [`Agent`] lets a live system make the calls.
//!
//! ```
//! use mdp_core::{Layout, Mdp, Options, Run, World, Worlds};
//!
//! // Two steps. Action 0 leads to a state that is free, and action 1 to one that loses 1.
//! let layout = Layout::new(&[vec![2], vec![1, 1]], &[1.0])?;
//! let mdp = Mdp::new(&layout, |_, action| vec![(action.index(), 1.0)])?;
//! let losses = vec![0.0, 0.0, 0.0, 1.0];
//! assert_eq!(mdp.optimum(&losses)?.value, 0.0);
//!
//! let environment = Worlds::fixed(World::bernoulli(&mdp, losses)?)?;
//! let mut run = Run::new(Box::new(environment), &mdp_core::uniform(), &Options::new(), 1000, 0)?;
//! assert_eq!(run.complete()?, 500.0); // exactly, whatever was drawn
//! # Ok::<(), mdp_core::Error>(())
//! ```

mod agent;
mod alias;
pub mod checkpoint;
mod detours;
mod environment;
mod episode;
mod error;
mod hindsight;
mod history;
mod history_score;
mod kernel;
mod kind;
mod law;
mod layout;
mod learner;
pub mod limits;
mod mdp;
mod names;
mod numerics;
mod options;
mod passes;
mod planning;
mod play;
mod policy;
mod random;
mod run;
mod score;
mod setting;
mod simulator;
mod table;
mod tuning;
mod uniform;
mod unroll;
mod world;
mod worlds;

pub use agent::Agent;
pub use detours::{Detour, Detours};
pub use environment::{Comparator, Environment, Stage};
pub use episode::{Choice, Episode, Step};
pub use error::{Error, ErrorKind, Result};
pub use history::HistoryPolicy;
pub use kind::LearnerKind;
pub use law::{Law, Process};
pub use layout::{Action, Layout, State};
pub use learner::{Behaviour, Learner};
pub use mdp::Mdp;
pub use options::{Key, Options, Value};
pub use planning::Optimum;
pub use policy::Policy;
pub use random::{Random, Stream};
pub use run::Run;
pub use setting::{Feedback, Setting};
pub use simulator::Simulator;
pub use table::{Table, TableBuilder};
pub use uniform::uniform;
pub use unroll::Unrolled;
pub use world::{Draw, World};
pub use worlds::{Schedule, Worlds};

/// What the workspace's other crates share. Like every hidden item, it may change in any release.
#[doc(hidden)]
pub mod support {
    pub use crate::alias::{AliasTable, AliasTables};
    pub use crate::error::unknown_name;
    pub use crate::history::{Arena, Node, grow};
    pub use crate::kernel::Kernel;
    pub use crate::names::natural_order;
    pub use crate::numerics::{
        arg_max, arg_min, check_distribution, check_unit, dot, largest, log_sum_exp, mean, mix,
        normalise, softmax,
    };
    pub use crate::passes::{Passes, at_start};
    pub use crate::random::{split, threshold};
    pub use crate::run::curve_episodes;
    pub use crate::table::Interner;
    pub use crate::tuning::{LARGEST_RATE, Tuning};
    pub use crate::world::Sampler;
}
