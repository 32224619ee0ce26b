//! What the result files hold.

use crate::sandbox::{SMALL, Sandbox};

const NAMES: [&str; 4] = ["<script>document.title='ran'</script>", "=1+1", "a,\"b", "ünï & <b>"];

fn awkward_names() -> Sandbox {
    let learners: String = NAMES
        .iter()
        .map(|name| format!("[[learner]]\nkind = 'soft-backup'\nname = '''{name}'''\n"))
        .collect();
    let table = "state,left,right,next_state,probability\n<img src=x>,*,*,<img src=x>,1";
    let world = format!(
        "[[environment.world]]\nmdp.text = '''{table}'''\npreferences.text = '''left,right,probability\n</td><i>,y,0.9'''\n"
    );
    let sandbox = Sandbox::new(&format!(
        "episodes = 3000\nseeds = 2\n[environment]\nkind = 'files'\nhorizon = 2\n{world}{learners}"
    ));
    sandbox.ok("run e.toml --out out");
    sandbox
}

#[test]
fn names_stay_text_in_every_file() {
    let sandbox = awkward_names();
    let curves = sandbox.read("out/curves.csv");
    assert!(
        curves.contains("\n'=1+1,0,1,")
            && curves.contains("\n\"a,\"\"b\",0,1,")
            && !curves.contains("\n=")
    );
    for text in [sandbox.read("out/regret.svg"), sandbox.read("out/report.html")] {
        assert!(text.contains("&lt;script&gt;") && text.contains("ünï &amp; &lt;b&gt;"));
        assert!(["<script", "<b>", "<img", "<i>"].iter().all(|tag| !text.contains(tag)));
    }
    assert!(
        NAMES
            .iter()
            .enumerate()
            .all(|(index, name)| sandbox.json("out/summary.json")["learners"][index]["name"]
                == *name)
    );
}

