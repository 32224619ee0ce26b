//! `advmdp-formats`.

use std::fmt::Debug;
use std::io::Read;
use std::str::FromStr;

use advmdp_formats::{
    DuelMdpFile, MdpFile, PreferenceOptions, Preferences, Standings, Unranked, WinnerIs,
    read_duel_mdp, read_mdp, read_preferences,
};
use mdp_core::{Result, Table};
use preference::PreferenceMatrix;

use crate::implements;

fn traits() {
    implements!((Clone + Debug + Send + Sync): DuelMdpFile, MdpFile, Preferences, Standings);
    implements!((Clone + Debug + Default + Eq): PreferenceOptions);
    implements!((Copy + Debug + Eq + FromStr): Unranked, WinnerIs);
}

fn mdps(reader: &mut dyn Read) {
    let _: Result<MdpFile> = read_mdp(&mut *reader);
    let _: fn(&MdpFile) -> &[Table] = MdpFile::tables;
    let _: [fn(&MdpFile) -> &[String]; 2] = [MdpFile::world_ids, MdpFile::notes];
    let _: fn(&MdpFile) -> bool = MdpFile::has_rewards;
    let _: fn(&MdpFile) -> &str = MdpFile::first_state;
    let _: Result<DuelMdpFile> = read_duel_mdp(reader);
    let _: fn(&DuelMdpFile, &[String]) -> Result<Table> = DuelMdpFile::table;
    let _: fn(&DuelMdpFile) -> &[String] = DuelMdpFile::notes;
}

fn preferences(reader: &mut dyn Read) {
    let options =
        PreferenceOptions::new().left("a").right("b").winner("w").scores("x", "y").time("date");
    let options =
        options.winner_is(WinnerIs::Name).unranked(Unranked::Skip).top(2_usize).windows(2_usize);
    let _ = (WinnerIs::Side, Unranked::Last);
    let _: Result<Preferences> = read_preferences(reader, &options);
    let _: [fn(&Preferences) -> &[String]; 3] =
        [Preferences::arms, Preferences::states, Preferences::notes];
    let _: fn(&Preferences) -> usize = Preferences::windows;
    let _: fn(&Preferences, usize, Option<&str>, &[String]) -> Result<PreferenceMatrix> =
        Preferences::matrix;
    let _: fn(&Preferences, Option<&str>) -> Result<Standings> = Preferences::standings;
    let _: fn(&Standings) -> &PreferenceMatrix = Standings::matrix;
    let _: fn(&Standings) -> Option<&[f64]> = Standings::duels;
    let _: fn(&Standings) -> &[usize] = Standings::opponents;
    let _: fn(&Standings) -> usize = Standings::unseen_pairs;
}
