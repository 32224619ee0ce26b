//! Checkpoint files, and the encoding inside them.
//!
//! | bytes | what |
//! |---|---|
//! | 8 | the magic number, `ADVMDPCK` |
//! | 2 | the format version, now 1 |
//! | 2 | the content: 1 for an agent, 2 for a run |
//! | 8 | the length of the body |
//! | … | the body, in bincode 2's standard encoding |
//! | 4 | the CRC-32 of everything before it |
//!
//! The numbers of the frame are little-endian.

use std::fmt::Display;
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use bincode::config::{Config, standard};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::{Builder, NamedTempFile};

use crate::limits::{self, CHECKPOINT_BYTES};
use crate::{Error, ErrorKind, Result, ensure};

const MAGIC: &[u8; 8] = b"ADVMDPCK";
const VERSION: u16 = 1;
const HEADER: usize = 20;
const CHECKSUM: usize = 4;

#[derive(Clone, Copy)]
pub(crate) enum Content {
    Agent = 1,
    Run = 2,
}

fn config() -> impl Config {
    standard().with_limit::<CHECKPOINT_BYTES>()
}

pub(crate) fn unusable<E: Display>(cause: E) -> Error {
    Error::new(ErrorKind::Checkpoint, format!("the checkpoint can't be used: {cause}"))
}

/// The bytes of `value`, for [`Learner::save`](crate::Learner::save).
///
/// The encoding is positional: it can't hold `untagged`, `tag`, `flatten` or `skip_serializing_if`.
pub fn encode<T: Serialize + ?Sized>(value: &T) -> Result<Vec<u8>> {
    bincode::serde::encode_to_vec(value, config())
        .map_err(|cause| Error::invalid(format!("it can't be encoded: {cause}")))
}

/// The value that [`encode`] made `bytes` from.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let (value, used) = bincode::serde::decode_from_slice(bytes, config()).map_err(unusable)?;
    ensure!(used == bytes.len(), Checkpoint: "the checkpoint has {} bytes left over", bytes.len() - used);
    Ok(value)
}

/// Replaces `values` with saved ones, which must be as many and all finite.
#[doc(hidden)]
pub fn restore_numbers(values: &mut [f64], saved: &[f64]) -> Result<()> {
    ensure!(values.len() == saved.len(), Checkpoint: "{} saved numbers stand where {} belong", saved.len(), values.len());
    ensure!(saved.iter().all(|value| value.is_finite()), Checkpoint: "a saved number is not finite");
    values.copy_from_slice(saved);
    Ok(())
}

pub(crate) fn seal(content: Content, value: &impl Serialize) -> Result<Vec<u8>> {
    let body = encode(value)?;
    limits::check(
        "bytes in a checkpoint",
        (HEADER + body.len() + CHECKSUM) as f64,
        CHECKPOINT_BYTES,
    )?;
    let length = (body.len() as u64).to_le_bytes();
    let mut bytes = [
        &MAGIC[..],
        &VERSION.to_le_bytes(),
        &(content as u16).to_le_bytes(),
        &length,
        &body,
        &[0; CHECKSUM],
    ]
    .concat();
    let (sealed, checksum) = bytes.split_at_mut(HEADER + body.len());
    checksum.copy_from_slice(&crc32fast::hash(sealed).to_le_bytes());
    Ok(bytes)
}

pub(crate) fn open<T: DeserializeOwned>(content: Content, bytes: &[u8]) -> Result<T> {
    ensure!(bytes.starts_with(MAGIC), Checkpoint: "this is not an advmdp checkpoint");
    ensure!(bytes.len() >= HEADER + CHECKSUM, Checkpoint: "the checkpoint is cut short");
    let number =
        |bytes: &[u8]| bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte));
    let version = number(&bytes[8..10]);
    ensure!(version == u64::from(VERSION), Checkpoint: "the checkpoint has format {version}, and this release reads up to {VERSION}; it is newer or damaged");
    let (sealed, checksum) = bytes.split_at(bytes.len() - CHECKSUM);
    let (stated, body) = (number(&bytes[12..HEADER]), &sealed[HEADER..]);
    ensure!(stated == body.len() as u64, Checkpoint: "the checkpoint should hold {stated} bytes and holds {}; it is cut short or damaged", body.len());
    ensure!(number(checksum) == u64::from(crc32fast::hash(sealed)), Checkpoint: "the checkpoint is damaged: its checksum doesn't match");
    ensure!(number(&bytes[10..12]) == content as u64, Checkpoint: "the checkpoint holds a run where an agent is wanted, or the reverse");
    decode(body)
}

/// Writes `bytes` to `path` and syncs them. Whatever happens, the file is wholly old or wholly new.
pub fn write(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    write_all([(path.as_ref(), bytes)])
}

/// Like [`write`], but no file is replaced until all the new ones are on the disk.
#[doc(hidden)]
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

/// Reads a checkpoint's bytes, refusing a file past [`limits::CHECKPOINT_BYTES`].
pub fn read(path: impl AsRef<Path>) -> Result<Vec<u8>> {
    let read = || {
        let file = File::open(&path)?;
        limits::check("bytes in a checkpoint", file.metadata()?.len() as f64, CHECKPOINT_BYTES)?;
        let mut bytes = Vec::new();
        file.take(CHECKPOINT_BYTES as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    read().map_err(|error: Error| error.at(path.as_ref().display()))
}
