//! Experiments on adversarial MDPs: sweeps, resumable runs, statistics and reports.
