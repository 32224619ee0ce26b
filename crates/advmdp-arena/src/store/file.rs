//! Connections to an arena's file, in processes that may fork.
//!
//! SQLite's locks are POSIX locks, which belong to a process. A forked child has its parent's record of
//! them but not the locks, and closing any descriptor of a file drops them all. So the process keeps one
//! list of its connections: a child closes them all before it opens any, and a file on the list is
//! never opened in any other way.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError, Weak};
use std::time::Duration;

use mdp_core::{Error, ErrorKind, Result};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

/// SQLite's `application_id`: `ADVA`.
pub(super) const APPLICATION: i32 = 0x4144_5641;
/// How long a call waits for the other processes' calls, in tries and the pause between them.
const PATIENCE: (i32, Duration) = (120_000, Duration::from_micros(250));

static OPEN: Mutex<Vec<Weak<Database>>> = Mutex::new(Vec::new());
/// The process that the connections on that list were opened in.
static OWNER: AtomicU32 = AtomicU32::new(0);

/// An error of SQLite's, as ours.
pub(crate) fn failed(cause: rusqlite::Error) -> Error {
    match cause.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy) => {
            Error::new(ErrorKind::Io, "another process has kept the arena locked for 30 seconds")
        }
        None | Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => damaged(cause),
        Some(_) => Error::new(ErrorKind::Io, format!("can't use the arena's file: {cause}")),
    }
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Checkpoint, format!("the arena is damaged: {cause}"))
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether to try again for a lock, after a pause.
pub(super) fn wait(tries: i32) -> bool {
    std::thread::sleep(PATIENCE.1);
    tries < PATIENCE.0
}

/// What is at a path.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Found {
    /// No file, or an empty one.
    Nothing,
    Arena,
    Other,
}

pub(crate) fn look(path: &Path) -> Result<Found> {
    let open = lock(&OPEN);
    let Ok(path) = path.canonicalize() else { return Ok(Found::Nothing) };
    if !path.is_file() {
        return Ok(Found::Other);
    }
    if open.iter().filter_map(Weak::upgrade).any(|database| database.path.as_ref() == Some(&path)) {
        return Ok(Found::Arena);
    }
    let mut header = Vec::new();
    File::open(path)?.take(72).read_to_end(&mut header)?;
    let is_ours = header.starts_with(b"SQLite format 3\0")
        && header.get(68..) == Some(&APPLICATION.to_be_bytes());
    Ok(if is_ours {
        Found::Arena
    } else if header.is_empty() {
        Found::Nothing
    } else {
        Found::Other
    })
}

/// A file, or memory, with this process's connection to it.
#[derive(Debug)]
pub(super) struct Database {
    path: Option<PathBuf>,
    connection: Mutex<Option<Connection>>,
}

impl Database {
    pub(super) fn in_memory() -> Result<Arc<Self>> {
        let connection = Connection::open_in_memory().map_err(failed)?;
        Ok(Arc::new(Self { path: None, connection: Mutex::new(Some(connection)) }))
    }

    /// The database at `path`, which is made empty if there is none.
    pub(super) fn at(path: &Path) -> Result<Arc<Self>> {
        close_inherited()?;
        let mut open = lock(&OPEN);
        // An absolute path is no URI to SQLite, and not its name for memory.
        let connection = connect(&std::path::absolute(path)?, OpenFlags::SQLITE_OPEN_CREATE)?;
        let database = Arc::new(Self {
            path: Some(path.canonicalize()?),
            connection: Mutex::new(Some(connection)),
        });
        open.retain(|database| database.strong_count() > 0);
        open.push(Arc::downgrade(&database));
        Ok(database)
    }

    /// Does `work` with the connection, which no other thread has meanwhile.
    pub(super) fn with<T>(&self, work: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        close_inherited()?;
        match (&mut *lock(&self.connection), &self.path) {
            (Some(connection), _) => work(connection),
            (closed, Some(path)) => work(closed.insert(connect(path, OpenFlags::empty())?)),
            (None, None) => Err(damaged("its memory is gone")),
        }
    }
}

impl Drop for Database {
    /// Moves the latest calls from the write-ahead log to the file, unless another process is at work.
    fn drop(&mut self) {
        let is_ours = OWNER.load(Ordering::Acquire) == std::process::id();
        if let Some(connection) = lock(&self.connection).as_mut().filter(|_| is_ours) {
            // They are safe in the log if this fails.
            let _ = connection
                .busy_timeout(Duration::ZERO)
                .and_then(|()| connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)"));
        }
    }
}

fn connect(path: &Path, flags: OpenFlags) -> Result<Connection> {
    let connect = || {
        let usual = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let mut connection = Connection::open_with_flags(path, usual | flags)?;
        connection.busy_handler(Some(wait))?;
        // Closing then touches no file. It would delete the log if it seemed to be the last
        // connection, which locks that were inherited or dropped can't tell.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")?;
        Ok(connection)
    };
    connect().map_err(failed)
}

/// In a process that has been forked, closes the connections that came from its parent.
fn close_inherited() -> Result<()> {
    let process = std::process::id();
    if OWNER.load(Ordering::Acquire) == process {
        return Ok(());
    }
    let open = lock(&OPEN);
    if OWNER.load(Ordering::Acquire) != process {
        for database in open.iter().filter_map(Weak::upgrade) {
            match database.connection.try_lock() {
                Ok(mut connection) => *connection = None,
                Err(TryLockError::Poisoned(connection)) => *connection.into_inner() = None,
                Err(TryLockError::WouldBlock) => {
                    let message = "this process was forked while another thread was using an arena, so it can't use one";
                    return Err(Error::new(ErrorKind::Protocol, message));
                }
            }
        }
        OWNER.store(process, Ordering::Release);
    }
    Ok(())
}
