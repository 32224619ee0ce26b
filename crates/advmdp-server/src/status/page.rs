//! The status page.

use std::ops::Range;

use advmdp_arena::{Change, Share};
use advmdp_report::{Column, Page, Panel, figure};

use super::plots::{MOST_LINES, Plots, at_millisecond, when};
use super::watch::{Segment, Status};

/// The seconds between refreshes, as a header has them.
pub(crate) const REFRESH: &str = "5";
/// How many of the latest periods count as lately.
const LATELY: usize = 6;
/// How many changes are shown without unfolding the rest.
const LATEST_CHANGES: usize = 10;
/// How many other segments have their links at the top. The rest have theirs under the table of segments.
const LINKS_AT_TOP: usize = 4;

/// What one page shows.
pub(crate) struct View<'a> {
    pub(crate) title: &'a str,
    pub(crate) status: &'a Status,
    /// The segment whose ranking is shown.
    pub(crate) segment: &'a Segment,
    pub(crate) stop_below: f64,
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn share(part: u64, whole: u64) -> String {
    if whole == 0 { "–".to_owned() } else { percent(part as f64 / whole as f64) }
}

fn count(value: f64) -> String {
    if value < 100.0 { format!("{value:.0}") } else { figure(value) }
}

fn loss(value: f64) -> String {
    if value < 1e-5 { "under 0.00001".to_owned() } else { format!("{value:.5}") }
}

fn has_votes(segment: &Segment) -> bool {
    segment.ranking.arms.iter().any(|arm| arm.votes > 0.0)
}

/// A page that says why there is no status.
pub(crate) fn failure(title: &str, cause: &str) -> String {
    let mut page = Page::new(title);
    page.paragraph(&format!("There is nothing to show: {cause}."));
    page.finish()
}

