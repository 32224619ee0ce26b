//! Results, from and to folders.

use std::path::{Path, PathBuf};

use mdp_core::{Error, Result};

use crate::results::finished::{Results, run_names};
use crate::results::manifest::Manifest;
use crate::results::merge::merge;
use crate::results::revisions;
use crate::store::folder::{Folder, find_records, read_record, shard_folders, taken};

/// Why `folder` can't be opened. A suite's or a tuning's has its result folders one level down.
fn no_results(folder: &Path) -> Error {
    const MOST_LISTED: usize = 16;
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let has_results = |path: &PathBuf| matches!(Manifest::first_in(path), Ok(Some(_)));
    let mut inside = Vec::from_iter(entries.map(|entry| entry.path()).filter(has_results));
    inside.sort();
    let place = folder.display();
    if inside.is_empty() {
        return Error::invalid(format!(
            "{place} holds no results: it has no state/manifest.json, and no shards"
        ));
    }
    let listed = inside.iter().take(MOST_LISTED).map(|path| path.display().to_string());
    let listed = Vec::from_iter(listed).join(", ");
    let more = if inside.len() > MOST_LISTED { ", …" } else { "" };
    let page = folder.join("suite.html");
    let suite = if page.is_file() {
        format!(". The whole suite's report is {}", page.display())
    } else {
        String::new()
    };
    Error::invalid(format!(
        "{place} is not one experiment's folder, but has such folders inside; name one of {listed}{more}{suite}"
    ))
}

impl Results {
    /// The results in `folders`, and in any shards' folders inside them, merged.
    ///
    /// It is an error, which names them, if some are of another experiment or some shards are
    /// missing or unfinished. A run that is in several of them is taken from the first.
    pub fn open(folders: &[impl AsRef<Path>]) -> Result<Self> {
        let mut parts = Vec::new();
        for folder in folders.iter().map(AsRef::as_ref) {
            let before = parts.len();
            for path in std::iter::once(folder.to_owned()).chain(shard_folders(folder)?) {
                let Some(manifest) = Manifest::read(&path)? else { continue };
                let names = run_names(&manifest.design)?.into_iter().enumerate();
                let own =
                    names.filter(|(index, _)| manifest.shard.is_none_or(|shard| shard.has(*index)));
                let records = own
                    .filter_map(|(_, name)| {
                        read_record(&path, &name).map(|record| Some((name, record?))).transpose()
                    })
                    .collect::<Result<_>>()?;
                parts.push((
                    path.display().to_string(),
                    Self::new(manifest, records).map_err(|error| error.at(path.display()))?,
                ));
            }
            if parts.len() == before {
                return Err(no_results(folder));
            }
        }
        merge(parts)
    }

    /// Adds these results to `folder`, and returns them as they then stand there: a run that has
    /// already finished anywhere in the folder is kept in place of the one here.
    pub fn add_to(mut self, folder: &Path) -> Result<Self> {
        let held = find_records(folder, self.design(), self.records.keys().cloned().collect())?;
        self.records.extend(held);
        let results = Self::new(self.manifest, self.records)?;
        results.write(folder)?;
        Ok(results)
    }

    /// Writes a result folder, which a later run can extend. A shard goes in its own folder inside it.
    ///
    /// A folder that holds one of these runs as another revision made it is refused.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<()> {
        let path = self.manifest.folder_in(folder.as_ref());
        for (name, record) in &self.records {
            if let Ok(Some(held)) = read_record(&path, name)
                && held.revisions != record.revisions
            {
                return Err(taken(format!(
                    "{} holds the run {name} as made by {}, and these results have it by {}",
                    path.display(),
                    revisions::describe(&held.revisions),
                    revisions::describe(&record.revisions)
                )));
            }
        }
        let folder = Folder::claim(folder.as_ref(), &self.manifest)?;
        for (name, record) in &self.records {
            if !matches!(folder.record(name), Ok(Some(_))) {
                folder.finish(name, record)?;
            }
        }
        if self.manifest.shard.is_none() { folder.publish(self) } else { Ok(()) }
    }
}
