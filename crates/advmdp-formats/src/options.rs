//! How to read a file of preferences.

use mdp_core::{DeclaredOptions, Result, ensure, limits};

mdp_core::choices! {
    /// What a log's winner column holds.
    #[non_exhaustive]
    pub enum WinnerIs {
        /// The winning arm's name, or a tie.
        Name = "name",
        /// A word such as `left`, a number, or a tie.
        Side = "side",
    }
}

mdp_core::choices! {
    /// What becomes of the items that a ballot leaves out.
    #[non_exhaustive]
    pub enum Unranked {
        /// They take no part in that ballot's duels.
        Skip = "skip",
        /// They lose to every ranked item, and tie with each other.
        Last = "last",
    }
}

mdp_core::choices! {
    /// What becomes of a pair that has no data.
    #[non_exhaustive]
    pub enum Unseen {
        /// Each arm wins half the time.
        Even = "even",
        /// The Bradley–Terry ratings of the other pairs predict it.
        Fit = "fit",
    }
}

mdp_core::choices! {
    /// What a ranking does about an advantage for the left or the right side.
    #[non_exhaustive]
    pub enum SideAdvantage {
        /// It is estimated and taken out, where the votes can tell it from the arms' strengths.
        Fit = "fit",
        /// The sides count as fair.
        Ignore = "ignore",
    }
}

mdp_core::options! {
    /// The options of [`read_preferences`](crate::read_preferences). One that can't apply to the
    /// file is an error.
    ///
    /// Each is also a flag of `advmdp rank`, a keyword in Python and, but for those that are
    /// [only for rankings](Self::FOR_RANKINGS), a key of an experiment's world.
    pub struct PreferenceOptions {
        /// The column of the left arm.
        left: Option<String>,
        /// The column of the right arm.
        right: Option<String>,
        /// The column that says who won.
        winner: Option<String>,
        /// The column of the losing arm, in a log of winners and losers.
        loser: Option<String>,
        /// The two columns of the left and the right arm's scores. The higher score wins.
        scores: Option<Vec<String>>,
        /// The two columns that count the left and the right arm's wins.
        wins: Option<Vec<String>>,
        /// Reads a square as how often each row's arm beat each column's.
        counts: bool = false,
        /// The winner column's words for a left win, a right win and perhaps a tie, such as `1,2,X`.
        /// Several words for one outcome have a bar between them.
        outcomes: Option<Vec<String>>,
        /// Results that are no votes, such as `error`. Their rows are left out.
        skip: Option<Vec<String>>,
        /// The column that says whether a duel was a tie, or `none`. Beside `wins`, it counts the
        /// ties. By default, a column such as `tie`, `draw` or `is_tie`.
        tie: Option<String>,
        /// How to read a winner that could be either an arm's name or a side.
        winner_is: Option<WinnerIs>,
        /// The column that multiplies each row, or `none`. By default, `count` or `weight`.
        repeat: Option<String>,
        /// The column of segments, such as a language, whose values become the states.
        by: Option<String>,
        /// The column of dates or times by which a log is cut into `windows`.
        time: Option<String>,
        /// Cuts a log into this many windows of `time`, which hold nearly equal numbers of duels.
        #[range(1..=100_000)]
        windows: Option<usize>,
        /// Keeps only this many arms, those with the most duels, and the duels among them.
        #[range(2..=limits::ARMS as u64)]
        top: Option<usize>,
        /// What becomes of the items that a ballot leaves out. By default, they are skipped.
        unranked: Option<Unranked>,
        /// What a pair with no data is: `even` (½), or what the ratings of the other pairs predict.
        /// By default, `fit` for votes and `even` for a file of probabilities.
        unseen: Option<Unseen>,
        /// One or two columns, such as voters and prompts, within whose values votes may depend on each
        /// other, or `none`. By default, columns such as `voter`, `worker`, `prompt` or `question_id`.
        cluster: Option<Vec<String>>,
        /// The two columns of a measure of the left and the right arm, such as length, to correct the
        /// ranking for. More pairs may follow.
        control: Option<Vec<String>>,
        /// The arm whose rating is 0. By default, the mean rating is.
        anchor: Option<String>,
        /// Whether the ranking is corrected for an advantage of one side. By default, it is.
        sides: SideAdvantage = SideAdvantage::Fit,
    }
}

