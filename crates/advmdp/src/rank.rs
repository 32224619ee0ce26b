//! `advmdp rank`: Borda scores and winners from a file of preferences.

use std::path::PathBuf;

use advmdp_formats::{PreferenceOptions, Standings, Unranked, WinnerIs};
use mdp_core::{Error, ErrorKind, Result};
use preference::Arm;
use serde_json::{Value, json};

use crate::console;

/// Arms named on one line of winners.
const MOST_NAMED: usize = 10;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A comparison log, a preference table, a matrix, PrefLib ballots or an arena
    file: PathBuf,
    /// The column of the left arm
    #[arg(long, value_name = "COL")]
    left: Option<String>,
    /// The column of the right arm
    #[arg(long, value_name = "COL")]
    right: Option<String>,
    /// The column that says who won
    #[arg(long, value_name = "COL", conflicts_with = "scores")]
    winner: Option<String>,
    /// The columns of the left and the right arm's scores; the higher wins
    #[arg(long, value_name = "COL,COL", value_parser = two_columns)]
    scores: Option<(String, String)>,
    /// How to read a winner that could be either an arm's name or a side
    #[arg(long, value_name = "name|side")]
    winner_is: Option<WinnerIs>,
    /// Keep only the N arms with the most duels
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// What becomes of the items that a ballot leaves out [default: skip]
    #[arg(long, value_name = "skip|last")]
    unranked: Option<Unranked>,
    /// Rank in this state alone [default: all rows together]
    #[arg(long, allow_negative_numbers = true)]
    state: Option<String>,
    /// Print the scores and the winners as JSON
    #[arg(long)]
    json: bool,
}

fn two_columns(text: &str) -> Result<(String, String)> {
    match text.split(',').collect::<Vec<_>>()[..] {
        [left, right] if left != right => Ok((left.to_owned(), right.to_owned())),
        _ => Err(Error::invalid("expected two different columns, as in score1,score2")),
    }
}

impl Arguments {
    fn options(&self) -> PreferenceOptions {
        let options = PreferenceOptions::new();
        let options = self.left.as_deref().into_iter().fold(options, PreferenceOptions::left);
        let options = self.right.as_deref().into_iter().fold(options, PreferenceOptions::right);
        let options = self.winner.as_deref().into_iter().fold(options, PreferenceOptions::winner);
        let options = self.winner_is.into_iter().fold(options, PreferenceOptions::winner_is);
        let options = self.top.into_iter().fold(options, PreferenceOptions::top);
        let options = self.unranked.into_iter().fold(options, PreferenceOptions::unranked);
        self.scores.iter().fold(options, |options, (left, right)| options.scores(left, right))
    }
}

pub(crate) fn run(arguments: Arguments) -> Result<()> {
    let in_file = |error: Error| error.at(arguments.file.display());
    let preferences = advmdp_arena::read_votes(&arguments.file, &arguments.options())?;
    preferences.notes().iter().for_each(|note| console::note(note));
    match (&arguments.state, preferences.states()) {
        (None, []) => {}
        (None, _) => {
            console::note("the rows of all states are taken together; --state ranks in one")
        }
        (Some(state), states) if states.contains(state) => {}
        (Some(state), states) => {
            return Err(in_file(mdp_core::support::unknown_name("state", state, states)));
        }
    }
    let standings = preferences.standings(arguments.state.as_deref()).map_err(in_file)?;
    let ranking = Ranking::new(preferences.arms(), &standings);
    if let Some(warning) = ranking.warning() {
        console::say(&format!("warning: {warning}"));
    }
    console::print(&if arguments.json {
        format!("{:#}", ranking.json())
    } else {
        ranking.text()?
    })
}

struct Ranking<'a> {
    names: &'a [String],
    standings: &'a Standings,
    scores: Vec<f64>,
    winners: Vec<Arm>,
    /// The arms, best first.
    order: Vec<usize>,
}

