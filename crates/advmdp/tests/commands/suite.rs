//! `advmdp suite`.

use crate::sandbox::Sandbox;

/// The cells of the row of `suite.csv` for a learner and a world.
fn row(table: &str, learner: &str, world: &str) -> Option<Vec<String>> {
    let line = table.lines().find(|line| line.starts_with(&format!("{learner},{world},")))?;
    Some(line.split(',').map(str::to_owned).collect())
}

#[test]
fn a_learner_sits_out_the_worlds_that_it_does_not_fit() {
    let sandbox = Sandbox::new("");
    let shown = sandbox.ok("suite duels --episodes 200 --seeds 1 --only dueling-exp3,soft-backup");
    assert!(shown.contains("5 of 14") && shown.contains("14 of 14"), "{shown}");
    let table = sandbox.read("results/suite-duels/suite.csv");
    assert!(row(&table, "dueling-exp3", "maze").is_none());
    assert_eq!(row(&table, "dueling-exp3", "punisher").unwrap()[3], "regret");
    let uniform = row(&table, "uniform", "maze").unwrap();
    assert_eq!(uniform[3], "dynamic regret");
    assert_eq!(uniform[5], "1");
    assert!(sandbox.read("results/suite-duels/suite.html").contains("version 1"));
}

#[test]
fn shards_merge_into_the_same_table() {
    let sandbox = Sandbox::new("");
    let command = "suite losses --episodes 100 --seeds 1 --only ucbvi --out";
    sandbox.ok(&format!("{command} whole"));
    for shard in ["0/2", "1/2"] {
        sandbox.ok(&format!("{command} parts --shard {shard}"));
    }
    let (_, _, notes) = sandbox.run(&format!("{command} parts"));
    assert!(notes.contains("reused from parts: 24"), "{notes}");
    assert_eq!(sandbox.read("whole/suite.csv"), sandbox.read("parts/suite.csv"));
}

#[test]
fn bad_requests_are_refused_before_anything_runs() {
    let sandbox = Sandbox::new("");
    sandbox.fails("suite duel", 2, &["duel", "duels"]);
    sandbox.fails("suite duels --size huge", 2, &["huge", "quick"]);
    sandbox.fails("suite duels --seeds 101", 2, &["101", "tuning"]);
    sandbox.fails("suite duels --episodes 0", 2, &["episodes"]);
    sandbox.fails("suite duels --only ucbvi", 2, &["ucbvi", "fits no world"]);
    assert!(!sandbox.path("results").exists());
}

#[test]
fn the_page_ranks_the_learners_and_links_to_each_world() {
    let sandbox = Sandbox::new("");
    let shown = sandbox
        .ok("suite duels --episodes 200 --seeds 1 --only dueling-exp3,global,tracker --out s");
    let order = ["tracker", "global", "dueling-exp3"].map(|name| shown.find(name).unwrap());
    assert!(order.is_sorted(), "{shown}");
    let page = sandbox.read("s/suite.html");
    assert!(page.contains("tracker has the best median share") && page.contains('★'));
    assert_eq!(page.matches("/report.html\">").count(), 14);
    sandbox.fails("report s", 2, &["name one of", "maze", "suite.html"]);
}