impl View<'_> {
    pub(crate) fn html(&self) -> String {
        let mut page = Page::new(self.title);
        page.paragraph(&format!(
            "Shown at {}. This page refreshes every {REFRESH} seconds.",
            when(jiff::Timestamp::now())
        ));
        let plots = Plots::new(self.status, self.segment);
        self.link_to_segments(&mut page, 0..LINKS_AT_TOP);
        self.latest_change(&mut page);
        self.verdict(&mut page);
        self.ranking(&mut page, plots.as_ref().and_then(Plots::scores));
        self.traffic(&mut page, plots.as_ref());
        self.segments(&mut page);
        self.changes(&mut page);
        page.finish()
    }

    /// Adds a link to each of the other segments at these `places` among the busiest.
    fn link_to_segments(&self, page: &mut Page, places: Range<usize>) {
        let others = self.status.segments.iter().filter(|other| other.name != self.segment.name);
        for Segment { name, .. } in others.take(places.end).skip(places.start) {
            let query = String::from_iter(form_urlencoded::byte_serialize(name.as_bytes()));
            page.link(&format!("Show “{name}”"), &format!("?state={query}"));
        }
    }

    fn latest_change(&self, page: &mut Page) {
        if let Some(change) = self.status.changes.last() {
            page.heading("Latest change");
            page.paragraph(&self.evidence(change));
        }
    }

    fn can_stop(&self, segment: &Segment) -> bool {
        has_votes(segment) && segment.ranking.expected_loss < self.stop_below
    }

    /// The words that name the segment, if there are several.
    fn place(&self) -> String {
        if self.status.states > 1 {
            format!(" in “{}”", self.segment.name)
        } else {
            String::new()
        }
    }

    fn verdict(&self, page: &mut Page) {
        page.heading(&format!("Can we stop{}?", self.place()));
        let ranking = &self.segment.ranking;
        let Some(leader) = ranking.arms.first() else {
            return page.paragraph("Every arm is retired. POST /add brings one back.");
        };
        if !has_votes(self.segment) {
            return page.paragraph(
                "Not yet: there are no votes. POST /ask gives a pair to show, and POST /vote counts the answer.",
            );
        }
        let (verdict, relation) =
            if self.can_stop(self.segment) { ("Yes", "below") } else { ("Not yet", "above") };
        page.paragraph(&format!(
            "{verdict}. “{}” leads. Choosing it now is expected to lose {} of Borda score, which is {relation} the {} that is accepted.",
            leader.name,
            loss(ranking.expected_loss),
            self.stop_below
        ));
    }

    fn ranking(&self, page: &mut Page, scores: Option<Panel>) {
        page.heading(&format!("Ranking{}", self.place()));
        page.paragraph("An arm's Borda score is its chance of beating a randomly drawn arm.");
        if !self.status.changes.is_empty() {
            page.paragraph("“Votes ever” includes those that a change has made the arena forget.");
        }
        let arms = &self.segment.ranking.arms;
        let columns = ["score", "95% interval", "chance best", "votes ever"].map(Column::Number);
        page.table(
            &[&[Column::Text("arm")], &columns[..]].concat(),
            arms.iter().map(|arm| {
                [
                    arm.name.clone(),
                    format!("{:.3}", arm.borda),
                    format!("{:.3} to {:.3}", arm.low, arm.high),
                    percent(arm.chance_best),
                    count(arm.votes),
                ]
            }),
        );
        if !self.status.retired.is_empty() {
            page.paragraph(&format!("Retired: {}.", self.status.retired.join(", ")));
        }
        if let Some(scores) = scores {
            page.subheading("Scores over time");
            page.paragraph("The band is the 95% interval of the arm that leads now.");
            if arms.len() > MOST_LINES {
                page.paragraph(&format!("The plots show the best {MOST_LINES} arms."));
            }
            page.panel(scores);
        }
    }

    fn traffic(&self, page: &mut Page, plots: Option<&Plots>) {
        page.heading(if self.status.states > 1 { "Traffic in all segments" } else { "Traffic" });
        if !self.status.is_current {
            page.paragraph("Earlier asks are still being counted.");
        }
        let timeline = &self.status.timeline;
        let total = timeline.since(i64::MIN);
        if total.all.asks == 0 {
            return page.paragraph("There have been no asks.");
        }
        let start = timeline.periods.keys().rev().take(LATELY).min().copied().unwrap_or(0);
        let lately = timeline.since(start);
        page.paragraph(&format!(
            "Asks: {}, of which {} have had a vote. An arm's share is the part of the asks that show it, on either side. “Lately” is since {}.",
            count(total.all.asks as f64),
            share(total.all.answers, total.all.asks),
            when(at_millisecond(start))
        ));
        let columns = ["share overall", "share lately", "answered"].map(Column::Number);
        page.table(
            &[&[Column::Text("arm")], &columns[..]].concat(),
            self.segment.ranking.arms.iter().map(|arm| {
                let [ever, late] = [&total, &lately]
                    .map(|period| period.arms.get(&arm.name).copied().unwrap_or_default());
                [
                    arm.name.clone(),
                    share(ever.asks, total.all.asks),
                    share(late.asks, lately.all.asks),
                    share(ever.answers, ever.asks),
                ]
            }),
        );
        for (arm, Share { least, most, .. }) in &self.status.shares {
            let [least, most] = [*least, *most].map(percent);
            page.paragraph(&format!("The share of “{arm}” is held from {least} to {most}."));
        }
        if let Some(shares) = plots.and_then(Plots::shares) {
            page.subheading("Shares over time");
            page.panel(shares);
        }
        if let Some(answers) = plots.and_then(Plots::answers) {
            page.subheading("Answered asks over time");
            page.panel(answers);
        }
    }

    fn segments(&self, page: &mut Page) {
        let Status { states, segments, .. } = self.status;
        if *states < 2 {
            return;
        }
        page.heading("Segments");
        if segments.len() < *states {
            let all = count(*states as f64);
            page.paragraph(&format!(
                "These are the busiest {} of {all}. For another, add ?state=NAME to this page's address.",
                segments.len()
            ));
        }
        let words = ["segment", "leader", "can stop"].map(Column::Text);
        let numbers = ["expected loss", "asks", "answered"].map(Column::Number);
        page.table(
            &[words, numbers].concat(),
            segments.iter().map(|segment| {
                let leader = segment.ranking.arms.first().filter(|_| has_votes(segment));
                [
                    segment.name.clone(),
                    leader.map_or("–", |arm| &arm.name).to_owned(),
                    if self.can_stop(segment) { "yes" } else { "not yet" }.to_owned(),
                    loss(segment.ranking.expected_loss),
                    count(segment.traffic.asks as f64),
                    share(segment.traffic.answers, segment.traffic.asks),
                ]
            }),
        );
        self.link_to_segments(page, LINKS_AT_TOP..segments.len());
    }

    fn evidence(&self, change: &Change) -> String {
        let Change { arm, state, .. } = change;
        let direction = if change.after < change.before { "worse" } else { "better" };
        let place = match self.status.states {
            1 => String::new(),
            _ if change.is_common => " in all segments".to_owned(),
            _ => format!(" in “{state}”"),
        };
        let doubt =
            change.other.as_ref().map(|other| format!(", or “{other}” moved the other way"));
        format!(
            "{}: “{arm}” got {direction}{place}{}. It won {} of {} votes, where it would have won {} before.",
            when(change.time),
            doubt.unwrap_or_default(),
            percent(change.after),
            count(change.votes as f64),
            percent(change.before)
        )
    }

    fn changes(&self, page: &mut Page) {
        page.heading("Changes");
        if self.status.changes.is_empty() {
            return page.paragraph("No change of preferences has been noticed.");
        }
        page.paragraph("The latest is first. The plots mark each with a dotted line.");
        let sentences =
            Vec::from_iter(self.status.changes.iter().rev().map(|change| self.evidence(change)));
        let (latest, earlier) = sentences.split_at(sentences.len().min(LATEST_CHANGES));
        page.list(latest);
        if !earlier.is_empty() {
            page.folded("Earlier changes", |page| page.list(earlier));
        }
    }
}
