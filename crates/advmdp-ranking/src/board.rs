//! The ranking of one set of rows.

use advmdp_formats::{Evidence, PreferenceOptions, Rated, Selection, Standings};
use mdp_core::Result;
use mdp_core::names::printable;
use preference::{Arm, Ratings, Uncertainty};
use serde_json::{Value, json};

use crate::drift;
use crate::findings::{findings, thin_pairs};
use crate::ranked::Ranked;
use crate::winners::{Sureness, condorcet_winner, percent, winners};

/// The scale that ratings are shown on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scale {
    /// The mean or the anchor is 0, and a lead of 1 is odds of e to 1.
    LogOdds,
    /// The mean or the anchor is 1000, and a lead of 400 is odds of 10 to 1.
    Elo,
}

impl Scale {
    /// `rating` on this scale.
    pub fn convert(self, rating: f64) -> f64 {
        match self {
            Self::LogOdds => rating,
            Self::Elo => 1000.0 + 400.0 / std::f64::consts::LN_10 * rating,
        }
    }

    /// A `value` of this scale, rounded for people.
    pub(crate) fn rounded(self, value: f64) -> String {
        let decimals = if self == Self::Elo { 0 } else { 2 };
        format!("{:.decimals$}", (value * 100.0).round() / 100.0 + 0.0)
    }
}

/// The ranking of the rows that have one value in the column of segments.
#[derive(Clone, Debug)]
pub struct Segment {
    /// The value.
    pub name: String,
    /// The ranking of its rows, over all times.
    pub board: Board,
}

/// The ranking of the rows in one window of time.
#[derive(Clone, Debug)]
pub struct Window {
    /// The first time.
    pub from: String,
    /// The last time.
    pub to: String,
    /// The ranking of its rows.
    pub board: Board,
}

/// The ranking of one set of rows: a whole file, a segment or a window of time.
#[derive(Clone, Debug)]
pub struct Board {
    /// In the file's order of arms.
    pub(crate) arms: Vec<Ranked>,
    pub(crate) standings: Standings,
    pub(crate) sureness: Option<Sureness>,
    /// The name of the arm whose rating is 0, if there is one.
    pub(crate) anchor: Option<String>,
    findings: Vec<String>,
    /// The factor by which clusters widen each arm's interval.
    widening: Vec<f64>,
    /// If preferences changed, who has led since.
    recent_leader: Option<String>,
}

impl Board {
    /// `anchor` is a place among the file's arms.
    pub(crate) fn new(
        rows: &Selection,
        options: &PreferenceOptions,
        anchor: Option<usize>,
    ) -> Result<Self> {
        let file = rows.file();
        let Rated { ratings, places, standings, .. } = rows.rate(options)?;
        let rated_anchor = anchor.and_then(|arm| places[arm]);
        let is_log = matches!(file.evidence(), Evidence::Duels { .. });
        let around = |ratings: &Ratings| ratings.uncertainty_around(rated_anchor);
        let uncertainty = ratings.as_ref().filter(|_| is_log).map(around).transpose()?;
        let values = ratings.as_ref().map_or(&[][..], Ratings::values);
        let origin = match &uncertainty {
            Some(uncertainty) => uncertainty.origin,
            None => rated_anchor.map_or(0.0, |arm| values[arm.index()]),
        };

        let scores = standings.matrix().borda_scores();
        let ranked = |(arm, name): (usize, &String)| {
            let place = places[arm].map(Arm::index);
            let known = uncertainty.as_ref().zip(place);
            let end = |reach: f64| {
                known.map(|(known, at)| values[at] - origin + reach * known.standard_errors[at])
            };
            Ranked {
                name: name.clone(),
                borda: scores[arm],
                duels: standings.duels().map(|duels| duels[arm]),
                opponents: standings.opponents()[arm],
                rating: place.map(|at| values[at] - origin),
                rating_low: end(-Uncertainty::REACH),
                rating_high: end(Uncertainty::REACH),
                chance_best: known.map(|(known, at)| known.chances_best[at]),
                rank_low: known.map(|(known, at)| *known.places[at].start()),
                rank_high: known.map(|(known, at)| *known.places[at].end()),
                tier: known.map(|(known, at)| known.tiers[at]),
            }
        };
        let arms = Vec::from_iter(file.arms().iter().enumerate().map(ranked));
        let mut found = Vec::new();
        if let Some(ratings) = &ratings {
            found = findings(file, ratings, uncertainty.as_ref(), rated_anchor.is_some());
            found.extend(is_log.then(|| thin_pairs(rows, ratings, &places, &standings)).flatten());
            if anchor.is_some() && rated_anchor.is_none() {
                found.push(
                    "The anchor has no votes here, so the ratings are around their mean.".into(),
                );
            }
        }
        let widening = |arm: usize| {
            uncertainty.as_ref().zip(places[arm]).map_or(1.0, |(it, at)| it.widening[at.index()])
        };
        Ok(Self {
            sureness: is_log.then(|| Sureness::new(rows, &standings, &arms, widening)),
            anchor: rated_anchor.and(anchor).map(|arm| arms[arm].name.clone()),
            arms,
            standings,
            findings: found,
            widening: (0..places.len()).map(widening).collect(),
            recent_leader: None,
        })
    }

