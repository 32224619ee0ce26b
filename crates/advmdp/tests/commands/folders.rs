//! Threads, shards and extensions give the same curves, and a folder is never overwritten.

use crate::sandbox::{SMALL, Sandbox};

#[test]
fn threads_and_shards_change_no_byte_of_the_curves() {
    let sandbox = Sandbox::new(&SMALL.replace("arms = 3", "arms = [3, 4]"));
    sandbox.ok("run e.toml --out one --threads 1");
    sandbox.ok("run e.toml --out two --threads 2");
    for shard in [4, 0, 2] {
        sandbox.ok(&format!("run e.toml --out parts --shard {shard}/5"));
    }
    sandbox.fails("report parts", 2, &["missing shards: 1/5, 3/5"]);
    sandbox.ok("run e.toml --out parts --shard 1/5");
    sandbox.ok("run e.toml --out elsewhere --shard 3/5 --episodes 50");
    sandbox.fails(
        "report elsewhere parts --out merged",
        2,
        &["shard-3-of-5 is foreign", "`episodes`", "missing shards: 3/5"],
    );
    sandbox.ok("run e.toml --out late --shard 3/5");
    sandbox.ok("report parts late/shard-3-of-5 --out merged");
    sandbox.ok("run one/resolved.toml --out again");
    for folder in ["two", "merged", "again"] {
        assert_eq!(
            sandbox.read(&format!("{folder}/curves.csv")),
            sandbox.read("one/curves.csv"),
            "{folder}"
        );
    }
    sandbox.fails("report nowhere", 2, &["nowhere"]);
}

#[test]
fn more_seeds_and_learners_extend_a_folder() {
    let sandbox = Sandbox::new(SMALL);
    sandbox.ok("run e.toml --out out");
    let before = sandbox.snapshot("out/state");
    sandbox.write(
        "e.toml",
        &SMALL.replacen("[[learner]]", "[[learner]]\nkind = 'global'\n[[learner]]", 1),
    );
    sandbox.ok("run e.toml --out out --seeds 5");
    sandbox.ok("run e.toml --out fresh --seeds 5");
    assert_eq!(sandbox.read("out/curves.csv"), sandbox.read("fresh/curves.csv"));
    // A run that was made again would have another time in its record.
    let after = sandbox.snapshot("out/state");
    assert_eq!(
        before.iter().filter(|(path, bytes)| after[*path] != **bytes).count(),
        1,
        "only the manifest changes"
    );
}

#[test]
fn finished_runs_are_kept_however_they_are_dealt_out_next() {
    let sandbox = Sandbox::new(SMALL);
    let records = |folder: &str| -> Vec<_> {
        let files = sandbox.snapshot(&format!("out/{folder}state")).into_iter();
        files
            .filter(|(_, bytes)| String::from_utf8_lossy(bytes).contains("\"seconds\""))
            .map(|file| file.1)
            .collect()
    };
    // A run that was made again would have another time in its record.
    let are_kept = |old: &str, new: &str| records(old).iter().all(|it| records(new).contains(it));
    sandbox.ok("run e.toml --out out --shard 1/2");
    sandbox.ok("run e.toml --out out --shard 1/4");
    sandbox.ok("run e.toml --out out");
    sandbox.ok("run e.toml --out out --shard 0/3");
    assert_eq!([records("shard-1-of-2/").len(), records("shard-0-of-3/").len()], [3, 2]);
    assert!(are_kept("shard-1-of-4/", "shard-1-of-2/") && are_kept("shard-1-of-2/", ""));
    assert!(are_kept("shard-0-of-3/", ""));
}

#[test]
fn a_shard_is_not_put_beside_those_of_another_experiment() {
    let sandbox = Sandbox::new(SMALL);
    sandbox.ok("run e.toml --shard 0/2");
    let other = "run e.toml --shard 1/2 --episodes 50";
    sandbox.fails(&format!("{other} --out results/e"), 2, &["shard-0-of-2 holds a different"]);
    assert!(!sandbox.path("results/e/shard-1-of-2").exists());
    assert!(sandbox.ok(other).contains("e-2"));
}

#[test]
fn a_folder_of_something_else_is_refused_and_left_alone() {
    let bandit = "episodes = 500\nseeds = 2\n[environment]\nkind = 'files'\n[[environment.world]]\npreferences = 'm.txt'\n[[learner]]\nkind = 'soft-backup'\n";
    let sandbox = Sandbox::new(bandit);
    sandbox.write("m.txt", "0.5 0.7\n0.3 0.5\n");
    sandbox.ok("run e.toml --out out");
    let before = sandbox.snapshot("out");
    sandbox.fails(
        "run e.toml --out out --episodes 501",
        2,
        &["different experiment", "`episodes` is 500, not 501"],
    );
    sandbox.fails("run e.toml --out out --episodes 501 --shard 0/2", 2, &["different experiment"]);
    sandbox.fails("run e.toml --out out --seeds 1", 2, &["also has the seed 1"]);
    sandbox.write("tuned.toml", &format!("{bandit}batch = 3"));
    sandbox.fails(
        "run tuned.toml --out out",
        2,
        &["learner `soft-backup`, `batch` is the default, not 3"],
    );
    sandbox.write("m.txt", "0.5 0.8\n0.2 0.5\n");
    sandbox.fails("run e.toml --out out", 2, &["world.1.preferences"]);
    assert!(sandbox.snapshot("out") == before);

    sandbox.write("report.html", "mine");
    sandbox.fails("run e.toml --out .", 2, &["report.html"]);
    assert_eq!(sandbox.read("report.html"), "mine");
    sandbox.fails("run e.toml --out report.html/out", 1, &["can't write in report.html/out"]);
}

#[test]
fn without_out_each_experiment_gets_a_folder_of_its_own() {
    let sandbox = Sandbox::new(SMALL);
    for (arguments, folder) in [("", "e"), ("--episodes 1e3", "e-2"), ("--seeds 4", "e")] {
        let report = std::path::Path::new("results").join(folder).join("report.html");
        assert!(sandbox.ok(&format!("run e.toml {arguments}")).contains(report.to_str().unwrap()));
    }
}

#[test]
fn a_damaged_or_newer_folder_is_named() {
    let sandbox = Sandbox::new(SMALL);
    sandbox.ok("run e.toml --out out");
    let record = sandbox
        .snapshot("out/state")
        .into_keys()
        .find(|path| path.to_string_lossy().ends_with("-1.json"))
        .unwrap();
    std::fs::write(&record, "{\"seconds\"").unwrap();
    sandbox.fails(
        "run e.toml --out out",
        2,
        &[record.file_name().unwrap().to_str().unwrap(), "delete it"],
    );
    std::fs::remove_file(record).unwrap();
    sandbox.fails("report out", 2, &["1 of the 6 runs"]);
    sandbox.ok("run e.toml --out out");
    sandbox.write(
        "out/state/manifest.json",
        &sandbox.read("out/state/manifest.json").replace("\"format\":2", "\"format\":3"),
    );
    sandbox.fails("report out", 2, &["format is 3"]);
}

#[test]
fn a_folder_with_more_seeds_says_how_to_keep_its_runs() {
    let sandbox = Sandbox::new(SMALL);
    sandbox.ok("run e.toml --out o --seeds 4");
    sandbox.write("e.toml", &format!("{SMALL}[[learner]]\nkind = 'global'"));
    sandbox.fails("run e.toml --out o", 2, &["`--seeds 4`"]);
    sandbox.ok("run e.toml --out o --seeds 4");
}
