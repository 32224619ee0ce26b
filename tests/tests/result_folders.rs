//! A result folder of format 1 opens whole.

use std::fs;
use std::path::{Path, PathBuf};

use advmdp_experiment::{Catalogue, Experiment, Results, RunOptions, Shard};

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
    assert_eq!(results.curves_csv().unwrap(), stored("curves.csv"));
    let json = |text: &str| serde_json::from_str(text).unwrap();
    assert_kept(&json(&stored("summary.json")), &json(&results.summary_json().unwrap()));
    assert!(results.report_html().unwrap().contains("<td>tea vs tea</td>"));

    let copy = tempfile::tempdir().unwrap();
    results.write(copy.path()).unwrap();
    let reopened =
        Results::from_bytes(&Results::open(&[copy.path()]).unwrap().to_bytes().unwrap()).unwrap();
    assert_eq!(reopened.curves_csv().unwrap(), stored("curves.csv"));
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
fn a_run_that_a_release_stopped_goes_on_to_the_curves_that_it_would_have_had() {
    for name in ["stopped-1/duels", "stopped-1/losses", "stopped-2/skipping"] {
        let stopped = fixture().with_file_name(name);
        let copy = tempfile::tempdir().unwrap();
        fs::create_dir(copy.path().join("state")).unwrap();
        for file in fs::read_dir(stopped.join("state")).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), copy.path().join("state").join(file.file_name())).unwrap();
        }
        let experiment =
            Experiment::from_file(stopped.with_extension("toml"), &Catalogue::new()).unwrap();
        let resumed = experiment.run(&RunOptions::new().out(copy.path())).unwrap();
        let expected = fs::read_to_string(stopped.with_extension("csv")).unwrap();
        let curves = resumed.curves_csv().unwrap();
        assert_eq!(curves.lines().count(), expected.lines().count());
        // Later releases may add columns at the end.
        for (line, expected) in curves.lines().zip(expected.lines()) {
            assert!(format!("{line},").starts_with(&format!("{expected},")), "{name}: {line}");
        }
    }
}
