//! Version 1 of what each learner saves. **These types are frozen.** To save something else, add a
//! type for version 2, and give the learner a `saved_version` and a `migrate`.

use serde::{Deserialize, Serialize};

/// For `ad-ftrl` and `ad-md`.
#[derive(Serialize, Deserialize)]
pub(super) struct Trajectories {
    pub(super) episodes: u64,
    pub(super) tree: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct OpenLoop {
    pub(super) episodes: u64,
    pub(super) drawn: Vec<u32>,
    pub(super) tree: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Ucbvi {
    pub(super) seen: Vec<Seen>,
    pub(super) plan: Vec<u32>,
    pub(super) planned: u64,
    pub(super) stale: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Seen {
    pub(super) outcomes: u64,
    pub(super) losses: f64,
    pub(super) squares: f64,
    pub(super) next: Vec<(u32, u64)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Psrl {
    pub(super) seen: Vec<Seen>,
    pub(super) plan: Vec<u32>,
    pub(super) due: u64,
}
