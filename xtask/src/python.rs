//! The Python step of `verify`, in a virtual environment of its own under `target/python`.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::PathBuf;

use crate::shell::{Outcome, cargo, command, root, run, target};
use crate::verify::Verdict;

/// The interpreter on the path, then a virtual environment's, then the native module's file.
const PLATFORM: [&str; 3] = if cfg!(windows) {
    ["python", "Scripts/python.exe", "_native.pyd"]
} else {
    ["python3", "bin/python", "_native.abi3.so"]
};
const SUITABLE: &str = "import ensurepip, sys, venv; sys.exit(sys.version_info < (3, 11))";
const REQUIREMENTS: &str = "crates/advmdp-python/requirements.txt";
const SOURCE: &str = "crates/advmdp-python/python";

/// The modules to run, with their arguments. pyproject.toml configures them.
const CHECKS: [&[&str]; 5] = [
    &["ruff", "format", "--check"],
    &["ruff", "check"],
    &["mypy"],
    &["mypy.stubtest", "advmdp._native"],
    &["pytest", "--quiet"],
];

pub(crate) fn verify() -> Outcome<Verdict> {
    if !command(PLATFORM[0], &["-c", SUITABLE]).output().is_ok_and(|done| done.status.success()) {
        return Ok(Verdict::Skipped(
            "pytest, ruff, mypy and stubtest need Python 3.11 or later, with venv",
        ));
    }
    let python = environment()?;
    // Asking for the whole workspace keeps the features, and so the builds, of the other steps.
    for task in [
        &["clippy", "--locked", "--workspace", "--all-targets", "--", "-D", "warnings"][..],
        &["build", "--locked", "--workspace", "--lib", "--bins", "--examples"],
    ] {
        run(cargo(task).env("PYO3_PYTHON", &python).env("PYO3_BUILD_EXTENSION_MODULE", "1"))?;
    }
    let built = target().join(format!("debug/{DLL_PREFIX}advmdp_python{DLL_SUFFIX}"));
    let module = root().join(SOURCE).join("advmdp").join(PLATFORM[2]);
    // Writing over the file in place would crash any process that has it loaded.
    if module.exists() {
        fs::remove_file(&module)?;
    }
    fs::copy(built, module)?;

    let check = |arguments: &&[&str]| {
        run(command(&python, &["-m"]).args(*arguments).env("PYTHONPATH", root().join(SOURCE)))
    };
    let failed: Vec<String> = CHECKS
        .iter()
        .filter(|arguments| check(arguments).is_err())
        .map(|arguments| arguments.join(" "))
        .collect();
    if failed.is_empty() { Ok(Verdict::Passed) } else { Err(failed.join(", ").into()) }
}

/// The environment's interpreter. It is made afresh when the requirements have changed.
fn environment() -> Outcome<PathBuf> {
    let folder = target().join("python/verify");
    let (python, installed) = (folder.join(PLATFORM[1]), folder.join("requirements.txt"));
    let wanted = fs::read(root().join(REQUIREMENTS))?;
    if !python.exists() || !fs::read(&installed).is_ok_and(|had| had == wanted) {
        run(command(PLATFORM[0], &["-m", "venv", "--clear"]).arg(&folder))?;
        run(&mut command(&python, &["-m", "pip", "install", "--quiet", "-r", REQUIREMENTS]))?;
        fs::write(installed, wanted)?;
    }
    Ok(python)
}