impl<'a> Ranking<'a> {
    fn new(names: &'a [String], standings: &'a Standings) -> Self {
        let (scores, winners) =
            (standings.matrix().borda_scores(), standings.matrix().borda_winners());
        let order = standings.order().into_iter().map(Arm::index).collect();
        Self { names, standings, scores, winners, order }
    }

    /// Says so if the pairs without data could, by their results, give another arm the lead.
    fn warning(&self) -> Option<String> {
        let (arms, unseen, leader) =
            (self.names.len(), self.standings.unseen_pairs(), self.order[0]);
        let rivals = self.standings.possible_leaders().len();
        let advice = if self.standings.duels().is_some() {
            " --top N keeps the most compared arms."
        } else {
            ""
        };
        (rivals > 0).then(|| {
            format!(
                "these scores are unreliable. An unseen pair counts as even, which pulls arms with few opponents towards 0.5, and the unseen pairs ({unseen} of {}) could put {rivals} of the other arms level with `{}` or above it.{advice}",
                arms * (arms - 1) / 2,
                self.names[leader]
            )
        })
    }

    fn name(&self, arm: Arm) -> &str {
        &self.names[arm.index()]
    }

    fn json(&self) -> Value {
        let arm = |&arm: &usize| {
            json!({
                "name": self.names[arm],
                "borda": self.scores[arm],
                "duels": self.standings.duels().map(|duels| duels[arm]),
                "opponents": self.standings.opponents()[arm],
            })
        };
        json!({
            "arms": self.order.iter().map(arm).collect::<Vec<_>>(),
            "unseen_pairs": self.standings.unseen_pairs(),
            "borda_winner": self.names[self.order[0]],
            "condorcet_winner": self.standings.matrix().condorcet_winner().map(|arm| self.name(arm)),
        })
    }

    fn text(&self) -> Result<String> {
        let row = |(place, &arm): (usize, &usize)| {
            let mut row = vec![
                (place + 1).to_string(),
                self.names[arm].clone(),
                format!("{:.4}", self.scores[arm]),
                self.standings.opponents()[arm].to_string(),
            ];
            row.extend(
                self.standings.duels().map(|duels| ((duels[arm] * 1e6).round() / 1e6).to_string()),
            );
            row
        };
        let rows: Vec<_> = self.order.iter().enumerate().map(row).collect();
        let header = &["rank", "arm", "Borda", "opponents", "duels"][..rows[0].len()];
        let matrix = self.standings.matrix();
        let named = |arms: &[Arm]| joined(arms.iter().map(|&arm| self.name(arm).to_owned()));
        Ok(format!(
            "{}\n\nBorda winner:       {}\nCondorcet winner:   {}\nCopeland winner:    {}\nvon Neumann winner: {}",
            console::table(header, &rows),
            named(&self.winners),
            matrix
                .condorcet_winner()
                .map_or("none (no arm beats every other)", |arm| self.name(arm)),
            named(&matrix.copeland_winners()),
            self.von_neumann()?
        ))
    }

    fn von_neumann(&self) -> Result<String> {
        let shares = match self.standings.matrix().von_neumann_winner() {
            // The scores stand without it.
            Err(error) if matches!(error.kind(), ErrorKind::Limit | ErrorKind::Numerical) => {
                return Ok(format!("not found ({error})"));
            }
            shares => shares?,
        };
        let mut mixed: Vec<_> =
            shares.into_iter().zip(self.names).filter(|(share, _)| *share > 1e-9).collect();
        mixed.sort_by_key(|(share, _)| (-share * 1e9).round() as i64);
        Ok(match mixed[..] {
            [(_, name)] => name.clone(),
            _ => joined(mixed.iter().map(|(share, name)| format!("{name} ({share:.3})"))),
        })
    }
}

fn joined(mut parts: impl Iterator<Item = String>) -> String {
    let first = parts.by_ref().take(MOST_NAMED).collect::<Vec<_>>().join(", ");
    match parts.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}
