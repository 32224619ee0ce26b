//! `mdp-core`: models, worlds, options and errors.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::{Range, RangeInclusive};

use mdp_core::{
    Action, Choice, Detour, Detours, Draw, Error, ErrorKind, Feedback, HistoryPolicy, Key, Layout,
    Mdp, Optimum, Options, Policy, Random, Result, Schedule, State, Stream, Table, TableBuilder,
    Unrolled, Value, World, Worlds, checkpoint, limits,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::implements;

fn traits() {
    implements!((Copy + Debug + Ord + Hash + Serialize + DeserializeOwned): State, Action);
    implements!((Copy + Debug + Eq): ErrorKind, Schedule, Stream);
    implements!((Clone + Debug + Send + Sync): Detour, Detours, HistoryPolicy, Key, Optimum, Table, TableBuilder, Unrolled, World, Worlds);
    implements!((Clone + Debug + PartialEq + Send + Sync): Draw, Layout, Mdp, Policy);
    implements!((Clone + Debug + PartialEq + Serialize + DeserializeOwned): Options, Random, Value);
    implements!((Default): Options, TableBuilder);
    implements!((Display + From<f64> + From<usize> + From<&'static str>): Value);
    implements!((Clone + std::error::Error + From<std::io::Error> + Send + Sync): Error);
}

fn layouts(layout: &Layout) {
    const _: (usize, usize) = (State::new(0).index(), Action::new(0).index());
    let _: fn(&[Vec<usize>], &[f64]) -> Result<Layout> = Layout::new;
    let _: fn(usize, usize, usize) -> Result<Layout> = Layout::grid;
    let _: [fn(&Layout) -> usize; 4] =
        [Layout::horizon, Layout::state_count, Layout::pair_count, Layout::max_actions];
    let _: [fn(&Layout, State) -> usize; 2] = [Layout::action_count, Layout::layer_of];
    let _: Vec<State> = layout.states().rev().chain(layout.layer(0).rev()).collect();
    let _: fn(&Layout, usize) -> Range<usize> = Layout::layer_range;
    let _: fn(&Layout, State) -> Range<usize> = Layout::pairs;
    let _: fn(&Layout, State, Action) -> Option<usize> = Layout::pair;
    let _: fn(&Layout) -> &[f64] = Layout::start;
    let _: fn(&Layout, usize) -> Option<State> = Layout::ended;
    let _: fn(&Layout, State) -> bool = Layout::is_ended;
    let _: fn(&Layout, State) -> String = Layout::state_name;
    let _: fn(&Layout, State, Action) -> String = Layout::action_name;
    let _: fn(&Layout, usize, &str) -> Result<State> = Layout::find_state;
}

fn mdps(mdp: &Mdp, optimum: Optimum, state: State, action: Action) {
    let _: Result<Mdp> = Mdp::new(mdp.layout(), |_: State, _: Action| vec![(0_usize, 1.0)]);
    let _: fn(&Layout) -> Result<Mdp> = Mdp::uniform;
    let _: fn(&Layout, usize, &mut Random) -> Result<Mdp> = Mdp::random;
    let _: Vec<(State, f64)> = mdp.successors(state, action).collect();
    let _: fn(&Mdp, State, Action, State) -> f64 = Mdp::probability;
    let _: fn(&Mdp) -> Vec<bool> = Mdp::reachable;
    let _: fn(&Mdp, &Policy) -> Result<Vec<f64>> = Mdp::occupancy;
    let _: fn(&Mdp, &Policy, &[f64]) -> Result<f64> = Mdp::value;
    let _: fn(&Mdp, &Policy, &[f64]) -> Result<Vec<f64>> = Mdp::action_values;
    let _: fn(&Mdp, &[f64]) -> Result<Optimum> = Mdp::optimum;
    let _: fn(&Mdp, State) -> Result<Optimum> = Mdp::most_reaching;
    let _: (f64, Policy) = (optimum.value, optimum.policy);
}

fn policies(layout: &Layout) {
    let _: fn(&Layout, Vec<f64>) -> Result<Policy> = Policy::new;
    let _: fn(&Layout) -> Policy = Policy::uniform;
    let _: Result<Policy> = Policy::deterministic(layout, |_: State| Action::new(0));
    let _: fn(&Policy) -> &Layout = Policy::layout;
    let _: fn(&Policy) -> &[f64] = Policy::probabilities;
    let _: fn(&Policy, State) -> &[f64] = Policy::at;
    let _: fn(&mut Policy, State, &[f64]) -> Result<()> = Policy::set;
    let _: fn(&Policy, State, &mut Random) -> Choice = Policy::choose;
    let _: fn(&Policy, State) -> Action = Policy::likeliest;

    let _: fn(&Layout) -> HistoryPolicy = HistoryPolicy::uniform;
    let _: fn(&HistoryPolicy) -> &Layout = HistoryPolicy::layout;
    let _: fn(&HistoryPolicy) -> usize = HistoryPolicy::stored;
    let _: fn(&HistoryPolicy, &[(State, Action)], State) -> Result<Vec<f64>> = HistoryPolicy::at;
    let _: fn(&mut HistoryPolicy, &[(State, Action)], State, &[f64]) -> Result<()> =
        HistoryPolicy::set;

    let _: fn(&Mdp) -> Result<Detours> = Detours::new;
    let _: fn(&Detours) -> &[Detour] = Detours::as_slice;
    let _: fn(&Detour) -> State = Detour::target;
    let _: fn(&Detour) -> f64 = Detour::reach;
    let _: fn(&Detour, State) -> Option<Action> = Detour::action;
}

fn tables(builder: &mut TableBuilder) {
    let _: fn() -> TableBuilder = TableBuilder::new;
    let _: Result<&mut TableBuilder> =
        builder.at_line(1_u64).add("state", "action", Some("next"), 1.0, 0.0);
    let _: fn(TableBuilder) -> Result<Table> = TableBuilder::build;
    let _: [fn(&Table) -> &[String]; 2] = [Table::states, Table::endings];
    let _: fn(&Table) -> &str = Table::first_state;
    let _: fn(&Table) -> (f64, f64) = Table::loss_bounds;
    let _: fn(&[Table], &[(&str, f64)], usize) -> Result<Unrolled> = Unrolled::new;
    let _: fn(&Unrolled) -> &Layout = Unrolled::layout;
    let _: fn(&Unrolled) -> &[Mdp] = Unrolled::mdps;
    let _: fn(&Unrolled) -> &[Vec<f64>] = Unrolled::losses;
    let _: fn(&Unrolled) -> Result<Vec<World>> = Unrolled::worlds;
}

fn worlds(draw: Draw) {
    let _: fn(f64, f64, State) -> Draw = Draw::new;
    let _: (f64, f64, State) = (draw.outcome, draw.loss, draw.next);
    let _: [fn(&Mdp, Vec<f64>) -> Result<World>; 2] = [World::new, World::bernoulli];
    let _: fn(&World) -> &Mdp = World::mdp;
    let _: fn(&World) -> &[f64] = World::losses;
    let _: fn(&World, State, Action) -> f64 = World::loss;
    let _: fn(&World) -> Feedback = World::feedback;
    let _ = [Schedule::Phases { episodes: 1_u64 }, Schedule::Cycle, Schedule::Random];
    let _: fn(Vec<(f64, World)>, Schedule) -> Result<Worlds> = Worlds::new;
    let _: fn(World) -> Result<Worlds> = Worlds::fixed;
    let _: fn(&Worlds) -> &[World] = Worlds::worlds;
    let _: fn(&Worlds) -> bool = Worlds::has_fixed_transitions;
    let _: fn(&Worlds, u64) -> Vec<f64> = Worlds::counts;
}

fn random_numbers() {
    let _ = [Stream::Instance, Stream::Environment, Stream::Learner];
    let _: fn(u64, Stream) -> Random = Random::new;
    let _: fn(&mut Random) -> u64 = Random::bits;
    let _: fn(&mut Random) -> f64 = Random::uniform;
    let _: fn(&mut Random, usize) -> usize = Random::below;
    let _: fn(&mut Random, f64) -> bool = Random::chance;
    let _: fn(&mut Random, &[f64]) -> usize = Random::pick;
}

fn options() {
    let options = Options::new().with("batch", 1).with("floor", 0.5).with("tuning", "theory");
    let _ = [Value::Number(0.5), Value::Text(String::new())];
    let _: (Option<f64>, Option<&str>) = (options.number("floor"), options.text("tuning"));
    let _: Vec<(&str, &Value)> = options.iter().collect();
    let _: fn(&str, f64, &str) -> Key = Key::positive;
    let _: fn(&str, RangeInclusive<f64>, &str) -> Key = Key::number;
    let _: fn(&str, RangeInclusive<u64>, &str) -> Key = Key::whole;
    let _: fn(&str, &[&str], &str) -> Key = Key::choice;
    let _: fn(&str, &str) -> Key = Key::text;
    let _: [fn(&Key) -> &str; 2] = [Key::name, Key::summary];
    let _: fn(&Key) -> String = Key::allowed;
}

fn errors() {
    use ErrorKind::*;
    let _ = [
        Invalid,
        UnknownName,
        Limit,
        Protocol,
        Checkpoint,
        Numerical,
        Infeasible,
        Unbounded,
        Io,
        Interrupted,
    ];
    let _: [Error; 2] = [Error::new(Limit, "message"), Error::invalid(String::new()).at("place")];
    let _: fn(&Error) -> ErrorKind = Error::kind;
}

fn checkpoints() -> Result<()> {
    let bytes: Vec<u8> = checkpoint::encode(&[0.5][..])?;
    let _: Vec<f64> = checkpoint::decode(&bytes)?;
    let _: Vec<u8> = checkpoint::read("path")?;
    checkpoint::write(std::path::Path::new("path"), &bytes)
}

fn sizes() {
    use limits::*;
    let _: [usize; 9] = [
        HORIZON,
        STATES,
        PAIRS,
        TRANSITIONS,
        ARMS,
        OPEN_EPISODES,
        DETOUR_STATES,
        HISTORY_ACTIONS,
        CHECKPOINT_BYTES,
    ];
    let _: u64 = EPISODES;
}
