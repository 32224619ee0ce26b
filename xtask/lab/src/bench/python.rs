//! `advmdp.run` in Python beside `advmdp run`, both built for release.

use std::env::consts::EXE_SUFFIX;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use advmdp_experiment::Example;
use mdp_core::{Error, Result, ensure};

use super::Row;

const ROUNDS: usize = 15;
/// The interpreter on the path, then a virtual environment's.
const PYTHON: [&str; 2] =
    if cfg!(windows) { ["python", "Scripts/python.exe"] } else { ["python3", "bin/python"] };
/// Prints the seconds that the call takes, with its progress bar and its files.
const SCRIPT: &str = "import sys, time, advmdp
start = time.perf_counter()
advmdp.run(sys.argv[1], out=sys.argv[2])
print(time.perf_counter() - start)";

fn output(command: &mut Command) -> Result<String> {
    let done = command.stdin(Stdio::null()).output();
    let done = done.map_err(|cause| Error::from(cause).at(command.get_program().display()))?;
    ensure!(done.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&done.stderr));
    Ok(String::from_utf8_lossy(&done.stdout).into_owned())
}

pub(super) fn rows() -> Result<Vec<Row>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let target = root.join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
    let environment = target.join("python/bench");
    let python = environment.join(PYTHON[1]);
    let binary = target.join(format!("release/advmdp{EXE_SUFFIX}"));
    let build = ["build", "--locked", "--release", "--package", "advmdp"];
    output(Command::new(env!("CARGO")).args(build).current_dir(&root))?;
    output(Command::new(PYTHON[0]).args(["-m", "venv"]).arg(&environment))?;
    output(Command::new(&python).args(["-m", "pip", "install", "."]).current_dir(&root))?;

    let folder = tempfile::tempdir()?;
    let file = folder.path().join("demo.toml");
    std::fs::write(&file, Example::find("demo")?.toml)?;
    let mut fastest = [f64::INFINITY; 2];
    for round in 0..ROUNDS {
        let outs = ["python", "rust"].map(|name| folder.path().join(format!("{name}-{round}")));
        let printed = output(Command::new(&python).args(["-c", SCRIPT]).arg(&file).arg(&outs[0]))?;
        let seconds = printed.trim().parse().map_err(|_| Error::invalid(printed.as_str()))?;
        let start = Instant::now();
        output(Command::new(&binary).arg("run").arg(&file).arg("--out").arg(&outs[1]))?;
        fastest = [fastest[0].min(seconds), fastest[1].min(start.elapsed().as_secs_f64())];
        let [ours, theirs] = outs.map(|out| std::fs::read(out.join("curves.csv")));
        ensure!(ours? == theirs?, "Python and the command line gave different curves");
    }
    let work = "`advmdp.run` on the demonstration, once `advmdp` is imported";
    Ok(vec![Row::within(work, "the command line", fastest, 1.1)])
}
