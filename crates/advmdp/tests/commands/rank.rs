//! `advmdp rank`, as a user runs it.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn rank(file: &str, arguments: &str) -> (i32, String, String) {
    Sandbox::with_file("votes", file).run(&format!("rank votes {arguments}"))
}

fn answer(file: &str, arguments: &str) -> Value {
    Sandbox::with_file("votes", file).answer(&format!("rank votes {arguments}"))
}

#[test]
fn json_gives_the_best_first_with_the_duels_behind_each() {
    let expected = json!({
        "arms": [
            {"name": "tea", "borda": 0.6875, "duels": 4.0, "opponents": 1},
            {"name": "coffee", "borda": 0.3125, "duels": 4.0, "opponents": 1},
        ],
        "unseen_pairs": 0,
        "borda_winner": "tea",
        "condorcet_winner": "tea",
    });
    let mut found = answer("left,right,winner,count\ncoffee,tea,tea,3\ntea,coffee,tie,1", "");
    assert!((found["arms"][0]["rating"].as_f64().unwrap() - 0.972_955_074_5).abs() < 1e-9);
    for arm in found["arms"].as_array_mut().unwrap() {
        for key in ["rating", "rating_low", "rating_high", "chance_best"] {
            assert!(arm.as_object_mut().unwrap().remove(key).unwrap().is_f64());
        }
        for (key, value) in [("rank_low", 1), ("rank_high", 2), ("tier", 1)] {
            assert_eq!(arm.as_object_mut().unwrap().remove(key).unwrap(), value);
        }
    }
    found.as_object_mut().unwrap().retain(|key, _| expected.get(key).is_some());
    assert_eq!(found, expected);
}

#[test]
fn json_lists_every_borda_winner() {
    assert_eq!(answer("left,right,winner\nx,y,tie", "")["borda_winners"], json!(["x", "y"]));
}

