//! Chooses the pairs for a live comparison service, and keeps its votes in one SQLite file.
//!
//! An [`Arena`] runs [`tracker`](preference::tracker())'s model. Arms can come and go, votes can come
//! late and from any process, and a call that has returned is on the disk.
//!
//! ```
//! use advmdp_arena::{Arena, ArenaOptions, Context, Vote};
//!
//! let arena = Arena::in_memory(&ArenaOptions::new().arms(&["small", "medium", "large"]).seed(0))?;
//! for _ in 0..200 {
//!     let ask = arena.ask(&Context::new())?; // show ask.left and ask.right
//!     let winner = ask.left.as_str().min(&ask.right); // these voters go by the alphabet
//!     arena.vote(&ask.ticket, Vote::Winner(winner))?;
//! }
//! let ranking = arena.ranking(None)?;
//! assert!(ranking.arms[0].name == "large" && ranking.arms[0].chance_best > 0.95);
//! # Ok::<(), advmdp_arena::mdp_core::Error>(())
//! ```

mod engine;
mod service;
mod store;

pub use engine::event::Change;
pub use engine::ranking::{Comparison, Ranking, Standing};
pub use engine::shares::Share;
pub use preference::Vote;
pub use service::arena::{Arena, Ask};
pub use service::batch::{Activity, Batch, Counted, Deed, Pairing};
pub use service::control::Votes;
pub use service::engine::{Engine, Shown};
pub use service::options::{ArenaOptions, Context};
pub use service::read::read_votes;
pub use store::wait::interruptible;

/// The errors, so that this crate needs no second dependency.
pub use mdp_core;

/// The tables of transitions.
pub use preference;

/// The readers of logs, for a warm start, and of tables of transitions.
pub use advmdp_formats;
