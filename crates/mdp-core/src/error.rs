//! The one error type of the workspace.

use std::fmt::Display;

/// The result of anything that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What sort of failure an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A value, shape or file that is not allowed.
    Invalid,
    /// A name that nothing has.
    UnknownName,
    /// A size past one of the stated limits.
    Limit,
    /// A call that the learner protocol forbids. Nothing has changed.
    Protocol,
    /// A checkpoint that is damaged, too new, or of something else.
    Checkpoint,
    /// A solver that did not converge.
    Numerical,
    /// Constraints that nothing satisfies.
    Infeasible,
    /// An objective with no least value.
    Unbounded,
    /// The operating system refused to read or write.
    Io,
    /// A folder that holds other results, or that another process is writing. Nothing has changed.
    Taken,
    /// The caller asked for the work to stop.
    Interrupted,
    /// A ticket that the arena never gave out.
    UnknownTicket,
    /// A ticket whose time for a vote has passed.
    ExpiredTicket,
    /// A ticket that has had its vote.
    AlreadyVoted,
}

/// A failure, whose message names the place, the value and what would be right.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", .0.1)]
pub struct Error(Box<(ErrorKind, String)>);

/// A message that quotes an enormous input keeps its two ends, which have the place and the cure.
fn shortened(mut message: String) -> String {
    const END_BYTES: usize = 600;
    if message.len() > 3 * END_BYTES {
        let middle = message.floor_char_boundary(END_BYTES)
            ..message.ceil_char_boundary(message.len() - END_BYTES);
        message.replace_range(middle, " … ");
    }
    message
}

impl Error {
    /// An error of any kind.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new((kind, shortened(message.into()))))
    }

    /// An error of the kind [`ErrorKind::Invalid`].
    #[cold]
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    /// The same error, with `place` in front of its message.
    #[must_use]
    pub fn at(mut self, place: impl Display) -> Self {
        self.0.1 = shortened(format!("{place}: {}", self.0.1));
        self
    }

    /// What sort of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        let own = error.get_ref().and_then(|cause| cause.downcast_ref::<Self>());
        own.cloned().unwrap_or_else(|| Self::new(ErrorKind::Io, error.to_string()))
    }
}

/// Returns an error unless the condition holds. The error's kind may stand before its message, and
/// is otherwise `Invalid`.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        if $condition {
        } else {
            return Err($crate::Error::new($crate::ErrorKind::$kind, format!($($message)+)));
        }
    };
    ($condition:expr, $($message:tt)+) => {
        $crate::ensure!($condition, Invalid, $($message)+)
    };
}
pub(crate) use ensure;

/// The error for a `what` called `name` that isn't among `known`, with the nearest that is.
pub fn unknown_name<S: AsRef<str>>(
    what: &str,
    name: &str,
    known: impl IntoIterator<Item = S>,
) -> Error {
    const MOST_LISTED: usize = 16;
    /// The papers' symbols, and the keys that they have here.
    const SYMBOLS: [(&str, &str); 5] = [
        ("eta", "learning_rate"),
        ("η", "learning_rate"),
        ("lr", "learning_rate"),
        ("gamma", "exploration_rate"),
        ("γ", "exploration_rate"),
    ];
    let known: Vec<S> = known.into_iter().collect();
    let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    let typed: String = name.to_lowercase().chars().take(200).collect();
    let completes = |candidate: &str| candidate.to_lowercase().starts_with(&typed);
    // A few scattered letters in common, as in `eta` and `restart`, are no likeness.
    let is_plausible = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        candidate.starts_with(&typed)
            || typed.starts_with(&candidate)
            || strsim::normalized_damerau_levenshtein(&typed, &candidate) >= 0.5
    };
    let meant = SYMBOLS.iter().find(|(symbol, key)| *symbol == typed && known.contains(key));
    let nearest = known
        .iter()
        .map(|candidate| (strsim::jaro_winkler(&typed, &candidate.to_lowercase()), candidate))
        .filter(|(likeness, candidate)| *likeness > 0.8 && is_plausible(candidate))
        .max_by(|a, b| completes(a.1).cmp(&completes(b.1)).then(a.0.total_cmp(&b.0)));
    let hint = match meant.map(|(_, key)| key).or(nearest.map(|(_, candidate)| candidate)) {
        Some(candidate) => format!("did you mean `{candidate}`?"),
        None if known.is_empty() => "there are none".to_owned(),
        None => {
            let listed = known[..known.len().min(MOST_LISTED)].join("`, `");
            let more = if known.len() > MOST_LISTED { ", …" } else { "" };
            format!("expected one of `{listed}`{more}")
        }
    };
    Error::new(ErrorKind::UnknownName, format!("unknown {what} `{name}`; {hint}"))
}
