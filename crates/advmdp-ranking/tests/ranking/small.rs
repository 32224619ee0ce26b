//! Rankings of small logs.

use advmdp_ranking::Scale;
use approx::assert_abs_diff_eq;

use crate::{options, rank};

#[test]
fn awkward_logs_give_finite_numbers_and_say_what_is_wrong() {
    for (rows, words) in [
        ("x,y,left,500\ny,z,left,30\ny,z,right,30", "never lost"),
        ("p,q,left,30\nq,p,left,30\nr,s,left,30\ns,r,left,30", "2 groups that never meet"),
        ("x,y,tie,500\ny,z,tie,500", "3 of the 3 arms have too few"),
        ("x,y,left,1\nx,z,left,1\ny,z,left,1", "too few"),
        (
            "x,y,left,90\ny,z,left,90\nz,x,left,90\ny,x,right,90\nz,y,right,90\nx,z,right,90",
            "don't fit one scale",
        ),
        (
            "x,y,left,70\nx,y,right,30\ny,x,left,70\ny,x,right,30",
            "Being on the left is an advantage",
        ),
    ] {
        let ranking = rank(&format!("left,right,winner,count\n{rows}"), options());
        let findings = ranking.overall().findings();
        assert!(findings.iter().any(|finding| finding.contains(words)), "{findings:?}");
        for arm in ranking.overall().arms() {
            let width = arm.rating_high.unwrap() - arm.rating_low.unwrap();
            assert!(width > 0.1 && width < 10.0, "{rows}: {arm:?}");
        }
    }
    let fair = "left,right,winner,count\nx,y,left,70\nx,y,right,30\ny,x,left,30\ny,x,right,70";
    assert!(rank(fair, options()).overall().findings().is_empty());
}

#[test]
fn three_votes_crown_nobody_and_three_hundred_do() {
    let winners = |count| {
        rank(&format!("winner,loser,count\nx,y,{count}\nx,z,{count}\ny,z,{count}"), options())
            .overall()
            .winners()
            .unwrap()
    };
    assert!(winners(1)[2].1.starts_with("too early to say (x leads"), "{:?}", winners(1));
    assert_eq!(winners(100)[2].1, "x (over 99% likely to beat every other)");
    // Beta(7, 5) has a mean 0.61 standard deviations above ½.
    let close = rank("winner,loser,count\nx,y,6\ny,x,4", options()).overall().winners().unwrap();
    assert!(close[1].1 == "x (on the votes so far)" && close[2].1.contains("73%"), "{close:?}");
}

#[test]
fn ballots_and_probabilities_have_ratings_but_no_intervals() {
    for file in ["# NUMBER ALTERNATIVES: 2\n3: 1,2\n1: 2,1", "0.5 0.75\n0.25 0.5"] {
        let ranking = rank(file, options());
        let first = ranking.overall().arms()[0];
        assert_abs_diff_eq!(first.rating.unwrap(), libm::log(3.0) / 2.0, epsilon = 1e-9);
        assert_eq!((first.rating_low, first.chance_best), (None, None));
    }
}

#[test]
fn segments_and_windows_are_each_ranked_on_their_own_rows() {
    let log = "winner,loser,day,topic\nx,y,1,<b>\nx,y,2,<b>\nz,x,3,maths\ny,x,4,maths\nz,y,5,maths\nz,x,6,";
    let ranking = rank(log, options().by("topic".into()).time("day".into()).windows(3));
    let leaders = ranking
        .segments()
        .iter()
        .map(|segment| (&segment.name[..], &segment.board.arms()[0].name[..]));
    assert_eq!(Vec::from_iter(leaders), [("<b>", "x"), ("maths", "z")]);
    assert_eq!(ranking.segments()[0].board.arms()[2].rating, None);
    assert_eq!(
        Vec::from_iter(
            ranking.windows().iter().map(|window| format!("{}-{}", window.from, window.to))
        ),
        ["1-2", "3-4", "5-6"]
    );
    assert_eq!(ranking.windows()[1].board.arms()[2].name, "x");

    let folder = tempfile::tempdir().unwrap();
    ranking.write_page(folder.path().join("page.html"), "<b>", Scale::Elo).unwrap();
    let page = std::fs::read_to_string(folder.path().join("page.html")).unwrap();
    assert!(page.contains("&lt;b&gt;: x leads") && !page.contains("<b>") && !page.contains("NaN"));
    let refusal = ranking.write_page(folder.path().join("votes.csv"), "", Scale::Elo).unwrap_err();
    assert!(refusal.to_string().contains("must end in .html"));
}

#[test]
fn leaders_that_never_met_leave_the_condorcet_winner_open() {
    let condorcet = |rows| {
        let ranking = rank(&format!("winner,loser\n{rows}"), options());
        ranking.overall().winners().unwrap().remove(2).1
    };
    assert!(condorcet("x,z\ny,z").ends_with("yet to meet it: x, y)"));
    assert_eq!(condorcet("x,y\ny,z\nz,x"), "none (no arm beats every other)");
}

#[test]
fn a_borda_score_that_rests_on_a_few_duels_is_pointed_out() {
    let findings = |wins: u32| {
        let even = ["a", "c", "d"].map(|arm| format!("b,{arm},5000\n{arm},b,5000\n")).concat();
        let log = format!("winner,loser,count\n{even}c,a,{wins}\nc,d,{wins}");
        crate::rank(&log, crate::options()).overall().findings().concat()
    };
    assert!(findings(3).contains("`c` would score 0.50 and not 0.75"), "{}", findings(3));
    assert!(!findings(30).contains("would score"));
}
