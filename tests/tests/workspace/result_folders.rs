//! Stored result folders open whole, and those that a release stopped go on.

use std::fs;
use std::path::{Path, PathBuf};

use advmdp_experiment::{Catalogue, Experiment, Results, RunOptions, Shard};
use mdp_core::{ErrorKind, REVISION, checkpoint};

fn fixture() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/results-1")
}

/// Every key of `old` is in `new` with the same value. Later releases may add keys.
fn assert_kept(old: &serde_json::Value, new: &serde_json::Value) {
    match old {
        serde_json::Value::Object(keys) => {
            keys.iter().for_each(|(key, old)| assert_kept(old, &new[key]))
        }
        serde_json::Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, old)| assert_kept(old, &new[index]))
        }
        serde_json::Value::Number(old) => approx::assert_relative_eq!(
            old.as_f64().unwrap(),
            new.as_f64().unwrap(),
            max_relative = 1e-9
        ),
        _ => assert_eq!(old, new),
    }
}

#[test]
fn its_shards_merge_into_the_curves_and_the_summary_that_were_stored() {
    let stored = |name: &str| fs::read_to_string(fixture().join(name)).unwrap();
    let results = Results::open(&[fixture()]).unwrap();
    // These runs were stored without the last two scores.
    let curves = stored("curves.csv");
    let (header, rows) = curves.split_once('\n').unwrap();
    let curves = format!("{header},dynamic_regret,loss\n{}", rows.replace('\n', ",,\n"));
    assert_eq!(results.curves_csv().unwrap(), curves);
    let json = |text: &str| serde_json::from_str(text).unwrap();
    assert_kept(&json(&stored("summary.json")), &json(&results.summary_json().unwrap()));
    assert!(results.report_html().unwrap().contains("<td>tea vs tea</td>"));

    let copy = tempfile::tempdir().unwrap();
    results.write(copy.path()).unwrap();
    let reopened =
        Results::from_bytes(&Results::open(&[copy.path()]).unwrap().to_bytes().unwrap()).unwrap();
    assert_eq!(reopened.curves_csv().unwrap(), curves);
}

#[test]
fn its_resolved_experiment_still_runs_and_one_shard_alone_describes_nothing() {
    let experiment =
        Experiment::from_file(fixture().join("resolved.toml"), &Catalogue::new()).unwrap();
    let shard =
        |index| experiment.run(&RunOptions::new().shard(Shard::new(index, 2).unwrap())).unwrap();
    assert!(shard(0).summaries().unwrap_err().to_string().contains("only a shard"));
    assert_eq!(Results::merge([shard(1), shard(0)]).unwrap().summaries().unwrap().len(), 3);
}

#[test]
fn folders_of_format_2_open_whole() {
    for name in ["results-2/spanning", "results-2/comparators"] {
        let folder = fixture().with_file_name(name);
        let stored = |name: &str| fs::read_to_string(folder.join(name)).unwrap();
        let results = Results::open(&[&folder]).unwrap();
        assert_eq!(results.curves_csv().unwrap(), stored("curves.csv"));
        let json = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
        let summary = json(&results.summary_json().unwrap());
        assert_kept(&json(&stored("summary.json"))["learners"], &summary["learners"]);
    }
}

/// A copy of the `state/` of a stored folder.
fn copy_of(folder: &Path) -> tempfile::TempDir {
    let copy = tempfile::tempdir().unwrap();
    fs::create_dir(copy.path().join("state")).unwrap();
    for file in fs::read_dir(folder.join("state")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), copy.path().join("state").join(file.file_name())).unwrap();
    }
    copy
}

/// What these tests read of a finished run's file.
#[derive(serde::Deserialize)]
struct Record {
    curve: Vec<(u64, f64)>,
    revisions: Option<Vec<u32>>,
}

fn record(path: &Path) -> Record {
    serde_json::from_slice(&fs::read(path.with_extension("json")).unwrap()).unwrap()
}

/// Whether the whole curve in the checkpoint `saved` is a start of `curve`, to the bit. An encoded
/// list starts with its length, so a part of the saved curve would not be found.
fn starts_with_saved(curve: &[(u64, f64)], saved: &[u8]) -> bool {
    (10..curve.len()).any(|points| {
        let start = checkpoint::encode(&curve[..points]).unwrap();
        saved.windows(start.len()).any(|bytes| bytes == start)
    })
}

