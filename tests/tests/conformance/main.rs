//! One suite that every learner passes, in every environment that it fits.

mod cases;
mod checkpoints;
mod driver;
mod pins;
mod protocol;
mod scoring;
