//! Checks, benchmarks and generated pages.

fn main() {}
