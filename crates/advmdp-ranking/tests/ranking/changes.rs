//! Dated logs, whose preferences may have changed.

use advmdp_formats::{PreferenceOptions, Rereader, read_preferences};
use advmdp_ranking::{Ranking, Scale};
use mdp_core::{Random, Stream};

use crate::options;

fn rank(log: &str) -> Ranking {
    let read = &mut |options: &PreferenceOptions| read_preferences(log.as_bytes(), options);
    let file = Rereader::new(read, false).for_ranking(&options()).unwrap();
    Ranking::new(&file, &options(), None).unwrap()
}

/// 50 duels on each of 30 days. `duel` gives the state, the arms, and the left arm's chance.
fn log(seed: u64, duel: impl Fn(u32, &mut Random) -> (&'static str, [usize; 2], f64)) -> String {
    let random = &mut Random::new(seed, Stream::Environment);
    let mut log = "Date,state,left,right,winner\n".to_owned();
    for day in (0..1500).map(|number| 1 + number / 50) {
        let (state, [left, right], chance) = duel(day, random);
        let winner = if random.chance(chance) { left } else { right };
        log += &format!("2024-09-{day:02},{state},m{left},m{right},m{winner}\n");
    }
    log
}

fn pair(random: &mut Random) -> [usize; 2] {
    let left = random.below(3);
    [left, (left + 1 + random.below(2)) % 3]
}

fn beats(strengths: [f64; 3], [left, right]: [usize; 2]) -> f64 {
    1.0 / (1.0 + libm::exp(strengths[right] - strengths[left]))
}

#[test]
fn a_leader_that_degraded_is_not_called_likely_to_be_best() {
    let ranking = rank(&log(0, |day, random| {
        let pair = pair(random);
        ("en", pair, beats([if day < 26 { 2.0 } else { -1.5 }, 1.0, 0.0], pair))
    }));
    let text = ranking.overall().text(Scale::LogOdds).unwrap();
    assert!(text.starts_with("Preferences changed around 2024-09-26"), "{text}");
    for words in [
        "`m0` has won about",
        "in place 3 of 3",
        "--time Date --windows 6",
        "Highest lately:     m1 (over 99% likely to be best since 2024-09-26)",
        "Highest rating:     m0, over the whole log",
    ] {
        assert!(text.contains(words), "{words} is not in {text}");
    }
    assert!(ranking.windows().is_empty() && !ranking.notes().concat().contains("ignored"));
}

#[test]
fn a_new_mix_of_states_and_opponents_is_no_change() {
    for seed in 0..20 {
        let ranking = rank(&log(seed, |day, random| {
            let pair = if day > 15 && random.chance(0.8) { [0, 1] } else { pair(random) };
            if random.chance(f64::from(day) / 31.0) {
                ("de", pair, if (pair[0] + 1) % 3 == pair[1] { 0.2 } else { 0.8 })
            } else {
                ("en", pair, beats([2.0, 1.0, 0.0], pair))
            }
        }));
        assert_eq!(ranking.overall().winners().unwrap()[0].0, "Highest rating", "seed {seed}");
    }
}

#[test]
fn dates_that_cannot_be_read_cost_only_a_note() {
    let ranking = rank("time,winner,loser\nnoon,a,b\nnight,a,b");
    assert!(ranking.notes().concat().contains("isn't checked for a change"));
}