/// The most measures that `control` may name.
const MOST_CONTROLS: usize = 16;

impl PreferenceOptions {
    /// The options that change a ranking, and not the preferences that are read.
    pub const FOR_RANKINGS: [&str; 4] = ["cluster", "control", "anchor", "sides"];

    /// Every column found by its usual name, every arm kept, and one window.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether the file's states are the segments of [`by`](Self::by).
    pub fn has_segments(&self) -> bool {
        self.by.is_some()
    }

    /// The name that was given as the [`anchor`](Self::anchor).
    pub fn anchor_name(&self) -> Option<&str> {
        self.anchor.as_deref()
    }

    /// The columns that `cluster` names, unless they are to be found by their usual names.
    pub(crate) fn cluster_columns(&self) -> Option<&[String]> {
        self.cluster.as_deref().map(|columns| if columns == ["none"] { &[] } else { columns })
    }

    /// Refuses values outside their ranges, and options that contradict each other.
    pub(crate) fn check(&self) -> Result<()> {
        self.to_options().check(&Self::keys())?;
        for (option, columns) in [("scores", &self.scores), ("wins", &self.wins)] {
            let Some(columns) = columns else { continue };
            ensure!(
                matches!(&columns[..], [left, right] if left != right),
                "`{option}` is \"{}\", but must be two different columns, such as \"home,away\"",
                columns.join(",")
            );
        }
        if let Some(columns) = &self.cluster {
            ensure!(
                columns.len() == 1 || matches!(&columns[..], [one, other] if one != other),
                "`cluster` is \"{}\", but must be one column, two different ones, or `none`",
                columns.join(",")
            );
        }
        if let Some(columns) = &self.control {
            let (pairs, rest) = columns.as_chunks();
            ensure!(
                rest.is_empty() && pairs.iter().all(|[left, right]| left != right),
                "`control` is \"{}\", but must be pairs of different columns, such as \"length_a,length_b\"",
                columns.join(",")
            );
            limits::check("pairs of columns in `control`", pairs.len() as f64, MOST_CONTROLS)?;
        }
        ensure!(
            self.winner.is_none() || self.scores.is_none(),
            "give either `winner` or `scores`, not both"
        );
        ensure!(
            self.wins.is_none() || self.winner.is_none() && self.scores.is_none(),
            "give only one of `winner`, `scores` and `wins`"
        );
        if let Some(words) = &self.outcomes {
            ensure!(
                matches!(words.len(), 2 | 3),
                "`outcomes` is \"{}\", but must be two or three words, such as \"1,2,X\"",
                words.join(",")
            );
            ensure!(
                self.winner_is != Some(WinnerIs::Name),
                "`outcomes` are sides, so `winner_is` can't be `name`"
            );
            let words: Vec<&str> =
                words.iter().flat_map(|item| item.split('|')).map(str::trim).collect();
            for (place, word) in words.iter().enumerate() {
                let is_same = |other: &&str| other.to_lowercase() == word.to_lowercase();
                ensure!(!words[..place].iter().any(is_same), "`outcomes` has `{word}` twice");
            }
        }
        ensure!(
            self.time.is_some() == self.windows.is_some(),
            "cutting a log into periods needs both `time`, the column of dates, and `windows`, the number of periods"
        );
        Ok(())
    }

    /// Refuses every option but the `allowed`, for a file that is `what`.
    pub(crate) fn allow(&self, what: &str, allowed: &[&str]) -> Result<()> {
        let defaults = Self::default().to_options();
        let has_no_clusters = self.cluster_columns().is_some_and(<[String]>::is_empty);
        for (option, value) in self.to_options().iter() {
            let suits_any = ["unseen", "anchor", "sides"].contains(&option)
                || option == "cluster" && has_no_clusters;
            ensure!(
                suits_any || defaults.get(option) == Some(value) || allowed.contains(&option),
                "the option `{option}` doesn't apply to this file, which is {what}"
            );
        }
        Ok(())
    }
}
