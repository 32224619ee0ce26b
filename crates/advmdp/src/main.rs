//! The command line for online learning in adversarial tabular MDPs.

fn main() {}
