//! Bad input names its file, line and value, exits with 2, and writes nothing.

use crate::sandbox::{SMALL, Sandbox};

const FILES: &str = "episodes = 100
[environment]
kind = 'files'
horizon = 2
[[environment.world]]
mdp = 'mdp.csv'
preferences = 'likes.csv'
[[learner]]
kind = 'soft-backup'
";
const MDP: &str = "state,left,right,next_state,probability\na,*,*,a,0.5\na,*,*,b,0.5\nb,*,*,b,1\n";
const LIKES: &str = "state,left,right,probability\na,x,y,0.7\nb,x,y,0.1\n";

#[track_caller]
fn refused(sandbox: &Sandbox, words: &[&str]) {
    sandbox.fails("run e.toml --out out", 2, words);
    assert!(!sandbox.path("out").exists());
}

#[test]
fn mistakes_in_the_experiment() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("episodes = 2000", "episodes = 0", &["e.toml", "line 1", "`episodes` is 0"]),
        ("episodes = 2000", "episodes = 2.5", &["line 1", "2.5", "whole number"]),
        ("episodes = 2000", "episodes = '2000'", &["line 1", "\"2000\"", "whole number"]),
        ("episodes = 2000", "", &["no `episodes`"]),
        ("seeds = 3", "seeds = [1, 1]", &["line 2", "lists 1 twice"]),
        ("seeds = 3", "seeds = 1e9", &["line 2", "1000000"]),
        ("arms = 3", "arms = 1", &["e.toml", "line 8", "`arms` is 1"]),
        ("arms = 3", "arms = 100000", &["line 8", "100000", "4096"]),
        ("arms = 3", "arms = nan", &["line 8", "NaN"]),
        ("arms = 3", "arms = []", &["line 8", "empty list"]),
        ("arms = 3", "", &["needs `arms`"]),
        ("arms = 3", "arms = 3\nseeds = 2", &["line 9", "at the top"]),
        ("width = 2", "widht = 2", &["line 7", "did you mean `width`?"]),
        ("width = 2", "width = 8000000", &["too many state-action pairs"]),
        ("width = 2", "width = ", &["line 7"]),
        ("'soft-backup'", "'soft_backup'", &["line 14", "did you mean `soft-backup`?"]),
        ("'soft-backup'", "'uniform'", &["line 13", "two learners are called `uniform`"]),
        (
            "'soft-backup'",
            "'soft-backup'\ntuning = 'fast'",
            &["line 15", "`practical` or `theory`"],
        ),
        ("'soft-backup'", "'soft-backup'\nexploration_rate = [0.1, 1.7]", &["line 15", "1.7"]),
        ("'soft-backup'", "'ad-md'", &["`ad-md`", "numeric losses", "`soft-backup`", "`global`"]),
    ];
    for (old, new, words) in cases {
        refused(&Sandbox::new(&SMALL.replace(old, new)), words);
    }
    Sandbox::new(SMALL).fails("run e.toml --episodes 0", 2, &["--episodes", "is 0"]);
    Sandbox::new(SMALL).fails("run e.toml --shard 4/4", 2, &["count from 0"]);
    Sandbox::new(SMALL).fails("run missing.toml", 2, &["missing.toml"]);
    Sandbox::new(SMALL).fails("example histroy", 2, &["did you mean `history`?"]);
}

#[test]
fn mistakes_in_the_files() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("a,x,y,0.7", "a,x,y,1.7", &["likes.csv", "line 2", "1.7"]),
        ("b,x,y,0.1", "b,x,y,NaN", &["likes.csv", "line 3", "NaN"]),
        ("b,*,*,b,1", "b,*,*,b,0.5", &["mdp.csv", "line 4", "0.5"]),
        ("b,*,*,b,1", "b,*,*,b,1\nb,z,*,b,1", &["mdp.csv", "line 5", "`z`"]),
        ("b,x,y,0.1", "", &["likes.csv", "`b`"]),
        ("b,x,y,0.1", "b,x,y,0.1\nbb,x,y,0.3", &["likes.csv", "`bb`"]),
        ("a,*,*,b,0.5", "a,*,*,gone,0.5", &["`ended_loss` is required"]),
        ("horizon = 2", "horizon = 2\nstart = 'c'", &["start state `c`"]),
        ("horizon = 2", "", &["needs `horizon`"]),
        ("'likes.csv'", "'lost.csv'", &["lost.csv"]),
    ];
    let sandbox = |edit: &dyn Fn(&str) -> String| {
        let sandbox = Sandbox::new(&edit(FILES));
        sandbox.write("mdp.csv", &edit(MDP));
        sandbox.write("likes.csv", &edit(LIKES));
        sandbox
    };
    sandbox(&str::to_owned).ok("run e.toml");
    for (old, new, words) in cases {
        refused(&sandbox(&|text| text.replace(old, new)), words);
    }
}

#[test]
fn a_suggestion_is_near_or_is_the_key_for_a_symbol() {
    for (key, hint) in [
        ("eta", "did you mean `learning_rate`?"),
        ("beta", "expected one of"),
        ("rest", "`restart`?"),
    ] {
        let sandbox = Sandbox::new(&format!("{SMALL}[[learner]]\nkind = 'global'\n{key} = 0.1"));
        sandbox.fails("run e.toml", 2, &[hint]);
    }
}