    /// Looks for a change of preferences in `dated`, which are this board's rows in windows of time.
    pub(crate) fn check_for_change(
        &mut self,
        dated: &Selection,
        options: &PreferenceOptions,
    ) -> Result<()> {
        let Some(drift) = drift::find(dated, &self.widening) else { return Ok(()) };
        let file = dated.file();
        let since = printable(&file.spans()[drift.window].from);
        let recent = Self::new(&dated.since(drift.window), options, None)?;
        let order = recent.order();
        let place = order.iter().take_while(|&&arm| arm != drift.arm).count() + 1;
        let windows = file.windows().div_ceil(file.windows() - drift.window);
        let column = printable(file.column_of_dates().unwrap_or_default());
        let quote = if column.chars().all(|c| c.is_alphanumeric() || c == '_') { "" } else { "\"" };
        let finding = format!(
            "Preferences changed around {since}, so this ranking of all the votes doesn't describe the arms as they are now. Since then, `{}` has won about {:.0} {} of every 100 duels against the same opponents, and is in place {place} of {}. With `--time {quote}{column}{quote} --windows {windows}`, the last window ranks the recent votes.",
            printable(&self.arms[drift.arm].name),
            100.0 * drift.shift.abs(),
            if drift.shift < 0.0 { "fewer" } else { "more" },
            recent.arms.iter().filter(|arm| arm.rating.is_some()).count()
        );
        self.findings.insert(0, finding);
        let leader = &recent.arms[order[0]];
        let chance = percent(leader.chance_best.unwrap_or(0.0));
        self.recent_leader =
            Some(format!("{} ({chance} likely to be best since {since})", leader.name));
        Ok(())
    }

    /// The finding that preferences changed, if they did.
    pub(crate) fn change(&self) -> Option<&String> {
        self.recent_leader.as_ref().and(self.findings.first())
    }

    /// The arms, best first: by rating for a log, and otherwise by Borda score.
    pub fn arms(&self) -> Vec<&Ranked> {
        self.order().into_iter().map(|arm| &self.arms[arm]).collect()
    }

