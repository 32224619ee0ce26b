//! Same seed, same bits, whatever is saved and loaded on the way.

use std::path::PathBuf;

use advmdp_experiment::Catalogue;
use mdp_core::{Agent, ErrorKind, Random, Stream, checkpoint};

use crate::cases::{Case, EPISODES, cases, one_case_each};
use crate::driver::driven;

fn load(bytes: &[u8], case: &Case) -> mdp_core::Result<(Agent, Vec<mdp_core::Episode>)> {
    Agent::from_bytes(bytes, std::slice::from_ref(&case.kind))
}

#[test]
fn an_agent_saved_at_random_calls_makes_the_same_choices() {
    let mut random = Random::new(0, Stream::Instance);
    for case in cases() {
        let (mut straight, expected) = driven(&case, 4000);
        let (mut agent, mut driver) = driven(&case, 0);
        for _ in 0..4000 {
            if random.chance(0.01) {
                (agent, driver.open) = load(&agent.to_bytes(&driver.open).unwrap(), &case)
                    .unwrap_or_else(|error| panic!("{case}: {error}"));
            }
            driver.call(&mut agent).unwrap();
        }
        assert!(driver.transcript == expected.transcript, "{case}");
        // Each load marks its episodes afresh, so those are finished before the bytes are compared.
        for (agent, open) in [(&mut agent, &driver.open), (&mut straight, &expected.open)] {
            open.iter().for_each(|episode| agent.finish(episode).unwrap());
        }
        assert!(agent.to_bytes(&[]).unwrap() == straight.to_bytes(&[]).unwrap(), "{case}");
    }
}

#[test]
fn a_run_saved_at_random_episodes_has_the_same_curve() {
    let mut random = Random::new(0, Stream::Instance);
    for case in cases() {
        let (mut straight, mut run) = (case.run(3), case.run(3));
        straight.complete().unwrap();
        while !run.is_complete() {
            run.advance(random.below(400) as u64).unwrap();
            run = case
                .run(3)
                .restore(&run.save().unwrap().unwrap())
                .unwrap_or_else(|error| panic!("{case}: {error}"));
        }
        assert!(run.curve() == straight.curve(), "{case}");
        assert_eq!(run.curve().last().unwrap().0, EPISODES);
        assert_eq!(
            case.run(4).restore(&run.save().unwrap().unwrap()).unwrap_err().kind(),
            ErrorKind::Checkpoint
        );
    }
}

#[test]
fn another_seed_makes_other_choices() {
    for case in one_case_each() {
        let ((_, expected), (_, mut driver)) = (driven(&case, 2000), driven(&case, 0));
        driver.calls(&mut case.agent(4), 2000).unwrap();
        // `ucbvi` draws nothing at random.
        assert!(driver.transcript != expected.transcript || case.kind.name() == "ucbvi", "{case}");
    }
}