#[test]
fn a_browser_shows_the_report() {
    let sandbox = awkward_names();
    let report = sandbox.path("out/report.html");
    let Some(mut browser) = sandbox.browser() else { return };
    let output = browser.arg("--dump-dom").arg(report).output().unwrap();
    let page = String::from_utf8_lossy(&output.stdout);
    assert!(
        page.contains("<title>Regret of &lt;script&gt;document.title='ran'&lt;/script&gt;, =1+1, "),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    assert!(
        page.contains("<polyline")
            && page.contains("<td>&lt;/td&gt;&lt;i&gt; vs &lt;/td&gt;&lt;i&gt;</td>")
    );
    assert!(
        page.contains("<td>&lt;img src=x&gt;</td>")
            && !page.contains("<script")
            && !page.contains("<img")
    );
}

#[test]
fn the_summary_is_the_mean_of_the_curves_and_one_seed_has_no_band() {
    let sandbox = Sandbox::new(SMALL);
    sandbox.ok("run e.toml --out three");
    let (curves, summary) = (sandbox.read("three/curves.csv"), sandbox.json("three/summary.json"));
    assert!(curves.starts_with("learner,seed,episode,regret,dynamic_regret,loss\nuniform,0,1,"));
    let finals = curves
        .lines()
        .filter(|line| line.starts_with("soft-backup"))
        .filter_map(|line| line.split_once(",2000,"));
    let mean = finals
        .map(|(_, rest)| rest.split(',').next().unwrap().parse::<f64>().unwrap())
        .sum::<f64>()
        / 3.0;
    let learner = &summary["learners"][1];
    let [low, middle, high] =
        ["low", "mean", "high"].map(|key| learner["regret"][key].as_f64().unwrap());
    assert!((middle - mean).abs() < 1e-9 && low < middle && middle < high);
    assert!(
        summary["format"] == 1
            && learner["episodes"] == 2000
            && learner["regret_kind"] == "exact"
            && learner["comparator"] == "markov"
    );
    assert!(
        learner["parameters"]["learning_rate"].is_f64()
            && learner["environment_parameters"]["successors"] == 3
            && learner["seconds"].is_f64()
    );
    assert!(sandbox.read("three/regret.svg").contains("<polygon"));

    sandbox.ok("run e.toml --out one --seeds 1");
    let regret = &sandbox.json("one/summary.json")["learners"][1]["regret"];
    assert!(regret["mean"].is_f64() && regret["low"].is_null() && regret["high"].is_null());
    assert!(
        !sandbox.read("one/report.html").contains("<polygon")
            && !sandbox.read("one/report.html").contains('±')
    );
}

#[test]
fn each_cell_of_a_sweep_is_the_experiment_with_those_values() {
    let sandbox = Sandbox::new(&format!("{}batch = [1, 7]", SMALL.replace("2000", "[500, 2000]")));
    sandbox.write("plain.toml", &format!("{SMALL}batch = 7"));
    sandbox.ok("run e.toml --out sweep");
    sandbox.ok("run plain.toml --out plain");
    let (sweep, summary) = (sandbox.read("sweep/curves.csv"), sandbox.json("sweep/summary.json"));
    assert!(
        sweep.starts_with("learner,seed,episode,regret,cell,batch,episodes,dynamic_regret,loss\n")
    );
    let cell: Vec<String> = sweep
        .lines()
        .filter_map(|line| line.split_once(",3,,2000,").or(line.split_once(",5,7,2000,")))
        .map(|(before, after)| format!("{before},{after}"))
        .collect();
    assert_eq!(cell, sandbox.read("plain/curves.csv").lines().skip(1).collect::<Vec<_>>());
    assert!(
        summary["learners"][5]["cell"] == 5
            && summary["learners"][5]["swept"]
                == serde_json::json!({ "batch": 7, "episodes": 2000 })
    );
    assert!(
        ["Sweep over episodes", "Sweep over batch", "Paired differences"]
            .iter()
            .all(|heading| sandbox.read("sweep/report.html").contains(heading))
    );
}

#[test]
fn regret_is_in_the_units_of_the_file() {
    // Uniform play earns 35 a step where 100 can be had, and nothing is gained by ending.
    let table = "state,action,next_state,probability,reward\na,good,a,1,100\na,bad,a,1,-30";
    let sandbox = Sandbox::new(&format!(
        "episodes = 10\nseeds = 1\n[environment]\nkind = 'files'\nhorizon = 3\n[[environment.world]]\nmdp.text = '''{table}'''\n[[learner]]\nkind = 'uniform'"
    ));
    sandbox.ok("run e.toml --out out");
    assert_eq!(
        sandbox.json("out/summary.json")["learners"][0]["regret"]["mean"],
        65.0 * 3.0 * 10.0
    );
}

#[test]
fn every_example_runs_as_printed() {
    let sandbox = Sandbox::new("");
    let listing = sandbox.ok("example");
    for name in listing.lines().skip(1).filter_map(|line| line.split(' ').next()) {
        sandbox.write("e.toml", &sandbox.ok(&format!("example {name}")));
        sandbox.ok(&format!("run e.toml --episodes 300 --seeds 2 --out {name}"));
    }
    sandbox.ok("run --episodes 300 --seeds 2 --out built-in");
    assert_eq!(sandbox.read("built-in/curves.csv"), sandbox.read("demo/curves.csv"));
}

#[test]
fn a_crowded_plot_keeps_a_curve_of_every_learner() {
    let batches: Vec<u32> = (1..=30).collect();
    let sandbox =
        Sandbox::new(&format!("{SMALL}batch = {batches:?}\n[[learner]]\nkind = 'global'"));
    sandbox.ok("run e.toml --out out --seeds 1 --episodes 50");
    let plot = sandbox.read("out/regret.svg");
    assert!(["24 of the 32 curves", "uniform", "global"].iter().all(|text| plot.contains(text)));
    assert!(plot.contains("batch = 22") && !plot.contains("batch = 23"));
}

#[test]
fn a_world_that_is_never_played_is_pointed_out() {
    let world =
        |weight| format!("[[environment.world]]\npreferences = 'm.txt'\nweight = {weight}\n");
    let (rare, usual) = (world(1), world(1000));
    let sandbox = Sandbox::new(&format!(
        "episodes = 100\n[[learner]]\nkind = 'uniform'\n[environment]\nkind = 'files'\n{rare}{usual}"
    ));
    sandbox.write("m.txt", "0.5 0.7\n0.3 0.5\n");
    assert!(sandbox.run("run e.toml").2.contains("1 of the 2 worlds get none"));
    assert_eq!(sandbox.run("run e.toml --episodes 1001 --out out").2, "");
    assert!(sandbox.read("out/report.html").contains("<h1>Regret of uniform on m.txt</h1>"));
    sandbox.write("e.toml", &SMALL.replace("arms = 3", "arms = 3\nphases = 3000"));
    sandbox.fails("run e.toml", 2, &["`phases` is 3000", "2000 episodes"]);
}

#[test]
fn with_theory_the_exploration_rate_follows_a_learning_rate_set_by_hand() {
    let learner =
        |kind| format!("[[learner]]\nkind = '{kind}'\ntuning = 'theory'\nlearning_rate = 0.01\n");
    let sandbox = Sandbox::new(&format!(
        "episodes = 100\nenvironment = {{ kind = 'hard-preference', horizon = 1, width = 1, arms = 4 }}\n{}{}",
        learner("global"),
        learner("dueling-exp3")
    ));
    sandbox.ok("run e.toml --out out");
    let summary = sandbox.json("out/summary.json");
    // γ² is ηS²K / 2H for the first, and ηK for the second.
    for (learner, square) in [(0, 0.02), (1, 0.04)] {
        let rate = summary["learners"][learner]["parameters"]["exploration_rate"].as_f64().unwrap();
        assert!((rate * rate - square).abs() < 1e-12, "{learner}: {rate}");
    }
}

#[test]
fn a_sweeps_slope_is_in_the_terminal_and_the_summary() {
    let sandbox = Sandbox::new(&SMALL.replace("= 2000", "= [100, 400, 1600]"));
    let shown = sandbox.ok("run e.toml --out o");
    assert!(shown.contains("final regret as a power of episodes") && shown.contains("1.00 ± 0.00"));
    let uniform = &sandbox.json("o/summary.json")["sweep_slopes"][0];
    assert_eq!(uniform["key"], "episodes");
    assert!((uniform["slope"]["mean"].as_f64().unwrap() - 1.0).abs() < 1e-9);
}
