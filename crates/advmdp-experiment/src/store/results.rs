//! Results, from and to folders.

use std::path::Path;

use mdp_core::{Result, ensure};

use crate::results::finished::{Results, run_names};
use crate::results::manifest::Manifest;
use crate::results::merge::merge;
use crate::store::folder::{Folder, read_record, shard_folders};

impl Results {
    /// The results in `folders`, and in any shards' folders inside them, merged.
    ///
    /// It is an error, which names them, if some are of another experiment or some shards are
    /// missing or unfinished.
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
            ensure!(
                parts.len() > before,
                "{} holds no results: it has no state/manifest.json, and no shards",
                folder.display()
            );
        }
        merge(parts)
    }

    /// Writes a result folder, which a later run can extend. A shard goes in its own folder inside it.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<()> {
        let folder = Folder::claim(folder.as_ref(), &self.manifest)?;
        for (name, record) in &self.records {
            if !matches!(folder.record(name), Ok(Some(_))) {
                folder.finish(name, record)?;
            }
        }
        if self.manifest.shard.is_none() { folder.publish(self) } else { Ok(()) }
    }
}
