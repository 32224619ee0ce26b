//! Tickets: the id of an ask, and 128 bits from the system's source of randomness.

use mdp_core::{Error, ErrorKind, Result};

pub(super) fn secret() -> Result<[u8; 16]> {
    let mut secret = [0; 16];
    getrandom::fill(&mut secret)
        .map_err(|cause| Error::new(ErrorKind::Io, format!("can't make a ticket: {cause}")))?;
    Ok(secret)
}

pub(super) fn written(id: i64, secret: [u8; 16]) -> String {
    format!("{id:x}-{:032x}", u128::from_be_bytes(secret))
}

pub(super) fn read(ticket: &str) -> Option<(i64, [u8; 16])> {
    let (id, secret) = ticket.split_once('-')?;
    Some((i64::from_str_radix(id, 16).ok()?, u128::from_str_radix(secret, 16).ok()?.to_be_bytes()))
}
