//! A result folder on disk. Every file in it is replaced atomically.
//!
//! `state/manifest.json` says which experiment it holds, and carries the format version of
//! everything under `state/`. A finished run is `state/NAME.json`, and one under way
//! `state/NAME.checkpoint`. The files beside `state/` can all be made again from it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use mdp_core::checkpoint::write_all;
use mdp_core::{Error, ErrorKind, Result, Run, checkpoint};

use crate::design::identity::Design;
use crate::results::finished::Results;
use crate::results::manifest::{Manifest, from_json, to_json};
use crate::results::record::FinishedRun;

const STATE: &str = "state";
const MANIFEST: &str = "manifest.json";

/// The refusal to write in a folder, for this `reason`.
pub(super) fn taken(reason: String) -> Error {
    taken_unless(reason, None)
}

/// The same, with any `way` to keep the folder's runs.
fn taken_unless(reason: String, way: Option<String>) -> Error {
    let way = way.map_or(String::new(), |way| format!("to keep its runs, {way}; or "));
    Error::new(
        ErrorKind::Taken,
        format!("{reason}. It is left as it is; {way}choose another folder"),
    )
}

type Render = fn(&Results) -> Result<String>;

const OUTPUTS: [(&str, Render); 5] = [
    ("summary.json", Results::summary_json),
    ("curves.csv", Results::curves_csv),
    ("regret.svg", Results::regret_svg),
    ("report.html", Results::report_html),
    ("resolved.toml", |results| Ok(results.manifest.resolved.clone())),
];

impl Manifest {
    /// `out`, or for a shard its own folder inside that.
    pub(super) fn folder_in(&self, out: &Path) -> PathBuf {
        self.shard.map_or(out.to_owned(), |shard| out.join(shard.folder_name()))
    }

    /// The manifest of `out`, or else of the first shard inside it that has one.
    pub(crate) fn first_in(out: &Path) -> Result<Option<Self>> {
        let shards = if out.is_dir() { shard_folders(out)? } else { Vec::new() };
        let mut folders = std::iter::once(out.to_owned()).chain(shards);
        folders.find_map(|folder| Self::read(&folder).transpose()).transpose()
    }

    /// The manifest of `folder`, if it has one.
    pub(crate) fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(STATE).join(MANIFEST);
        read_if_there(&path)?
            .map(|bytes| Self::from_json(from_json(&bytes)?))
            .transpose()
            .map_err(|error| error.at(path.display()))
    }
}

fn read_if_there(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(cause)
            if matches!(
                cause.kind(),
                std::io::ErrorKind::NotFound | std::io::ErrorKind::NotADirectory
            ) =>
        {
            Ok(None)
        }
        other => Ok(Some(other?)),
    }
}

fn run_file(folder: &Path, name: &str, extension: &str) -> PathBuf {
    folder.join(STATE).join(format!("{name}.{extension}"))
}

fn redo(path: &Path, error: Error) -> Error {
    error.at(format_args!("{} (delete it to make that run again)", path.display()))
}

/// The record of the run called `name` in `folder`, if that has finished.
pub(crate) fn read_record(folder: &Path, name: &str) -> Result<Option<FinishedRun>> {
    let path = run_file(folder, name, "json");
    read_if_there(&path)
        .and_then(|bytes| bytes.map(|bytes| FinishedRun::unseal(name, &bytes)).transpose())
        .map_err(|error| redo(&path, error))
}

/// Those of the `wanted` runs of `design` that have finished in `out`, or in any shard inside it.
pub(crate) fn find_records(
    out: &Path,
    design: &Design,
    mut wanted: BTreeSet<String>,
) -> Result<BTreeMap<String, FinishedRun>> {
    let mut found = BTreeMap::new();
    let shards = if out.is_dir() { shard_folders(out)? } else { Vec::new() };
    for folder in std::iter::once(out.to_owned()).chain(shards) {
        if wanted.is_empty() {
            break;
        }
        let files = fs::read_dir(folder.join(STATE)).into_iter().flatten().flatten();
        let name = |file: fs::DirEntry| {
            wanted.get(file.file_name().to_str()?.strip_suffix(".json")?).cloned()
        };
        let names: Vec<String> = files.filter_map(name).collect();
        let fits = |held: Manifest| design.conflict(&held.design).is_none();
        if names.is_empty() || !Manifest::read(&folder)?.is_some_and(fits) {
            continue;
        }
        for name in names {
            if let Some(record) = read_record(&folder, &name)? {
                wanted.remove(&name);
                found.insert(name, record);
            }
        }
    }
    Ok(found)
}

/// The folders of shards inside `folder`, in the order of their names.
pub(crate) fn shard_folders(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)
        .map_err(|cause| Error::invalid(format!("can't read {}: {cause}", folder.display())))?;
    let mut shards: Vec<PathBuf> = entries
        .flatten()
        .filter(|entry| entry.file_name().to_string_lossy().starts_with("shard-"))
        .map(|entry| entry.path())
        .filter(|path| path.is_dir())
        .collect();
    shards.sort();
    Ok(shards)
}

