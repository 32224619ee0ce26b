//! Checkpoint format 1 and stored episodes 1 and 2. **These types are frozen**: bincode writes fields by
//! position, so a change here would misread every file that has been saved.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
pub(crate) struct Agent {
    pub(crate) kind: String,
    pub(crate) options: BTreeMap<String, Value>,
    pub(crate) setting: Setting,
    pub(crate) progress: Progress,
    pub(crate) episodes: Vec<Episode>,
}

#[derive(Deserialize)]
pub(crate) struct Run {
    pub(crate) agent: Progress,
    pub(crate) environment: Vec<u8>,
    pub(crate) totals: Totals,
    pub(crate) histories: HistoryScores,
}

#[derive(Deserialize)]
pub(crate) struct Progress {
    pub(crate) id: u32,
    pub(crate) random: [u64; 4],
    pub(crate) begun: u64,
    /// The note of each open episode, by its number.
    pub(crate) open: BTreeMap<u64, u64>,
    pub(crate) learner: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Value {
    Number(f64),
    Text(String),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Setting {
    pub(crate) layers: Vec<u32>,
    pub(crate) pairs: Vec<u32>,
    pub(crate) start: Vec<f64>,
    pub(crate) ends_from: Option<u32>,
    pub(crate) names: Option<Names>,
    pub(crate) feedback: Feedback,
    pub(crate) kernel: Option<Kernel>,
    pub(crate) ended_loss: f64,
    pub(crate) episodes: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Names {
    pub(crate) labels: Vec<u32>,
    pub(crate) states: Vec<String>,
    pub(crate) actions: Vec<Vec<String>>,
    pub(crate) arms: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Feedback {
    Losses,
    Duels,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Kernel {
    pub(crate) row_of: Vec<u32>,
    pub(crate) layers: Vec<u32>,
    pub(crate) rows: Vec<u32>,
    pub(crate) next: Vec<u32>,
    pub(crate) probability: Vec<f64>,
}

/// Users store this in formats of their own, so the names of its fields are frozen too.
#[derive(Serialize, Deserialize)]
pub(crate) struct Episode {
    pub(crate) format: EpisodeFormat,
    pub(crate) agent: u32,
    pub(crate) number: u64,
    pub(crate) note: u64,
    pub(crate) steps: Vec<Step>,
}

/// 1, or 2 if the lowest bit of `agent` says whether the feedback is duels. Any other number is
/// refused before the rest of an episode is read.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub(crate) struct EpisodeFormat(pub(crate) u8);

impl From<EpisodeFormat> for u8 {
    fn from(format: EpisodeFormat) -> Self {
        format.0
    }
}

impl TryFrom<u8> for EpisodeFormat {
    type Error = String;

    fn try_from(format: u8) -> Result<Self, String> {
        matches!(format, 1 | 2)
            .then_some(Self(format))
            .ok_or(format!("the episode has format {format}, and this release reads up to 2"))
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Step {
    pub(crate) state: State,
    pub(crate) action: Action,
    pub(crate) probability: f64,
    pub(crate) note: f64,
    pub(crate) answer: Answer,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct State(pub(crate) u32);

#[derive(Serialize, Deserialize)]
pub(crate) struct Action(pub(crate) u32);

#[derive(Serialize, Deserialize)]
pub(crate) enum Answer {
    Awaited,
    Missing,
    Given(f64),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Totals {
    pub(crate) episodes: u64,
    pub(crate) random: [u64; 4],
    /// A compensated sum: the total, and its excess.
    pub(crate) loss: [f64; 2],
    pub(crate) sampled: bool,
    pub(crate) hindsight: Option<Hindsight>,
    pub(crate) curve: Vec<(u64, f64)>,
    pub(crate) elapsed: Duration,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Hindsight {
    pub(crate) earlier: Vec<f64>,
    pub(crate) law: Option<u64>,
    pub(crate) present: Vec<f64>,
    pub(crate) episodes: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct HistoryScores {
    pub(crate) current: Option<(u64, HistoryValues)>,
    pub(crate) others: BTreeMap<u64, HistoryValues>,
    pub(crate) held: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct HistoryValues {
    pub(crate) slots: Vec<f64>,
    pub(crate) nodes: Vec<f64>,
    pub(crate) total: f64,
    pub(crate) edits: u64,
}

/// A history-dependent policy, inside a learner's payload.
#[derive(Debug, Serialize, Deserialize)]
pub struct HistoryPolicyV1 {
    /// Each node's parent, the slot that led to it, its state and its first slot.
    pub(crate) nodes: Vec<[u32; 4]>,
    pub(crate) probabilities: Vec<f64>,
    pub(crate) edited: Vec<u32>,
    pub(crate) edits: u64,
}
