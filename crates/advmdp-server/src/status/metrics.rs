//! Prometheus's text format, version 0.0.4.

use std::collections::BTreeMap;
use std::time::Duration;

use advmdp_arena::Standing;

use super::watch::Status;
use crate::worker::Worker;

pub(crate) const MEDIA_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

/// The upper ends of the buckets of a request's time, in seconds.
const BUCKETS: [f64; 9] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 5.0];

/// The requests that one route has answered.
#[derive(Default)]
struct Answered {
    by_status: BTreeMap<u16, u64>,
    /// How many took at most each bucket's time.
    within: [u64; BUCKETS.len()],
    seconds: f64,
}

/// The requests since the server started, by route.
#[derive(Default)]
pub(crate) struct Requests(BTreeMap<&'static str, Answered>);

impl Requests {
    pub(crate) fn count(&mut self, route: &'static str, status: u16, time: Duration) {
        let answered = self.0.entry(route).or_default();
        *answered.by_status.entry(status).or_default() += 1;
        answered.seconds += time.as_secs_f64();
        for (within, bucket) in answered.within.iter_mut().zip(BUCKETS) {
            *within += u64::from(time.as_secs_f64() <= bucket);
        }
    }
}

/// The text so far, and the family that its next samples belong to.
#[derive(Default)]
struct Exposition {
    text: String,
    family: &'static str,
}

impl Exposition {
    fn family(&mut self, name: &'static str, kind: &str, help: &str) -> &mut Self {
        self.text += &format!("# HELP advmdp_{name} {help}\n# TYPE advmdp_{name} {kind}\n");
        self.family = name;
        self
    }

    fn sample(&mut self, labels: &[(&str, &str)], value: f64) {
        self.part("", labels, value);
    }

    fn part(&mut self, suffix: &str, labels: &[(&str, &str)], value: f64) {
        let labels = Vec::from_iter(labels.iter().map(|(name, text)| {
            let text = text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
            format!("{name}=\"{text}\"")
        }));
        let labels = if labels.is_empty() { "" } else { &format!("{{{}}}", labels.join(",")) };
        self.text += &format!("advmdp_{}{suffix}{labels} {value}\n", self.family);
    }

    fn requests(&mut self, requests: &Requests) {
        self.family("requests_total", "counter", "Requests, by route and status.");
        for (route, answered) in &requests.0 {
            for (status, &count) in &answered.by_status {
                self.sample(&[("route", route), ("status", &status.to_string())], count as f64);
            }
        }
        self.family("request_seconds", "histogram", "The time to answer a request.");
        for (&route, answered) in &requests.0 {
            let all: u64 = answered.by_status.values().sum();
            let ends = BUCKETS.iter().map(f64::to_string).chain(["+Inf".to_owned()]);
            for (end, count) in ends.zip(answered.within.into_iter().chain([all])) {
                self.part("_bucket", &[("route", route), ("le", &end)], count as f64);
            }
            self.part("_sum", &[("route", route)], answered.seconds);
            self.part("_count", &[("route", route)], all as f64);
        }
    }

    fn standings(&mut self, status: &Status, value: fn(&Standing) -> f64) {
        for segment in &status.segments {
            for arm in &segment.ranking.arms {
                self.sample(&[("state", &segment.name), ("arm", &arm.name)], value(arm));
            }
        }
    }

    fn arena(&mut self, status: &Status) {
        let total = status.timeline.since(i64::MIN);
        self.family("asks_total", "counter", "Asks.").sample(&[], total.all.asks as f64);
        self.family("answers_total", "counter", "Asks that have had a vote.")
            .sample(&[], total.all.answers as f64);
        self.family("shown_total", "counter", "Asks that showed the arm.");
        for (arm, traffic) in &total.arms {
            self.sample(&[("arm", arm)], traffic.asks as f64);
        }
        self.family("borda", "gauge", "The arm's Borda score.").standings(status, |arm| arm.borda);
        self.family("chance_best", "gauge", "The chance that the arm is the best.")
            .standings(status, |arm| arm.chance_best);
        self.family("expected_loss", "gauge", "What choosing the leader is expected to lose.");
        for segment in &status.segments {
            self.sample(&[("state", &segment.name)], segment.ranking.expected_loss);
        }
        self.family("changes", "gauge", "Changes of preference that the arena lists.")
            .sample(&[], status.changes.len() as f64);
        // A series that starts at 0 lets an alert see an arm's first change as a rise.
        let arms = status.segments.iter().take(1).flat_map(|segment| &segment.ranking.arms);
        let mut changes = BTreeMap::from_iter(arms.map(|arm| (&arm.name, 0.0)));
        for arm in status.changes.iter().flat_map(|change| change.other.iter().chain([&change.arm]))
        {
            *changes.entry(arm).or_default() += 1.0;
        }
        self.family("arm_changes", "gauge", "Those changes that name the arm.");
        for (arm, count) in changes {
            self.sample(&[("arm", arm)], count);
        }
    }
}

/// All the metrics. Those of the arena are left out if there is no `status`.
pub(crate) fn text(requests: &Requests, worker: &Worker, status: Option<&Status>) -> String {
    let mut exposition = Exposition::default();
    exposition.requests(requests);
    exposition
        .family("commits_total", "counter", "Commits of asks and votes.")
        .sample(&[], worker.commits() as f64);
    exposition
        .family("waiting_calls", "gauge", "Calls in the queue.")
        .sample(&[], worker.waiting() as f64);
    exposition
        .family("arena_readable", "gauge", "Whether the arena could be read just now.")
        .sample(&[], f64::from(status.is_some()));
    if let Some(status) = status {
        exposition.arena(status);
    }
    exposition.text
}