/// A folder that this process alone is writing.
#[derive(Debug)]
pub(crate) struct Folder {
    path: PathBuf,
    /// The system releases it however the process ends.
    _lock: File,
}

impl Folder {
    /// Checks, without touching them, that `out` and the first `shards` in it are free or hold an
    /// experiment that `design` extends.
    pub(crate) fn check_with_shards(out: &Path, design: &Design, shards: usize) -> Result<()> {
        Self::check(out, design)?;
        let inside = if out.is_dir() { shard_folders(out)? } else { Vec::new() };
        inside.iter().take(shards).try_for_each(|shard| Self::check(shard, design))
    }

    fn check(path: &Path, design: &Design) -> Result<()> {
        let place = path.display();
        let Some(held) = Manifest::read(path)? else {
            let mut names = OUTPUTS.iter().map(|output| output.0);
            return names.find(|name| path.join(name).exists()).map_or(Ok(()), |name| {
                Err(taken(format!("{place} has a {name} that is not from a known experiment")))
            });
        };
        let Some(reason) = design.fails_to_extend(&held.design) else { return Ok(()) };
        let reason = format!("{place} holds a different experiment: {reason}");
        Err(taken_unless(reason, design.way_to_extend(&held.design)))
    }

    /// Takes `out`, or the shard's own folder inside it, for the experiment of `manifest`.
    pub(crate) fn claim(out: &Path, manifest: &Manifest) -> Result<Self> {
        let path = manifest.folder_in(out);
        // Each shard is held to one of those before it, so that a thousand of them stay quick.
        let shards = if manifest.shard.is_some() { 1 } else { usize::MAX };
        Self::check_with_shards(out, &manifest.design, shards)?;
        Self::check(&path, &manifest.design)?;
        let state = path.join(STATE);
        let unwritable =
            |cause| Error::from(cause).at(format_args!("can't write in {}", path.display()));
        fs::create_dir_all(&state).map_err(unwritable)?;
        // Windows can't lock a file that is open only for appending.
        let lock = File::options()
            .read(true)
            .write(true)
            .truncate(false)
            .create(true)
            .open(state.join("lock"))
            .map_err(unwritable)?;
        lock.try_lock().map_err(|cause| match cause {
            TryLockError::WouldBlock => {
                taken(format!("another process is writing {}", path.display()))
            }
            TryLockError::Error(cause) => {
                Error::new(ErrorKind::Io, format!("can't lock {}: {cause}", path.display()))
            }
        })?;
        // Another process may have come and gone since the first look.
        Self::check(&path, &manifest.design)?;
        for entry in fs::read_dir(&state)?.chain(fs::read_dir(&path)?).flatten() {
            if entry
                .file_name()
                .to_str()
                .is_some_and(|name| name.starts_with(".advmdp-") && name.ends_with(".tmp"))
            {
                // A killed process left it half written.
                fs::remove_file(entry.path()).map_err(unwritable)?;
            }
        }
        checkpoint::write(state.join(MANIFEST), &to_json(manifest)?)?;
        Ok(Self { path, _lock: lock })
    }

    pub(crate) fn record(&self, name: &str) -> Result<Option<FinishedRun>> {
        read_record(&self.path, name)
    }

    /// Copies in those of the `wanted` runs that have finished in `out`, or in any shard inside it.
    /// They are there if the runs were once dealt out in another way.
    pub(crate) fn gather(
        &self,
        out: &Path,
        design: &Design,
        mut wanted: BTreeSet<String>,
    ) -> Result<()> {
        wanted.retain(|name| !run_file(&self.path, name, "json").exists());
        let found = find_records(out, design, wanted)?;
        found.iter().try_for_each(|(name, record)| self.finish(name, record))
    }

    /// `run`, moved on to its checkpoint if it has one.
    pub(crate) fn resume(&self, name: &str, run: Run) -> Result<Run> {
        let path = run_file(&self.path, name, "checkpoint");
        if !path.exists() {
            return Ok(run);
        }
        run.restore(&checkpoint::read(&path)?).map_err(|error| redo(&path, error))
    }

    pub(crate) fn checkpoint(&self, name: &str, run: &Run) -> Result<()> {
        run.save()?.map_or(Ok(()), |bytes| {
            checkpoint::write(run_file(&self.path, name, "checkpoint"), &bytes)
        })
    }

    pub(crate) fn finish(&self, name: &str, record: &FinishedRun) -> Result<()> {
        checkpoint::write(run_file(&self.path, name, "json"), &record.seal(name)?)?;
        // One that stays behind is never read again.
        let _ = fs::remove_file(run_file(&self.path, name, "checkpoint"));
        Ok(())
    }

    /// Writes the files that people read. They change together, or if the disk is full not at all.
    pub(crate) fn publish(&self, results: &Results) -> Result<()> {
        let texts =
            OUTPUTS.iter().map(|(name, render)| Ok((self.path.join(name), render(results)?)));
        let texts: Vec<(PathBuf, String)> = texts.collect::<Result<_>>()?;
        write_all(texts.iter().map(|(path, text)| (path.as_path(), text.as_bytes())))
    }
}
