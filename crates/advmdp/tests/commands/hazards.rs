//! Damage, races, odd text and enormous inputs.

use crate::sandbox::{BINARY, SMALL, Sandbox};

#[test]
fn a_changed_digit_in_a_finished_run_is_refused() {
    let sandbox = Sandbox::new(SMALL);
    sandbox.ok("run e.toml --out out");
    let files = sandbox.snapshot("out");
    let (path, bytes) =
        files.iter().find(|file| file.0.to_string_lossy().ends_with("-0.json")).unwrap();
    let (name, text) = (
        format!("out/state/{}", path.file_name().unwrap().display()),
        String::from_utf8_lossy(bytes),
    );
    let digit = text.find("\"curve\":[[1,").unwrap() + 12;
    for damaged in
        [format!("{}9{}", &text[..digit], &text[digit + 1..]), text.replace("sha256", "sha255")]
    {
        sandbox.write(&name, &damaged);
        sandbox.fails("run e.toml --out out", 2, &["checksum", "delete it"]);
        sandbox.fails("report out", 2, &["checksum"]);
    }
}

#[test]
fn two_runs_at_once_take_two_folders() {
    let sandbox = Sandbox::new(SMALL);
    sandbox.ok("run e.toml");
    let lock = std::fs::File::open(sandbox.path("results/e/state/lock")).unwrap();
    lock.lock().unwrap();
    assert!(sandbox.ok("run e.toml").contains("e-2"));
    sandbox.fails("run e.toml --out results/e", 2, &["another process"]);
}

#[test]
fn under_nohup_a_hangup_stops_nothing() {
    let sandbox = Sandbox::new(&SMALL.replace("2000", "2_000_000"));
    let script = format!(
        "nohup {BINARY} run e.toml --out out & until [ -e out/state/manifest.json ]; do sleep 0.01; done; kill -HUP $! && wait $!"
    );
    assert!(sandbox.command("sh", "-c").arg(script).output().unwrap().status.success());
    assert!(sandbox.path("out/report.html").exists());
}

#[test]
fn enormous_lines_get_short_errors() {
    let sandbox = Sandbox::new(&format!("episodes = {}", "x".repeat(400_000)));
    sandbox.fails("rank /dev/zero", 2, &["longer than the limit"]);
    sandbox.write("named.toml", &SMALL.replace("uniform", &"é".repeat(400_000)));
    for arguments in ["run e.toml", "run named.toml"] {
        let (code, _, errors) = sandbox.run(arguments);
        assert!(code == 2 && errors.len() < 2000 && errors.contains("line"), "{arguments}");
    }
}

#[test]
fn a_name_reorders_nothing_and_drives_no_terminal() {
    let sandbox =
        Sandbox::new(&format!("{SMALL}\n[[learner]]\nkind = 'uniform'\nname = 'a\u{202e}b'"));
    sandbox.write("log.csv", "left,right,winner\na\u{202e}b,c,left\n");
    let printed = [
        "run e.toml --out out",
        "run e.toml --out \u{1b}x --shard 0/2",
        "rank log.csv --out page.html",
    ];
    let texts = printed.map(|arguments| sandbox.ok(arguments)).concat()
        + &["out/report.html", "out/regret.svg", "page.html"]
            .map(|name| sandbox.read(name))
            .concat();
    assert!(!texts.contains(['\u{202e}', '\u{1b}']) && texts.contains("a\\u202eb"));
    assert_eq!(sandbox.answer("rank log.csv")["arms"][0]["name"], "a\u{202e}b");
}

fn with_worlds(worlds: &str) -> Sandbox {
    Sandbox::new(&format!(
        "episodes = 100\nlearner = [{{ kind = 'o-reps' }}]\n[environment]\nkind = 'files'\nhorizon = 2\n{worlds}"
    ))
}

fn world(loss: &str) -> String {
    format!(
        "[[environment.world]]\nweight = 2\nmdp.text = '''state,action,next_state,probability,loss\na,x,a,1,{loss}\na,y,a,1,0'''\n"
    )
}

#[test]
fn enormous_losses_have_intervals_or_are_refused() {
    let sandbox = with_worlds(&world("1e290"));
    sandbox.ok("run e.toml --out out");
    let regret = &sandbox.json("out/summary.json")["learners"][0]["regret"];
    assert!(regret["high"].as_f64().unwrap() > regret["mean"].as_f64().unwrap());
    with_worlds(&world("1e300")).fails("run e.toml", 2, &["the limit is 1e300"]);
}

#[test]
fn the_report_of_many_worlds_is_no_larger_than_that_of_fewer() {
    let [few, many] = [1000, 3000].map(|count| {
        let sandbox = with_worlds(&world("1").repeat(count));
        sandbox.ok("run e.toml --out out --seeds 1");
        sandbox.read("out/report.html").len()
    });
    assert!(many < few + few / 10 && many < 300_000, "{few} and {many}");
}
