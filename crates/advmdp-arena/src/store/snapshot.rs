//! A cache of an arena's knowledge, so that opening it needn't replay every event.
//!
//! Part 0 is the head, and each further part is a pool, which is rewritten only if it has changed. A
//! snapshot that is damaged or of another version is ignored, so no type in it is frozen.

use mdp_core::checkpoint::{decode, encode};
use mdp_core::{Result, ensure};
use rusqlite::{Connection, Row, params};
use serde::{Deserialize, Serialize};

use super::errors::failed;
use super::tables::{self, Mark};
use crate::engine::knowledge::{Knowledge, Overview};
use crate::engine::pool::Pool;
use crate::engine::states::States;

/// Raise the last number whenever the engine's types change, or what it makes of an event.
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "/5");

#[derive(Serialize, Deserialize)]
struct Head {
    /// The last event that is in the snapshot.
    mark: Mark,
    overview: Overview,
    /// The last event that changed each pool.
    changed_at: Vec<i64>,
}

fn checksum(part: usize, event: i64, bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&(part as u64).to_le_bytes());
    hasher.update(&event.to_le_bytes());
    hasher.update(bytes);
    hasher.finalize()
}

/// The id of the last event in the file's snapshot, or 0 if there is none of this version.
pub(super) fn last_id(connection: &Connection) -> i64 {
    let query = "SELECT event FROM snapshot WHERE part = 0 AND version = ?";
    tables::find(connection, query, [VERSION], |row| row.get(0)).ok().flatten().unwrap_or(0)
}

/// Brings the snapshot from the event `saved` up to `known`, whose last event is `last`.
pub(super) fn save(
    connection: &Connection,
    known: &Knowledge,
    saved: i64,
    last: i64,
) -> Result<()> {
    if saved == 0 {
        connection.execute("DELETE FROM snapshot", []).map_err(failed)?;
    }
    let insert =
        "REPLACE INTO snapshot (part, version, event, checksum, bytes) VALUES (?, ?, ?, ?, ?)";
    let mut insert = connection.prepare_cached(insert).map_err(failed)?;
    let mut write = |part: usize, event: i64, bytes: Vec<u8>| {
        let values = params![part as i64, VERSION, event, checksum(part, event, &bytes), bytes];
        insert.execute(values).map(drop).map_err(failed)
    };
    for (pool, part) in known.pools.iter().zip(1..).filter(|(pool, _)| pool.changed_at > saved) {
        write(part, pool.changed_at, pool.to_bytes()?)?;
    }
    let head = Head {
        mark: Mark::at(connection, last)?,
        overview: known.overview.clone(),
        changed_at: known.pools.iter().map(|pool| pool.changed_at).collect(),
    };
    write(0, last, encode(&head)?)
}

struct Part {
    event: i64,
    checksum: u32,
    bytes: Vec<u8>,
}

/// A snapshot whose checksums hold. Making its pools takes fits, which need no lock.
pub(super) struct Snapshot {
    head: Head,
    pools: Vec<Part>,
}

impl Snapshot {
    pub(super) fn read(connection: &Connection) -> Result<Self> {
        let query = "SELECT event, checksum, bytes FROM snapshot WHERE version = ? ORDER BY part";
        let mut query = connection.prepare(query).map_err(failed)?;
        let part =
            |row: &Row| Ok(Part { event: row.get(0)?, checksum: row.get(1)?, bytes: row.get(2)? });
        let mut parts: Vec<Part> =
            query.query_map([VERSION], part).and_then(Iterator::collect).map_err(failed)?;
        ensure!(!parts.is_empty(), "there is no snapshot of version {VERSION}");
        for (number, part) in parts.iter().enumerate() {
            let expected = checksum(number, part.event, &part.bytes);
            ensure!(part.checksum == expected, "part {number} doesn't match its checksum");
        }
        let head: Head = decode(&parts.remove(0).bytes)?;
        let id = head.mark.id;
        ensure!(head.mark.is_in(connection)?, "event {id} is not the one that was saved");
        ensure!(
            parts.iter().map(|part| &part.event).eq(&head.changed_at),
            "the pools are not those of event {id}"
        );
        Ok(Self { head, pools: parts })
    }

    pub(super) fn last_id(&self) -> i64 {
        self.head.mark.id
    }

    pub(super) fn into_knowledge(self, states: States) -> Result<Knowledge> {
        let arms = self.head.overview.arms.len();
        let pools =
            self.pools.into_iter().map(|part| Pool::from_bytes(&part.bytes, arms, part.event));
        Ok(Knowledge::resume(states, self.head.overview, pools.collect::<Result<_>>()?))
    }
}
