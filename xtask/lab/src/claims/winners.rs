//! `tracker` in the preference paper's open settings: other winners, and transitions that change.

use mdp_core::math::mean;
use mdp_core::{
    Comparator, Layout, LearnerKind, Mdp, Objective, Options, Random, Result, Run, Schedule, Score,
    Stream, Worlds, uniform,
};
use preference::{PreferenceMatrix, duel_world, random_preference, rucb, scored_world, tracker};
use rayon::prelude::*;

use super::lab::Lab;
use super::page::Section;
use super::verdict::{Claim, Limit};

const SEEDS: u64 = 8;

/// Draws the worlds of a run of so many episodes.
type Draw = fn(&mut Random, u64) -> Result<Worlds>;

fn random_mdp([horizon, width, arms]: [usize; 3], random: &mut Random) -> Result<Mdp> {
    Mdp::random(&Layout::grid(horizon, width, arms * arms)?, 3, random)
}

fn ranked(random: &mut Random, episodes: u64) -> Result<Worlds> {
    let worlds = random_preference(&random_mdp([4, 3, 5], random)?, 1, episodes, random)?;
    Worlds::fixed(scored_world(&worlds.worlds()[0], Objective::Condorcet)?)
}

fn cyclic(random: &mut Random, _: u64) -> Result<Worlds> {
    let mdp = random_mdp([3, 3, 5], random)?;
    let world = duel_world(&mdp, None, |_| {
        PreferenceMatrix::from_fn(5, |_, _| 0.1 + 0.8 * random.uniform())
    })?;
    Worlds::fixed(scored_world(&world, Objective::VonNeumann)?)
}

/// The first arm beats each of three others 6 times in 10, and those beat each other in a circle.
fn komiyama(_: &mut Random, _: u64) -> Result<Worlds> {
    let chances =
        [[0.5, 0.6, 0.6, 0.6], [0.4, 0.5, 0.9, 0.1], [0.4, 0.1, 0.5, 0.9], [0.4, 0.9, 0.1, 0.5]];
    let matrix = PreferenceMatrix::new(4, chances.as_flattened())?;
    let world = duel_world(&Mdp::uniform(&Layout::grid(1, 1, 16)?)?, None, |_| Ok(&matrix))?;
    Worlds::fixed(scored_world(&world, Objective::Condorcet)?)
}

/// The same preferences throughout, and new transitions half-way.
fn swapped(random: &mut Random, episodes: u64) -> Result<Worlds> {
    let mdps = [random_mdp([5, 8, 6], random)?, random_mdp([5, 8, 6], random)?];
    let half = |mdp| {
        Ok((1.0, random_preference(mdp, 1, episodes, &mut random.clone())?.worlds()[0].clone()))
    };
    Worlds::new(mdps.iter().map(half).collect::<Result<_>>()?, Schedule::Phases { episodes })
}

fn mean_dynamic_regret(
    draw: Draw,
    kind: &LearnerKind,
    options: &Options,
    episodes: u64,
) -> Result<f64> {
    let of_seed = |seed| {
        let worlds = draw(&mut Random::new(seed, Stream::Instance), episodes)?;
        let mut run =
            Run::against(Some(Comparator::None), Box::new(worlds), kind, options, episodes, seed)?;
        run.advance(episodes)?;
        Ok(run.curve(Score::DynamicRegret).and_then(<[_]>::last).map_or(f64::NAN, |point| point.1))
    };
    Ok(mean(&(0..SEEDS).into_par_iter().map(of_seed).collect::<Result<Vec<f64>>>()?))
}

pub(super) fn section(_: &mut Lab) -> Result<Section> {
    let mut section = Section::new(
        "Other winners, and duels whose transitions change",
        "`tracker` aims at the objective that it is scored by, and follows a change of transitions that it isn't given.",
        format!(
            "Its mean dynamic regret over a rival's, on {SEEDS} seeds that its constants weren't tuned on."
        ),
    );
    let own = Options::new();
    let unknown = Options::new().with("transitions", "unknown");
    let for_borda = Options::new().with("objective", "borda");
    let cases: [(&str, Draw, &Options, LearnerKind, u64, f64); 5] = [
        (
            "Under `condorcet` on `random-preference` (horizon 4, width 3, arms 5), at T = 10⁵",
            ranked,
            &own,
            uniform(),
            100_000,
            0.015,
        ),
        (
            "Under `von-neumann`, with every chance uniform from 0.1 to 0.9 (horizon 3, width 3, arms 5), at T = 10⁶",
            cyclic,
            &own,
            uniform(),
            1_000_000,
            0.015,
        ),
        (
            "The same, when it is told to aim at the Borda scores",
            cyclic,
            &for_borda,
            uniform(),
            1_000_000,
            0.015,
        ),
        (
            "Under `condorcet` on the cyclic matrix of Komiyama and others, at T = 10⁴",
            komiyama,
            &own,
            rucb(),
            10_000,
            1.0,
        ),
        (
            "With unknown transitions that are drawn anew half-way (horizon 5, width 8, arms 6), at T = 10⁶",
            swapped,
            &unknown,
            uniform(),
            1_000_000,
            0.1,
        ),
    ];
    for (statement, draw, options, rival, episodes, limit) in cases {
        let regret = mean_dynamic_regret(draw, &tracker(), options, episodes)?;
        let share = regret / mean_dynamic_regret(draw, &rival, &own, episodes)?;
        let claim = Claim::exact(
            format!("{statement}, against `{}`", rival.name()),
            share,
            Limit::AtMost(limit),
        );
        section.claims.push(claim.control_if(*options == for_borda));
    }
    let published = Options::new().with("tuning", "theory");
    let regret = mean_dynamic_regret(komiyama, &tracker(), &own, 10_000)?;
    let share = regret / mean_dynamic_regret(komiyama, &rucb(), &published, 10_000)?;
    let statement =
        "On that cyclic matrix, against `rucb` with its authors' width of bounds".to_owned();
    section.claims.push(Claim::exact(statement, share, Limit::AtMost(1.0)));
    Ok(section)
}