#[test]
fn every_truncation_and_every_changed_bit_is_an_error() {
    for case in one_case_each() {
        let (agent, driver) = driven(&case, 40);
        let mut bytes = agent.to_bytes(&driver.open).unwrap();
        for length in 0..bytes.len() {
            assert_eq!(
                load(&bytes[..length], &case).unwrap_err().kind(),
                ErrorKind::Checkpoint,
                "{case}"
            );
        }
        for bit in 0..8 * bytes.len() {
            bytes[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(load(&bytes, &case).unwrap_err().kind(), ErrorKind::Checkpoint, "{case}");
            bytes[bit / 8] ^= 1 << (bit % 8);
        }
        assert!(load(&bytes, &case).is_ok() && case.run(3).restore(&bytes).is_err());
    }
}

/// `bytes` with one byte of the body changed, and a checksum to match.
fn resealed(bytes: &[u8], random: &mut Random) -> Vec<u8> {
    let (mut bytes, end) = (bytes.to_vec(), bytes.len() - 4);
    let place = 20 + random.below(end - 20);
    bytes[place] = if random.chance(0.5) {
        bytes[place] ^ 1 << random.below(8)
    } else {
        [0, 0x7f, 0xff][random.below(3)]
    };
    let checksum = crc32fast::hash(&bytes[..end]);
    bytes[end..].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

#[test]
fn damage_behind_a_valid_checksum_never_panics() {
    let mut random = Random::new(0, Stream::Instance);
    for case in one_case_each() {
        let ((agent, driver), mut run) = (driven(&case, 60), case.run(3));
        run.advance(5).unwrap();
        let (of_agent, of_run, mut refused) =
            (agent.to_bytes(&driver.open).unwrap(), run.save().unwrap().unwrap(), 0);
        for _ in 0..1500 {
            let mut driver = driver.clone();
            refused += usize::from(
                load(&resealed(&of_agent, &mut random), &case)
                    .and_then(|(mut agent, open)| {
                        driver.open = open;
                        driver.calls(&mut agent, 30)
                    })
                    .is_err(),
            );
            refused += usize::from(
                case.run(3)
                    .restore(&resealed(&of_run, &mut random))
                    .and_then(|mut run| run.advance(5))
                    .is_err(),
            );
        }
        assert!(refused > 100, "{case}: loading checks too little, and refused only {refused}");
    }
}

/// The present format of checkpoints.
const FORMAT: u8 = 2;

fn fixture(format: u8, case: &Case, what: &str) -> PathBuf {
    let (folder, name) = (format!("checkpoints-{format}"), format!("{}.{what}", case.learner));
    [env!("CARGO_MANIFEST_DIR"), "fixtures", &folder, &name].iter().collect()
}

/// What a caller can read from an agent, rounded so that a change in the last bits of a later
/// release's arithmetic doesn't count as losing it.
fn readings(agent: &Agent, episodes: usize) -> String {
    let states =
        agent.setting().layout().states().map(|state| format!("{:.6?}", agent.borda_scores(state)));
    let policy = match agent.behaviour() {
        mdp_core::Behaviour::Markov(policy) | mdp_core::Behaviour::Detours { policy, .. } => {
            policy.probabilities().to_vec()
        }
        mdp_core::Behaviour::History(policy) => policy.at(&[], mdp_core::State::new(0)).unwrap(),
        mdp_core::Behaviour::Contexts(policy) => policy.at(&[], mdp_core::State::new(0)).unwrap(),
        mdp_core::Behaviour::Mixture(parts) => parts.iter().map(|part| part.0).collect(),
        _ => Vec::new(),
    };
    format!(
        "{} begun, {} open, {episodes} kept\n{policy:.6?}\n{}\n",
        agent.begun(),
        agent.open(),
        states.collect::<Vec<_>>().join(" ")
    )
}

#[test]
fn checkpoints_of_every_format_still_open_and_go_on() {
    for (format, case) in
        (1..=FORMAT).flat_map(|format| one_case_each().into_iter().map(move |case| (format, case)))
    {
        // A learner has no fixture in the formats that came before it. The pins count the others.
        if format < FORMAT && !fixture(format, &case, "agent").exists() {
            continue;
        }
        let bytes = checkpoint::read(fixture(format, &case, "agent")).unwrap();
        let (mut agent, open) = Agent::from_bytes(&bytes, Catalogue::new().learners()).unwrap();
        assert_eq!(
            readings(&agent, open.len()),
            std::fs::read_to_string(fixture(format, &case, "txt")).unwrap(),
            "{case}"
        );
        let mut driver = driven(&case, 0).1;
        driver.open = open;
        driver.calls(&mut agent, 500).unwrap();

        let mut run =
            case.run(3).restore(&checkpoint::read(fixture(format, &case, "run")).unwrap()).unwrap();
        assert_eq!(run.played(), 100);
        assert!(run.complete().unwrap().is_finite());
    }
}

/// Run this by hand after adding a learner. It never replaces a fixture.
#[test]
#[ignore = "writes the fixtures that are missing"]
fn write_missing_fixtures() {
    for case in one_case_each().iter().filter(|case| !fixture(FORMAT, case, "agent").exists()) {
        let ((agent, driver), mut run) = (driven(case, 1002), case.run(3));
        run.advance(100).unwrap();
        checkpoint::write(fixture(FORMAT, case, "agent"), &agent.to_bytes(&driver.open).unwrap())
            .unwrap();
        checkpoint::write(fixture(FORMAT, case, "run"), &run.save().unwrap().unwrap()).unwrap();
        checkpoint::write(
            fixture(FORMAT, case, "txt"),
            readings(&agent, driver.open.len()).as_bytes(),
        )
        .unwrap();
    }
}
