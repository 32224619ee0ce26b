//! Files that are replaced whole or not at all.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use tempfile::{Builder, NamedTempFile};

use crate::error::{Error, Result};

/// Writes and syncs `files`. None is replaced until all the new ones are on the disk.
pub fn write_all<'a>(files: impl IntoIterator<Item = (&'a Path, &'a [u8])>) -> Result<()> {
    let folder = |path: &'a Path| {
        path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
    };
    let stage = |path, bytes| -> std::io::Result<NamedTempFile> {
        // Opening it ourselves gives the usual mode, where a temporary file is its owner's alone.
        let mut file = Builder::new()
            .prefix(".advmdp-")
            .suffix(".tmp")
            .make_in(folder(path), |path| File::create_new(path))?;
        file.as_file_mut().write_all(bytes)?;
        file.as_file().sync_all().map(|()| file)
    };
    let replace = |path: &'a Path, file: NamedTempFile| -> std::io::Result<()> {
        file.persist(path)?;
        if cfg!(unix) { File::open(folder(path))?.sync_all() } else { Ok(()) }
    };
    let failed =
        |path: &Path, cause| Error::from(cause).at(format_args!("can't write {}", path.display()));
    let staged = files
        .into_iter()
        .map(|(path, bytes)| Ok((path, stage(path, bytes).map_err(|cause| failed(path, cause))?)));
    let staged: Vec<_> = staged.collect::<Result<_>>()?;
    staged
        .into_iter()
        .try_for_each(|(path, file)| replace(path, file).map_err(|cause| failed(path, cause)))
}
