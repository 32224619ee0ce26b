//! A checkpoint doesn't hold its worlds, so a seed must draw the same ones in every release.

use std::fs;
use std::path::PathBuf;

use advmdp_experiment::Catalogue;
use mdp_core::{Environment, EnvironmentKind, ErrorKind, Options, Run};

use crate::cases::{EPISODES, fixture};

/// The kinds that are drawn from a seed. The worlds of `files` are the user's.
pub(crate) fn generated(catalogue: &Catalogue) -> Vec<EnvironmentKind> {
    catalogue.environments().iter().filter(|kind| kind.name() != "files").cloned().collect()
}

fn instance(kind: &EnvironmentKind, seed: u64) -> Box<dyn Environment> {
    kind.environment(kind.example(), EPISODES, seed).unwrap()
}

fn pin_file(kind: &EnvironmentKind) -> PathBuf {
    fixture(&format!("instances/{}.txt", kind.name()))
}

/// For two seeds: the instance's hash, and the ids of its laws at a few episodes.
fn pin(kind: &EnvironmentKind) -> String {
    let line = |seed| {
        let mut environment = instance(kind, seed);
        let hash = environment.instance_hash();
        let laws = [0, EPISODES / 3, EPISODES - 1]
            .map(|episode| format!("{:016x}", environment.stage(episode).unwrap().law().id()));
        format!("{hash:016x} {}\n", laws.join(" "))
    };
    line(0) + &line(1)
}

pub(crate) fn a_seed_draws_the_instance_that_was_pinned(kind: EnvironmentKind) {
    assert_eq!(pin(&kind), fs::read_to_string(pin_file(&kind)).unwrap());
}

pub(crate) fn a_checkpoint_is_refused_in_another_instance(kind: EnvironmentKind) {
    let run = |seed| {
        Run::new(instance(&kind, seed), &mdp_core::uniform(), &Options::new(), EPISODES, 0).unwrap()
    };
    let mut stopped = run(0).without_fast_forward();
    stopped.advance(100).unwrap();
    let saved = stopped.save().unwrap().unwrap();
    assert_eq!(run(0).restore(&saved).unwrap().played(), 100);

    let first_law = |seed| instance(&kind, seed).stage(0).unwrap().law().id();
    let refusal = run(1).restore(&saved).err().map(|error| error.kind());
    assert_eq!(refusal, (first_law(0) != first_law(1)).then_some(ErrorKind::Checkpoint));
}

/// It never replaces a pin.
pub(crate) fn write_missing_pins() {
    for kind in generated(&Catalogue::new()).iter().filter(|kind| !pin_file(kind).exists()) {
        fs::write(pin_file(kind), pin(kind)).unwrap();
    }
}
