//! Counts of histories, which are kept as logs.

use mdp_core::Layout;

/// The largest number of actions in each layer.
pub(crate) fn layer_actions(layout: &Layout) -> impl Iterator<Item = usize> {
    (0..layout.horizon()).map(|layer| {
        layout.layer(layer).map(|state| layout.action_count(state)).fold(1, usize::max)
    })
}

/// The log of the product of `sizes`.
pub(crate) fn log_product(sizes: impl Iterator<Item = usize>) -> f64 {
    sizes.map(|size| libm::log(size as f64)).sum()
}

/// A count that is given by its log, as a message shows it.
pub(crate) fn count_text(log_count: f64) -> String {
    if log_count < 20.0 {
        format!("{:.0}", libm::exp(log_count))
    } else {
        format!("about 10^{:.0}", log_count / std::f64::consts::LN_10)
    }
}
