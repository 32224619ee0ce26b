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
