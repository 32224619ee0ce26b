//! A released learner keeps its curves, bit for bit.
//!
//! Each line of the fixture is one learner in one environment: its final regret, a hash of the whole
//! curve, and a hash of every choice that it makes in a live system where every step is answered.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use mdp_core::Run;

use crate::cases::{Case, cases, one_case_each};
use crate::driver::driven;

fn fixture() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/curves.txt")
}

fn hash(words: impl Iterator<Item = [u64; 2]>) -> u32 {
    crc32fast::hash(&words.flatten().flat_map(u64::to_le_bytes).collect::<Vec<u8>>())
}

fn completed(mut run: Run) -> String {
    let regret = run.complete().unwrap();
    let curve = hash(run.curve().iter().map(|&(episode, regret)| [episode, regret.to_bits()]));
    format!("{regret:?} {curve:08x}")
}

/// Every case from its start, and every run that goes on from a checkpoint of release 1.
fn measured() -> Vec<(String, String)> {
    let straight = |case: Case| {
        let (mut agent, mut driver) = driven(&case, 0);
        driver.silence = Some(0.25);
        driver.calls(&mut agent, 3000).unwrap();
        let transcript = driver.transcript;
        let live = hash(transcript.iter().map(|&(action, chance)| [action.index() as u64, chance]));
        (case.to_string(), format!("{} {live:08x}", completed(case.run(3))))
    };
    let resumed = |case: Case| {
        let saved = fixture().with_file_name(format!("checkpoints-1/{}.run", case.learner));
        let run = case.run(3).restore(&fs::read(saved).ok()?).unwrap();
        Some((format!("{case}, resumed"), completed(run)))
    };
    let resumed = one_case_each().into_iter().filter_map(resumed);
    cases().into_iter().map(straight).chain(resumed).collect()
}

fn pinned() -> BTreeMap<String, String> {
    let text = fs::read_to_string(fixture()).unwrap_or_default();
    let lines = text.lines().map(|line| line.split_once(": ").unwrap());
    lines.map(|(case, pin)| (case.to_owned(), pin.to_owned())).collect()
}

#[test]
fn every_curve_has_the_bits_that_were_pinned() {
    let mut pinned = pinned();
    for (case, pin) in measured() {
        assert_eq!(Some(pin), pinned.remove(&case), "{case}");
    }
    assert!(pinned.is_empty(), "these pins are no longer checked: {pinned:?}");
}

/// Run this by hand after adding a learner. It never replaces a pin.
#[test]
#[ignore = "writes the pins that are missing"]
fn write_missing_pins() {
    let (pinned, mut text) = (pinned(), fs::read_to_string(fixture()).unwrap_or_default());
    for (case, pin) in measured().iter().filter(|(case, _)| !pinned.contains_key(case)) {
        text += &format!("{case}: {pin}\n");
    }
    fs::write(fixture(), text).unwrap();
}
