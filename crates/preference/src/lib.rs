//! Online learning from adversarial preferences in tabular MDPs.