    pub(crate) fn order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = self.standings.order().into_iter().map(Arm::index).collect();
        if self.sureness.is_some() {
            order.sort_by_key(|&arm| {
                self.arms[arm].rating.map_or(i64::MAX, |rating| (-rating * 1e6).round() as i64)
            });
        }
        order
    }

    /// The preferences behind the Borda scores.
    pub fn standings(&self) -> &Standings {
        &self.standings
    }

    /// What a reader should know before trusting the ratings, in plain sentences.
    pub fn findings(&self) -> &[String] {
        &self.findings
    }

    /// The findings but for a [`change`](Self::change), which goes above the table.
    pub(crate) fn other_findings(&self) -> &[String] {
        &self.findings[usize::from(self.change().is_some())..]
    }

    /// A header, and a row for each of [`arms`](Self::arms), rounded for people.
    pub fn table(&self, scale: Scale) -> Vec<Vec<String>> {
        let rating = |rating: Option<f64>| {
            rating.map_or(String::new(), |rating| scale.rounded(scale.convert(rating)))
        };
        let has_ratings = self.sureness.is_some() || scale == Scale::Elo || self.anchor.is_some();
        let row = |(place, arm): (usize, &Ranked)| {
            let mut row = vec![(place + 1).to_string(), arm.name.clone()];
            row.extend(has_ratings.then(|| rating(arm.rating)));
            if self.sureness.is_some() {
                let chance = arm.chance_best.map_or(String::new(), |chance| format!("{chance:.2}"));
                row.extend([rating(arm.rating_low), rating(arm.rating_high), chance]);
                row.push(match arm.rank_low.zip(arm.rank_high) {
                    Some((low, high)) if low < high => format!("{low}-{high}"),
                    only => only.map_or(String::new(), |(place, _)| place.to_string()),
                });
                row.push(arm.tier.map_or(String::new(), |tier| tier.to_string()));
            }
            row.extend([format!("{:.4}", arm.borda), arm.opponents.to_string()]);
            row.extend(arm.duels.map(|duels| ((duels * 1e6).round() / 1e6).to_string()));
            row
        };
        let mut header = vec!["rank", "arm"];
        header.extend(has_ratings.then_some(if scale == Scale::Elo { "Elo" } else { "rating" }));
        if self.sureness.is_some() {
            header.extend(["2.5%", "97.5%", "chance best", "places", "tier"]);
        }
        header.extend(
            ["Borda", "opponents"].into_iter().chain(self.standings.duels().map(|_| "duels")),
        );
        let header = header.into_iter().map(str::to_owned).collect();
        std::iter::once(header).chain(self.arms().into_iter().enumerate().map(row)).collect()
    }

    /// The [`table`](Self::table), the winners and the findings, as `advmdp rank` prints them.
    pub fn text(&self, scale: Scale) -> Result<String> {
        let rows = self.table(scale);
        let header: Vec<&str> = rows[0].iter().map(String::as_str).collect();
        let mut text = self.change().map_or(String::new(), |change| format!("{change}\n\n"));
        text += &(advmdp_report::table(&header, &rows[1..]) + "\n");
        for (label, winner) in self.winners()? {
            text += &format!("\n{:19} {}", format!("{label}:"), printable(&winner));
        }
        text.extend(self.other_findings().iter().map(|finding| format!("\n\n{finding}")));
        Ok(text)
    }

    pub(crate) fn json(&self) -> Value {
        let (matrix, order) = (self.standings.matrix(), self.standings.order());
        let name = |arm: Arm| &self.arms[arm.index()].name;
        json!({
            "arms": self.arms(),
            "unseen_pairs": self.standings.unseen_pairs(),
            "borda_winner": name(order[0]),
            "borda_winners": Vec::from_iter(matrix.borda_winners().into_iter().map(name)),
            "condorcet_winner": condorcet_winner(&self.standings).map(name),
            "findings": self.findings,
        })
    }

    /// The winner by each rule, with how sure that is, as labels and their text.
    pub fn winners(&self) -> Result<Vec<(&'static str, String)>> {
        let names: Vec<&str> = self.arms.iter().map(|arm| arm.name.as_str()).collect();
        let first = &self.arms[self.order()[0]];
        let leader = first.chance_best.map(|chance| match self.recent_leader {
            // A chance from all the votes would read as one about the present.
            Some(_) => first.name.clone(),
            None => format!("{} ({} likely to be best)", first.name, percent(chance)),
        });
        let mut all = Vec::from_iter(leader.map(|text| ("Highest rating", text)));
        all.extend(winners(&self.standings, &names, self.sureness.as_ref())?);
        if let Some(recent) = &self.recent_leader {
            all.iter_mut().for_each(|(_, text)| *text += ", over the whole log");
            all.insert(0, ("Highest lately", recent.clone()));
        }
        Ok(all)
    }
}
