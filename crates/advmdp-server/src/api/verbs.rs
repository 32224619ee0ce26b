//! The arena's verbs, from a request's values to JSON.

use advmdp_arena::{Arena, Batch, Context, Counted, Share, Vote, Votes};
use advmdp_formats::{PreferenceOptions, Rereader, read_preferences};
use mdp_core::{DeclaredOptions, Domain, Error, Options, Result};
use serde_json::{Value, json};

use crate::http::input::Input;

/// The vote that `winner` or `tie` gives. Neither is more likely a slip than a visitor who left.
fn outcome<'a>(winner: Option<&'a str>, input: &Input) -> Result<Vote<'a>> {
    match (winner, input.flag("tie")) {
        (Some(winner), false) => Ok(Vote::Winner(winner)),
        (None, true) => Ok(Vote::Tie),
        _ => Err(Error::invalid("a vote needs either a `winner` or `\"tie\": true`")),
    }
}

pub(super) fn ask(batch: &mut Batch, input: &Input) -> Result<Value> {
    let mut context = Context::new();
    if let Some(state) = input.name("state") {
        context = context.state(&state);
    }
    if let Some(arms) = input.names("available") {
        context = context.available(&arms);
    }
    if let Some(step) = input.count("step") {
        context = context.step(step);
    }
    let ask = batch.ask(&context)?;
    Ok(json!({
        "ticket": ask.ticket, "left": ask.left, "right": ask.right, "probability": ask.probability,
    }))
}

pub(super) fn vote(batch: &mut Batch, input: &Input) -> Result<Value> {
    let winner = input.name("winner");
    let vote = outcome(winner.as_deref(), input)?;
    let counted = batch.vote_by(input.name("voter").as_deref(), &input.required("ticket"), vote)?;
    Ok(json!({ "repeated": counted == Counted::Already }))
}

pub(super) fn observe(arena: &Arena, input: &Input) -> Result<Value> {
    let winner = input.name("winner");
    let vote = outcome(winner.as_deref(), input)?;
    let [voter, state] = ["voter", "state"].map(|key| input.name(key));
    let [left, right] = ["left", "right"].map(|key| input.required(key));
    arena.observe_by(voter.as_deref(), state.as_deref(), &left, &right, vote)?;
    Ok(json!({}))
}

/// The keys of `input` that say how to read a log.
fn reading_options(input: &Input) -> Result<PreferenceOptions> {
    let mut options = Options::new();
    for key in PreferenceOptions::keys() {
        let name = key.name();
        if let Some(count) = input.count(name).filter(|_| *key.domain() != Domain::Text) {
            options = options.with(name, count as f64);
        } else if let Some(text) = input.name(name).or(input.names(name).map(|it| it.join(","))) {
            options = options.with(name, text.as_str());
        } else if input.flag(name) {
            options = options.with(name, true);
        }
    }
    PreferenceOptions::from_options(&options)
}

pub(super) fn observe_log(arena: &Arena, input: &Input) -> Result<Value> {
    let text = input.required("log");
    let read = &mut |options: &PreferenceOptions| read_preferences(text.as_bytes(), options);
    let log = Rereader::new(read, false).for_warm_start(&reading_options(input)?)?;
    let state = input.name("state");
    let repeated = arena.has_counted(&log, state.as_deref())?;
    let new_arms = arena.observe_log(&log, state.as_deref())?;
    Ok(json!({ "repeated": repeated, "new_arms": new_arms, "notes": log.notes() }))
}

pub(super) fn add(arena: &Arena, input: &Input) -> Result<Value> {
    arena.add(&input.required("arm"))?;
    arms(arena, input)
}

pub(super) fn retire(arena: &Arena, input: &Input) -> Result<Value> {
    arena.retire(&input.required("arm"))?;
    arms(arena, input)
}

pub(super) fn arms(arena: &Arena, _: &Input) -> Result<Value> {
    Ok(json!({ "arms": arena.arms()?, "retired": arena.retired()? }))
}

pub(super) fn states(arena: &Arena, _: &Input) -> Result<Value> {
    Ok(json!({ "states": arena.states()? }))
}

pub(super) fn add_state(arena: &Arena, input: &Input) -> Result<Value> {
    arena.add_state(&input.required("state"))?;
    states(arena, input)
}

pub(super) fn set_share(arena: &Arena, input: &Input) -> Result<Value> {
    let share = Share::new();
    let share = input.number("least").map_or(share, |least| share.least(least));
    let share = input.number("most").map_or(share, |most| share.most(most));
    arena.set_share(&input.required("arm"), share)?;
    shares(arena, input)
}

pub(super) fn shares(arena: &Arena, _: &Input) -> Result<Value> {
    let bounds =
        |(arm, Share { least, most, .. })| json!({ "arm": arm, "least": least, "most": most });
    Ok(json!({ "shares": Value::from_iter(arena.shares()?.into_iter().map(bounds)) }))
}

fn selection(input: &Input) -> Votes {
    let mut votes = Votes::new();
    if let Some(voter) = input.name("voter") {
        votes = votes.voter(&voter);
    }
    if let Some(time) = input.time("since") {
        votes = votes.since(time);
    }
    if let Some(time) = input.time("until") {
        votes = votes.until(time);
    }
    votes
}

pub(super) fn retract(arena: &Arena, input: &Input) -> Result<Value> {
    Ok(json!({ "votes": arena.retract(&selection(input))? }))
}

pub(super) fn reinstate(arena: &Arena, input: &Input) -> Result<Value> {
    Ok(json!({ "votes": arena.reinstate(&selection(input))? }))
}

pub(super) fn compare(arena: &Arena, input: &Input) -> Result<Value> {
    let [arm, other] = ["arm", "other"].map(|key| input.required(key));
    let found = arena.compare(&arm, &other, input.name("state").as_deref())?;
    Ok(json!({
        "probability": found.probability, "low": found.low, "high": found.high,
        "chance_better": found.chance_better,
    }))
}

pub(super) fn expected_loss(arena: &Arena, input: &Input) -> Result<Value> {
    Ok(json!({ "expected_loss": arena.ranking(input.name("state").as_deref())?.expected_loss }))
}

pub(super) fn ranking(arena: &Arena, input: &Input) -> Result<Value> {
    let ranking = arena.ranking(input.name("state").as_deref())?;
    let arms = ranking.arms.iter().map(|arm| {
        json!({
            "name": arm.name, "borda": arm.borda, "low": arm.low, "high": arm.high,
            "chance_best": arm.chance_best, "votes": arm.votes,
        })
    });
    Ok(json!({ "arms": Value::from_iter(arms), "expected_loss": ranking.expected_loss }))
}

fn timestamp(time: std::time::SystemTime) -> String {
    jiff::Timestamp::try_from(time).unwrap_or_default().to_string()
}

pub(super) fn changes(arena: &Arena, _: &Input) -> Result<Value> {
    let changes = arena.changes()?.into_iter().map(|change| {
        json!({
            "time": timestamp(change.time), "state": change.state, "is_common": change.is_common,
            "arm": change.arm, "other": change.other,
            "before": change.before, "after": change.after, "votes": change.votes,
        })
    });
    Ok(json!({ "changes": Value::from_iter(changes) }))
}