#[test]
fn a_folder_that_a_release_stopped_keeps_what_was_played_and_says_that_it_spans_revisions() {
    // With each folder is the highest regret that its own release reached, for each summary.
    let folders: [(&str, &[f64]); 3] = [
        ("stopped-1/duels", &[2826.0, 15779.0, 8477.0, 3568.0, 11512.0, 10530.0]),
        ("stopped-1/losses", &[282.0, 80006.0, 80283.0]),
        ("stopped-2/skipping", &[2.18e8, 594605.0]),
    ];
    for (name, peaks) in folders {
        let stopped = fixture().with_file_name(name);
        let copy = copy_of(&stopped);
        let experiment =
            Experiment::from_file(stopped.with_extension("toml"), &Catalogue::new()).unwrap();
        let resumed = experiment.run(&RunOptions::new().out(copy.path())).unwrap();
        assert_eq!(resumed.revisions(), [1, REVISION]);
        assert!(resumed.warnings()[0].contains(&format!("by revisions 1 and {REVISION} in turn")));

        // The rest of a run has other draws, and one of these learners varies by more than its regret.
        let summaries = resumed.summaries().unwrap();
        assert_eq!(summaries.len(), peaks.len());
        for (summary, peak) in summaries.iter().zip(peaks) {
            assert!(summary.regret.mean.abs() <= 1.5 * peak, "{name}: {summary:?}");
            assert_eq!(summary.fast_forward, name.ends_with("skipping"), "it goes on as it began");
        }

        for file in fs::read_dir(stopped.join("state")).unwrap().map(Result::unwrap) {
            let inside = Path::new("state").join(file.file_name());
            let stored = fs::read(file.path()).unwrap();
            if file.file_name() == "manifest.json" {
                continue;
            }
            if inside.extension() == Some("json".as_ref()) {
                assert_eq!(fs::read(copy.path().join(&inside)).unwrap(), stored, "{inside:?}");
                continue;
            }
            let Record { mut curve, revisions } = record(&copy.path().join(&inside));
            assert_eq!(revisions, Some(vec![1, REVISION]));
            assert!(starts_with_saved(&curve, &stored), "{name}: {inside:?}");
            curve[5].1 = curve[5].1.next_up();
            assert!(!starts_with_saved(&curve, &stored));
        }
    }
}

#[test]
fn shards_of_two_revisions_merge_with_a_warning() {
    let experiment =
        Experiment::from_file(fixture().join("resolved.toml"), &Catalogue::new()).unwrap();
    let new = tempfile::tempdir().unwrap();
    experiment.run(&RunOptions::new().shard(Shard::new(1, 2).unwrap()).out(new.path())).unwrap();
    let merged = Results::open(&[fixture().join("shard-0-of-2"), new.path().to_owned()]).unwrap();
    let warning = format!("3 runs by revision 1, 3 runs by revision {REVISION}");
    for text in
        [merged.warnings().concat(), merged.summary_json().unwrap(), merged.report_html().unwrap()]
    {
        assert!(text.contains(&warning), "{text}");
    }
    assert!(merged.summaries().unwrap().iter().all(|summary| summary.revisions == [1, REVISION]));
    assert!(merged.regret_svg().unwrap().contains(&format!("revisions 1 and {REVISION}")));

    let old = copy_of(&fixture());
    assert_eq!(merged.write(old.path()).unwrap_err().kind(), ErrorKind::Taken);
    assert_eq!(Results::open(&[old.path()]).unwrap().revisions(), [1]);
    assert!(experiment.run(&RunOptions::new()).unwrap().warnings().is_empty());
}

#[test]
fn a_folder_begun_with_even_unseen_pairs_goes_on_with_them() {
    let begun = fixture().with_file_name("stopped-1/unseen");
    let experiment =
        Experiment::from_file(begun.with_extension("toml"), &Catalogue::new()).unwrap();
    let regret = |results: &Results| results.summaries().unwrap()[0].regret.mean;
    let copy = copy_of(&begun.join("shard-0-of-2"));
    for seeds in [2, 3] {
        let more = Experiment::from_toml(&experiment.to_toml().unwrap(), "", &Catalogue::new());
        let resumed = more.unwrap().with_seeds(seeds).unwrap();
        let resumed = resumed.run(&RunOptions::new().out(copy.path())).unwrap();
        approx::assert_relative_eq!(regret(&resumed), 10.0, max_relative = 1e-9);
        assert!(resumed.warnings().iter().any(|warning| warning.contains("count as even here")));
    }

    // Filled in, `x` beats `z` 9 times in 10.
    let new = tempfile::tempdir().unwrap();
    let shard = RunOptions::new().shard(Shard::new(1, 2).unwrap()).out(new.path());
    experiment.run(&shard).unwrap();
    let refusal = Results::open(&[begun, new.path().to_owned()]).unwrap_err();
    assert!(refusal.to_string().contains("differ in whether pairs that never met"), "{refusal}");
    let fresh = experiment.run(&RunOptions::new().out(new.path())).unwrap();
    approx::assert_relative_eq!(regret(&fresh), 26.0, max_relative = 1e-6);
}
