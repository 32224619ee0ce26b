//! The checkout, and the programs that the tasks call.

use std::path::{Path, PathBuf};
use std::process::Command;

use mdp_core::{Error, ErrorKind, Result};

pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the lab is two folders down")
}

/// The `advmdp` command, which `cargo xtask` builds in the folder above this program.
pub(crate) fn command_line() -> Result<PathBuf> {
    Ok(std::env::current_exe()?
        .with_file_name(format!("../advmdp{}", std::env::consts::EXE_SUFFIX)))
}

/// The standard output of a command that must succeed.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let output =
        command.output().map_err(|cause| Error::from(cause).at(format_args!("{command:?}")))?;
    if !output.status.success() {
        return Err(Error::new(
            ErrorKind::Io,
            format!("{command:?} failed: {}", String::from_utf8_lossy(&output.stderr)),
        ));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Makes a virtual environment in `folder`, and gives its interpreter.
pub(crate) fn virtual_environment(folder: &Path) -> Result<PathBuf> {
    let [outside, inside] =
        if cfg!(windows) { ["python", "Scripts/python.exe"] } else { ["python3", "bin/python"] };
    output(Command::new(outside).args(["-m", "venv"]).arg(folder))?;
    Ok(folder.join(inside))
}
