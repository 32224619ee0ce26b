//! `summary.json`.

use std::collections::BTreeMap;

use mdp_core::{Error, Result};
use serde_json::json;

use super::slopes::SweepSlope;
use crate::design::grid::to_point;
use crate::results::finished::{Results, Runs};
use crate::results::summary::Summary;

/// The version of `summary.json`. Keys may be added within a version.
const FORMAT: u32 = 1;

pub(crate) fn json(results: &Results) -> Result<String> {
    let all = results.runs()?;
    let is_sweep = all.iter().any(|runs| !runs.series.swept.is_empty());
    let entry = |runs: &Runs| {
        let summary = Summary::new(runs);
        let quantiles =
            [0.05, 0.25, 0.5, 0.75, 0.95].map(|share| (share.to_string(), summary.quantile(share)));
        let has_regret = summary.missing_regret.is_none();
        let mut entry = json!({
            "name": summary.name,
            "kind": summary.kind,
            "episodes": summary.episodes,
            "parameters": to_point(&summary.parameters),
            "environment_parameters": results.manifest.environments[runs.series.problem],
            "regret_kind": if summary.exact { "exact" } else { "sampled" },
            "fast_forward": summary.fast_forward,
            "comparator": summary.comparator,
            "revisions": summary.revisions,
            "regret": has_regret.then_some(summary.regret),
            "missing_regret": summary.missing_regret,
            "regret_quantiles": has_regret.then(|| BTreeMap::from(quantiles)),
            "scheduled": summary.scheduled,
            "diagnostics": summary.diagnostics,
            "dynamic_regret": summary.dynamic_regret,
            "loss": summary.loss,
            "exponent": summary.exponent,
            "seconds": summary.seconds,
            "warnings": runs.warnings(),
        });
        if is_sweep {
            entry["cell"] = json!(summary.cell);
            entry["swept"] = json!(runs.series.swept);
        }
        entry
    };
    let design = results.design();
    let learners: Vec<_> = all.iter().map(entry).collect();
    let slope = |slope: &SweepSlope| {
        json!({
            "name": slope.name,
            "key": slope.key,
            "others": to_point(&slope.others),
            "slope": slope.slope,
            "bends": slope.bends,
        })
    };
    let mut summary = json!({
        "format": FORMAT,
        "revision": results.revisions().last(),
        "revisions": results.revisions(),
        "environment": design.environment.kind,
        "seeds": design.seeds,
        "remarks": results.remarks(),
        "learners": learners,
    });
    if is_sweep {
        summary["sweep_slopes"] = results.sweep_slopes()?.iter().map(slope).collect();
    }
    serde_json::to_string_pretty(&summary)
        .map(|text| text + "\n")
        .map_err(|cause| Error::invalid(cause.to_string()))
}
