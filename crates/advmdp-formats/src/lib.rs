//! Readers for MDP tables, preference matrices, comparison logs and PrefLib ballots.
//!
//! Each takes any reader, and tells the format, the header and the separator from the content. A
//! file as a spreadsheet saves it reads like a clean one. One that could mean two things is an
//! error that gives the line, the column and the value; add the file's name with
//! [`Error::at`](mdp_core::Error::at). Show people a result's `notes()`, which say what was left
//! out or looks like a slip. No name or message holds a control character.
//!
//! ```
//! use advmdp_formats::{PreferenceOptions, read_mdp, read_preferences};
//! use advmdp_formats::mdp_core::Unrolled;
//!
//! let log = "Left;Right;Winner;Count\ntea;coffee;tea;3\ntea;coffee;tie;1\n";
//! let preferences = read_preferences(log.as_bytes(), &PreferenceOptions::new())?;
//! assert_eq!(preferences.arms(), ["coffee", "tea"]);
//! let matrix = preferences.matrix(0, None, preferences.arms())?;
//! assert_eq!(matrix.probabilities(), [0.5, 0.125, 0.875, 0.5]);
//!
//! let table = "state,action,next_state,probability,reward\nhome,rest,home,1,2\n";
//! let file = read_mdp(table.as_bytes())?;
//! let unrolled = Unrolled::new(file.tables(), &[(file.first_state(), 1.0)], 3)?;
//! assert_eq!(unrolled.mdps()[0].optimum(&unrolled.losses()[0])?.value, -6.0);
//! # Ok::<(), advmdp_formats::mdp_core::Error>(())
//! ```

mod ballots;
mod logs;
mod matrices;
mod options;
mod preferences;
mod read;
mod rows;
mod tables;
mod text;

pub use logs::dated::Rereader;
pub use options::{PreferenceOptions, SideAdvantage, Unranked, Unseen, WinnerIs};
pub use preferences::casts::Cast;
pub use preferences::entries::{Evidence, PairResults, Preferences, Span};
pub use preferences::selection::{Rated, Selection};
pub use preferences::standings::Standings;
pub use read::{read_frame, read_preferences};
pub use rows::frame::{Cells, Frame};
pub use tables::mdp::{DuelMdpFile, MdpFile, read_duel_mdp, read_mdp, read_mdp_rows};
pub use text::cells::as_text;
pub use text::lines::decoded;
pub use text::names::spelling;

/// The models, the runner and the errors, so that this crate needs no second dependency.
pub use mdp_core;
