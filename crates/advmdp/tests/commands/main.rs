//! The commands, as a user calls them.

mod bad_input;
mod folders;
#[cfg(unix)]
mod interruptions;
mod outputs;
mod rank;
mod sandbox;
mod solve;