#[test]
fn a_log_leads_with_its_ratings_on_either_scale() {
    let first = |arguments| {
        let out = rank(
            "p,q,a,b,topic\nx,y,100,10,art",
            &format!("--left p --right q --wins a,b {arguments}"),
        )
        .1;
        out.lines().nth(1).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(first(""), "1 x 1.15 0.83 1.48 1.00 1 1 0.7045 1 110");
    assert!(first("--anchor y --cluster none --sides ignore").starts_with("1 x 2.30 1.65 2.95"));
    assert!(first("--elo --by topic --out page.html").starts_with("1 x 1200 1144 1256"));
}

#[test]
fn the_winners_may_differ() {
    // `p` beats both narrowly, and `q` routs `r`.
    let (_, out, err) = rank("p,q,r\n0.5,0.55,0.55\n0.45,0.5,1\n0.45,0,0.5", "");
    let lines: Vec<_> =
        out.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(lines[..2], ["rank arm Borda opponents", "1 q 0.6500 2"]);
    assert_eq!(
        lines[5..],
        ["Borda winner: q", "Condorcet winner: p", "Copeland winner: p", "von Neumann winner: p"]
    );
    assert_eq!(err, "");
}

#[test]
fn a_matrix_has_ratings_on_the_elo_scale() {
    let (_, out, _) = rank("p,q\n0.5,10/11\n1/11,0.5", "--elo");
    let words: Vec<_> = out.split_whitespace().take(8).collect();
    assert_eq!(words, ["rank", "arm", "Elo", "Borda", "opponents", "1", "p", "1200"]);
}

#[test]
fn a_cycle_has_no_condorcet_winner() {
    let cycle = "winner,loser\nrock,scissors\nscissors,paper\npaper,rock";
    assert_eq!(answer(cycle, "")["condorcet_winner"], Value::Null);
    assert!(rank(cycle, "").1.contains("paper (0.333), rock (0.333), scissors (0.333)"));
}

#[test]
fn unseen_pairs_are_filled_in_or_bring_a_warning_if_they_could_change_the_winner() {
    let (_, _, filled) = rank("winner,loser\np,q\nr,s", "");
    assert!(filled.contains("filled in from the ratings") && !filled.contains("warning"));
    let (_, _, sparse) = rank("winner,loser\np,q\nr,s", "--unseen even");
    assert!(
        sparse.contains("warning: the Borda scores are unreliable") && sparse.contains("4 of 6")
    );
    let (_, _, settled) = rank("winner,loser\np,q\np,r", "--unseen even");
    assert!(
        settled.contains("1 of 3 pairs never met") && !settled.contains("warning"),
        "{settled}"
    );
}

#[test]
fn each_option_reaches_the_reader() {
    let games = "home,away,h,a,won,state\n0,1,3,1,1,\n0,1,2,1,1,\n0,1,0,1,0,wet\n";
    for (arguments, winner) in [
        ("--scores h,a", "0"),
        ("--scores a,h", "1"),
        ("--scores h,a --state wet", "1"),
        ("--winner won --outcomes 1,0", "0"),
        ("--winner won --outcomes 1,0 --skip 1", "1"),
        ("--winner won --winner-is name", "1"),
        ("--winner won --outcomes 0,1", "1"),
        ("--wins a,h --repeat none", "1"),
    ] {
        let found = answer(games, &format!("--left home --right away {arguments}"));
        assert_eq!(found["borda_winner"], winner, "{arguments}");
    }
    assert_eq!(
        answer("winner,loser\np,q\nq,p\np,r", "--top 2")["arms"].as_array().unwrap().len(),
        2
    );
    let ballots = "# NUMBER ALTERNATIVES: 2\n1: 1,2\n2: 2";
    assert_eq!(answer(ballots, "--unranked skip")["borda_winner"], "1");
    assert_eq!(answer(ballots, "--unranked last")["borda_winner"], "2");
}

#[test]
fn a_thousand_arms_are_ranked_without_the_linear_program() {
    let ring: String = (0..1000).map(|arm| format!("{arm},{}\n", (arm + 1) % 1000)).collect();
    let (code, out, _) = rank(&format!("winner,loser\n{ring}"), "");
    assert!(code == 0 && out.contains("and 990 more") && out.contains("not found (too many arms"));
}

#[test]
fn bad_input_exits_with_2_and_names_the_cause() {
    for (file, arguments, words) in [
        ("left,right,winner\nx,y,lefft", "", "votes: line 2, column `winner`: `lefft`"),
        ("left,right,probability\nx,y,1.7", "", "votes: line 2, column `probability`: `1.7`"),
        ("left,right,winner\nx,x,tie", "", "votes: line 2: `x` is the only arm"),
        ("winner,loser\n\u{1b}[31mx,y", "", "`\\u{1b}[31mx`"),
        ("0.5 1\n0 0.5", "--top 2", "`top` doesn't apply"),
        ("winner,loser\nx,y", "--scores h", "`scores` is \"h\", but must be two different columns"),
        ("winner,loser\nx,y", "--winner-is nam", "must be `name` or `side`"),
        ("winner,loser\nx,y", "--top many", "`top` is \"many\", but must be a whole number"),
        ("winner,loser,state\nx,y,\nx,y,wet", "--state wett", "did you mean `wet`"),
    ] {
        let (code, out, err) = rank(file, arguments);
        assert!(code == 2 && out.is_empty() && err.contains(words), "{code}: {err}");
    }
}

#[test]
fn an_error_names_the_real_header_and_the_option_that_is_missing() {
    let unknown = "My votes\nVoter;Answer A;Answer B;Preferred\nu1;x;y;B\nu2;x;y;tie\n";
    let (_, _, error) = rank(unknown, "");
    assert!(error.contains("line 2") && error.contains("`Preferred`"), "{error}");
    let log = "Date,Language,winner,loser\n2024-01-01,de,x,y\n2024-01-02,de,y,x\n";
    assert!(rank(log, "--state de").2.contains("give --by the column"));
    assert_eq!(answer(log, "--by Language --time Date")["windows"][1]["from"], "2024-01-02");
}
