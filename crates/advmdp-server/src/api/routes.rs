//! The table of routes. It decides what is served, to whom, and what the API's description says.

use advmdp_arena::{Arena, Batch};
use hyper::Method;
use mdp_core::Result;
use serde_json::Value;

use super::verbs;
use crate::http::gate::Role;
use crate::http::input::{Input, Key, Kind};

/// How a route's work is done.
#[derive(Clone, Copy)]
pub(super) enum Action {
    Ask(fn(&mut Batch, &Input) -> Result<Value>),
    Vote(fn(&mut Batch, &Input) -> Result<Value>),
    Call(fn(&Arena, &Input) -> Result<Value>),
    /// A call whose body may be large.
    Upload(fn(&Arena, &Input) -> Result<Value>),
    Export,
    Backup,
    Page,
    Health,
    Metrics,
    Description,
}

/// What an answer holds.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    Plain(Kind),
    Object(&'static [(&'static str, Shape)]),
    List(&'static Shape),
    OrNull(&'static Shape),
    /// A whole body of this media type.
    Media(&'static str),
}

pub(super) struct Route {
    pub(super) method: Method,
    pub(super) path: &'static str,
    pub(super) role: Role,
    pub(super) summary: &'static str,
    pub(super) keys: &'static [Key],
    pub(super) answer: Shape,
    pub(super) action: Action,
}

pub(super) const HTML: &str = "text/html; charset=utf-8";
pub(super) const CSV: &str = "text/csv; charset=utf-8";
pub(super) const SQLITE: &str = "application/vnd.sqlite3";

const STATE: Key = Key::optional("state", Kind::Name, "The segment, or the state of a flow.");
const ARM: Key = Key::required("arm", Kind::Name, "The arm's name.");
const WINNER: Key = Key::optional("winner", Kind::Name, "The name of the arm that won.");
const TIE: Key = Key::optional("tie", Kind::Flag, "True in place of a winner.");
const VOTER: Key = Key::optional("voter", Kind::Name, "Who voted, such as a user's id.");
const SELECTION: &[Key] = &[
    VOTER,
    Key::optional("since", Kind::Time, "The votes that came in at this time or later."),
    Key::optional("until", Kind::Time, "The votes that came in before this time."),
];

const LOG: &[Key] = &[
    Key::required("log", Kind::Text, "The log's text, such as CSV."),
    Key::optional("state", Kind::Name, "The segment of the rows that name none."),
    Key::optional("by", Kind::Name, "The column of segments."),
    Key::optional("time", Kind::Name, "The column of dates."),
    Key::optional("windows", Kind::Count, "The number of periods to replay the log in."),
    Key::optional("cluster", Kind::Names, "The column of voters, in a list."),
    Key::optional("left", Kind::Name, "The column of the left arm."),
    Key::optional("right", Kind::Name, "The column of the right arm."),
    Key::optional("winner", Kind::Name, "The column that says who won."),
    Key::optional("loser", Kind::Name, "The column of the losing arm."),
    Key::optional("scores", Kind::Names, "The columns of the two arms' scores."),
    Key::optional("wins", Kind::Names, "The columns of the two arms' numbers of wins."),
    Key::optional("counts", Kind::Flag, "Whether a square holds numbers of wins."),
    Key::optional("outcomes", Kind::Names, "The words for a left win, a right win and a tie."),
    Key::optional("skip", Kind::Names, "The results that are no votes."),
    Key::optional("tie", Kind::Name, "The column that says whether a duel was a tie."),
    Key::optional("winner_is", Kind::Name, "Whether a winner is a `name` or a `side`."),
    Key::optional("repeat", Kind::Name, "The column that multiplies each row."),
    Key::optional("top", Kind::Count, "How many of the most compared arms to keep."),
    Key::optional(
        "unranked",
        Kind::Name,
        "Whether to `skip` what a ballot omits, or rank it `last`.",
    ),
];

const TEXT: Shape = Shape::Plain(Kind::Text);
const NUMBER: Shape = Shape::Plain(Kind::Number);
const COUNT: Shape = Shape::Plain(Kind::Count);
const FLAG: Shape = Shape::Plain(Kind::Flag);
const TEXTS: Shape = Shape::List(&TEXT);
const NOTHING: Shape = Shape::Object(&[]);
const ARMS: Shape = Shape::Object(&[("arms", TEXTS), ("retired", TEXTS)]);
const STATES: Shape = Shape::Object(&[("states", TEXTS)]);
const STANDING: Shape = Shape::Object(&[
    ("name", TEXT),
    ("borda", NUMBER),
    ("low", NUMBER),
    ("high", NUMBER),
    ("chance_best", NUMBER),
    ("votes", NUMBER),
]);
const CHANGE: Shape = Shape::Object(&[
    ("time", Shape::Plain(Kind::Time)),
    ("state", TEXT),
    ("is_common", FLAG),
    ("arm", TEXT),
    ("other", Shape::OrNull(&TEXT)),
    ("before", NUMBER),
    ("after", NUMBER),
    ("votes", COUNT),
]);
const SHARE: Shape = Shape::Object(&[("arm", TEXT), ("least", NUMBER), ("most", NUMBER)]);
const SHARES: Shape = Shape::Object(&[("shares", Shape::List(&SHARE))]);
const VOTES: Shape = Shape::Object(&[("votes", COUNT)]);

pub(super) static ROUTES: &[Route] = &[
    Route {
        method: Method::POST,
        path: "/ask",
        role: Role::Client,
        summary: "Chooses two arms to show, and gives the ticket for their vote.",
        keys: &[
            STATE,
            Key::optional("available", Kind::Names, "The arms that can be shown just now."),
            Key::optional("step", Kind::Count, "The step of a flow, from 0."),
        ],
        answer: Shape::Object(&[
            ("ticket", TEXT),
            ("left", TEXT),
            ("right", TEXT),
            ("probability", NUMBER),
        ]),
        action: Action::Ask(verbs::ask),
    },
    Route {
        method: Method::POST,
        path: "/vote",
        role: Role::Client,
        summary: "Counts the vote for an ask. The same vote again counts once, and is `repeated`.",
        keys: &[Key::required("ticket", Kind::Name, "The ask's ticket."), WINNER, TIE, VOTER],
        answer: Shape::Object(&[("repeated", FLAG)]),
        action: Action::Vote(verbs::vote),
    },
    Route {
        method: Method::GET,
        path: "/ranking",
        role: Role::Client,
        summary: "Gives the arms, best first, and what choosing the leader is expected to lose.",
        keys: &[STATE],
        answer: Shape::Object(&[("arms", Shape::List(&STANDING)), ("expected_loss", NUMBER)]),
        action: Action::Call(verbs::ranking),
    },
    Route {
        method: Method::GET,
        path: "/expected_loss",
        role: Role::Client,
        summary: "Says what choosing the leader now is expected to lose.",
        keys: &[STATE],
        answer: Shape::Object(&[("expected_loss", NUMBER)]),
        action: Action::Call(verbs::expected_loss),
    },
    Route {
        method: Method::GET,
        path: "/compare",
        role: Role::Client,
        summary: "Gives the chance that one arm beats another, with its interval.",
        keys: &[ARM, Key::required("other", Kind::Name, "The arm to compare it with."), STATE],
        answer: Shape::Object(&[
            ("probability", NUMBER),
            ("low", NUMBER),
            ("high", NUMBER),
            ("chance_better", NUMBER),
        ]),
        action: Action::Call(verbs::compare),
    },
    Route {
        method: Method::GET,
        path: "/changes",
        role: Role::Client,
        summary: "Lists the changes of preference that were noticed, oldest first.",
        keys: &[],
        answer: Shape::Object(&[("changes", Shape::List(&CHANGE))]),
        action: Action::Call(verbs::changes),
    },
    Route {
        method: Method::GET,
        path: "/arms",
        role: Role::Client,
        summary: "Lists the arms in play, and the retired ones.",
        keys: &[],
        answer: ARMS,
        action: Action::Call(verbs::arms),
    },
    Route {
        method: Method::GET,
        path: "/states",
        role: Role::Client,
        summary: "Lists the states.",
        keys: &[],
        answer: STATES,
        action: Action::Call(verbs::states),
    },
    Route {
        method: Method::GET,
        path: "/shares",
        role: Role::Client,
        summary: "Lists the bounds on the arms' shares of the asks.",
        keys: &[],
        answer: SHARES,
        action: Action::Call(verbs::shares),
    },
    Route {
        method: Method::POST,
        path: "/observe",
        role: Role::Admin,
        summary: "Counts a vote that wasn't asked for. It has no ticket, so a retry counts again.",
        keys: &[
            Key::required("left", Kind::Name, "The arm that was on the left."),
            Key::required("right", Kind::Name, "The arm that was on the right."),
            WINNER,
            TIE,
            STATE,
            VOTER,
        ],
        answer: NOTHING,
        action: Action::Call(verbs::observe),
    },
    Route {
        method: Method::POST,
        path: "/observe_log",
        role: Role::Admin,
        summary: "Counts a whole log, once. Its new arms join as retired ones.",
        keys: LOG,
        answer: Shape::Object(&[("repeated", FLAG), ("new_arms", TEXTS), ("notes", TEXTS)]),
        action: Action::Upload(verbs::observe_log),
    },
    Route {
        method: Method::POST,
        path: "/add",
        role: Role::Admin,
        summary: "Adds an arm, or brings back a retired one.",
        keys: &[ARM],
        answer: ARMS,
        action: Action::Call(verbs::add),
    },
    Route {
        method: Method::POST,
        path: "/retire",
        role: Role::Admin,
        summary: "Takes an arm out of the asks and the ranking.",
        keys: &[ARM],
        answer: ARMS,
        action: Action::Call(verbs::retire),
    },
    Route {
        method: Method::POST,
        path: "/add_state",
        role: Role::Admin,
        summary: "Adds a segment.",
        keys: &[Key::required("state", Kind::Name, "The segment's name.")],
        answer: STATES,
        action: Action::Call(verbs::add_state),
    },
    Route {
        method: Method::POST,
        path: "/set_share",
        role: Role::Admin,
        summary: "Bounds the share of asks that show an arm, in place of its earlier bounds.",
        keys: &[
            ARM,
            Key::optional("least", Kind::Number, "The least share; 0 by default."),
            Key::optional("most", Kind::Number, "The greatest share; 1 by default."),
        ],
        answer: SHARES,
        action: Action::Call(verbs::set_share),
    },
    Route {
        method: Method::POST,
        path: "/retract",
        role: Role::Admin,
        summary: "Takes back the votes that meet all the conditions, and says how many.",
        keys: SELECTION,
        answer: VOTES,
        action: Action::Call(verbs::retract),
    },
    Route {
        method: Method::POST,
        path: "/reinstate",
        role: Role::Admin,
        summary: "Lets the retracted votes that meet all the conditions count again.",
        keys: SELECTION,
        answer: VOTES,
        action: Action::Call(verbs::reinstate),
    },
    Route {
        method: Method::GET,
        path: "/export",
        role: Role::Admin,
        summary: "Gives every ask and vote, with the tickets, as CSV.",
        keys: &[],
        answer: Shape::Media(CSV),
        action: Action::Export,
    },
    Route {
        method: Method::GET,
        path: "/backup",
        role: Role::Admin,
        summary: "Gives a copy of the arena's file.",
        keys: &[],
        answer: Shape::Media(SQLITE),
        action: Action::Backup,
    },
    Route {
        method: Method::GET,
        path: "/",
        role: Role::Client,
        summary: "Shows the status page.",
        keys: &[STATE],
        answer: Shape::Media(HTML),
        action: Action::Page,
    },
    Route {
        method: Method::GET,
        path: "/metrics",
        role: Role::Client,
        summary: "Gives the metrics, for Prometheus.",
        keys: &[],
        answer: Shape::Media("text/plain"),
        action: Action::Metrics,
    },
    Route {
        method: Method::GET,
        path: "/health",
        role: Role::Anyone,
        summary: "Says that the server is alive, however busy the arena is.",
        keys: &[],
        answer: Shape::Object(&[("status", TEXT)]),
        action: Action::Health,
    },
    Route {
        method: Method::GET,
        path: "/openapi.json",
        role: Role::Anyone,
        summary: "Describes this API.",
        keys: &[],
        answer: Shape::Object(&[("openapi", TEXT)]),
        action: Action::Description,
    },
];
