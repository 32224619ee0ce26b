//! Signals, other processes and full disks lose nothing.

use std::process::Child;
use std::thread::sleep;
use std::time::Duration;

use mdp_core::{Random, Stream};

use crate::sandbox::{BINARY, SMALL, Sandbox};

/// Waits, for a minute at most, until `out` has a file whose name ends with `ending`.
fn wait_for(sandbox: &Sandbox, ending: &str) {
    for _ in 0..6000 {
        if sandbox.snapshot("out").keys().any(|path| path.to_string_lossy().ends_with(ending)) {
            return;
        }
        sleep(Duration::from_millis(10));
    }
    panic!("no {ending} appeared");
}

fn interrupt(sandbox: &Sandbox, child: Child) -> std::process::Output {
    assert!(
        sandbox
            .command("sh", "-c")
            .arg(format!("kill -INT {}", child.id()))
            .status()
            .unwrap()
            .success()
    );
    child.wait_with_output().unwrap()
}

#[test]
fn twenty_kills_change_no_byte_of_the_curves() {
    let sandbox =
        Sandbox::new(&SMALL.replace("2000", "600_000").replace("seeds = 3", "seeds = 30"));
    let start = std::time::Instant::now();
    sandbox.ok("run e.toml --out straight");
    let (whole, random) = (start.elapsed(), &mut Random::new(0, Stream::Instance));
    let (mut kills, mut folder) = (0, 0);
    // A folder may finish before its next kill. The rest then fall on a new one.
    while kills < 20 {
        let arguments = format!("run e.toml --out killed-{folder}");
        let mut child = sandbox.command(BINARY, &arguments).spawn().unwrap();
        sleep(whole.mul_f64(random.uniform() / (10 + 10 * folder) as f64));
        child.kill().unwrap();
        let finished = child.wait().unwrap().success();
        kills += usize::from(!finished);
        if finished || kills == 20 {
            sandbox.ok(&arguments);
            assert!(
                sandbox.read(&format!("killed-{folder}/curves.csv"))
                    == sandbox.read("straight/curves.csv")
            );
            assert!(
                sandbox
                    .snapshot(&format!("killed-{folder}"))
                    .keys()
                    .all(|path| path.extension() != Some("tmp".as_ref()))
            );
            folder += 1;
        }
    }
}

#[test]
fn a_long_run_is_locked_saved_by_ctrl_c_and_resumed_within_itself() {
    let sandbox = Sandbox::new(
        &SMALL.replace("2000", "1e13").replace("seeds = 3", "seeds = 1\nfast_forward = false"),
    );
    let played = || {
        let checkpoints = sandbox
            .snapshot("out")
            .into_iter()
            .filter(|(path, _)| path.extension() == Some("checkpoint".as_ref()));
        let experiment =
            advmdp_experiment::Experiment::from_file(sandbox.path("e.toml"), &Default::default())
                .unwrap();
        let (environment, episodes) = experiment.environment(0).unwrap();
        let run =
            mdp_core::Run::new(environment, &mdp_core::uniform(), &Default::default(), episodes, 0)
                .unwrap();
        let run = run.restore(&checkpoints.map(|(_, bytes)| bytes).next().unwrap()).unwrap();
        (run.played(), run.elapsed())
    };
    let start = || sandbox.command(BINARY, "run e.toml --out out --threads 1").spawn().unwrap();

    let child = start();
    wait_for(&sandbox, ".checkpoint");
    sandbox.fails("run e.toml --out out", 2, &["another process is writing out"]);
    let output = interrupt(&sandbox, child);
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("the progress is saved in out"));
    let first = played();

    let mut child = start();
    while played() == first {
        assert!(child.try_wait().unwrap().is_none());
        sleep(Duration::from_millis(10));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    // Its first checkpoint comes after a second of play. Starting again would show only that second.
    assert!(played().0 > first.0 && played().1 > first.1 + Duration::from_millis(500));
}

#[test]
fn a_full_disk_is_a_clear_error_and_the_earlier_results_stay_whole() {
    let sandbox = Sandbox::new(SMALL);
    sandbox.ok("run e.toml --out out");
    let outputs = || {
        ["summary.json", "curves.csv", "regret.svg", "report.html"]
            .map(|name| sandbox.read(&format!("out/{name}")))
    };
    let before = outputs();
    // A limit on the size of a file makes writes fail as a full disk does: first a run's record, then the curves.
    for blocks in [2, 40] {
        let script =
            format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" run e.toml --out out --seeds 4");
        let output = sandbox.command("sh", "-c").args([&script, BINARY]).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && message.contains("can't write out/"),
            "{message}"
        );
        assert!(outputs() == before, "{blocks}");
    }
    sandbox.ok("run e.toml --out out --seeds 4");
    sandbox.ok("run e.toml --out fresh --seeds 4");
    assert_eq!(sandbox.read("out/curves.csv"), sandbox.read("fresh/curves.csv"));
}
