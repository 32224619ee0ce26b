//! `advmdp rank`: ratings, Borda scores and winners from a file of preferences.

use std::path::PathBuf;

use advmdp_formats::{PreferenceOptions, Rereader};
use advmdp_ranking::{Ranking, Scale, Segment, Window};
use mdp_core::Result;
use mdp_core::names::printable;

use crate::console;
use crate::flags::Flags;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A comparison log, a preference table, a matrix, PrefLib ballots or an arena
    file: PathBuf,
    #[command(flatten)]
    reading: Flags<PreferenceOptions>,
    /// Rank in this state, or this segment of --by, alone [default: all rows together]
    #[arg(long, allow_negative_numbers = true)]
    state: Option<String>,
    /// Show ratings on the Elo scale, in the table and the page
    #[arg(long)]
    elo: bool,
    /// Write a page with the intervals, who beats whom, and the ratings over time
    #[arg(long, value_name = "FILE.html")]
    out: Option<PathBuf>,
    /// Print the ratings, the scores and the winners as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: Arguments) -> Result<()> {
    let options = arguments.reading.options()?;
    let scale = if arguments.elo { Scale::Elo } else { Scale::LogOdds };
    let read =
        &mut |options: &PreferenceOptions| advmdp_arena::read_votes(&arguments.file, options);
    let file = Rereader::new(read, !arguments.file.is_file()).for_ranking(&options)?;
    let ranking = Ranking::new(&file, &options, arguments.state.as_deref())
        .map_err(|error| error.at(arguments.file.display()))?;
    ranking.notes().iter().for_each(|note| console::note(note));
    if let Some(warning) = ranking.warning() {
        console::say(&format!("warning: {warning}"));
    }
    if let Some(out) = &arguments.out {
        let name = arguments.file.file_name().unwrap_or_default().to_string_lossy();
        ranking.write_page(out, &format!("Ranking of {name}"), scale)?;
    }
    if arguments.json {
        return console::print(&ranking.to_json());
    }
    console::print(&ranking.overall().text(scale)?)?;
    let windows = ranking
        .windows()
        .iter()
        .map(|Window { from, to, board }| (format!("{from} to {to}"), board));
    for (title, board) in ranking
        .segments()
        .iter()
        .map(|Segment { name, board }| (name.clone(), board))
        .chain(windows)
    {
        console::print(&format!("\n== {} ==\n{}", printable(&title), board.text(scale)?))?;
    }
    Ok(())
}
