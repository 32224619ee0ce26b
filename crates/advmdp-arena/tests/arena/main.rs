//! An arena as a service uses it.

mod choices;
mod file;

use advmdp_arena::mdp_core::{Random, Result};
use advmdp_arena::{Arena, Ask, Context, Vote};

/// An arm is called by its Bradley–Terry strength, and anything after a space.
fn strength(arm: &str) -> f64 {
    arm.split(' ').next().unwrap().parse().unwrap()
}

fn beats(left: f64, right: f64) -> f64 {
    1.0 / (1.0 + libm::exp(right - left))
}

fn vote(arena: &Arena, ask: &Ask, random: &mut Random) -> Result<()> {
    let left_wins = random.chance(beats(strength(&ask.left), strength(&ask.right)));
    arena.vote(&ask.ticket, Vote::Winner(if left_wins { &ask.left } else { &ask.right }))
}

fn serve(arena: &Arena, context: &Context, votes: usize, random: &mut Random) -> Result<Vec<Ask>> {
    let served = |_| arena.ask(context).and_then(|ask| vote(arena, &ask, random).map(|()| ask));
    (0..votes).map(served).collect()
}

fn shown(asks: &[Ask], arm: &str) -> usize {
    asks.iter().filter(|ask| ask.left == arm || ask.right == arm).count()
}
