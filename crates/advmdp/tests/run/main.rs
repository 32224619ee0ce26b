//! `advmdp run`, `report` and `example`, as a user calls them.

mod bad_input;
mod folders;
#[cfg(unix)]
mod interruptions;
mod outputs;
mod sandbox;
