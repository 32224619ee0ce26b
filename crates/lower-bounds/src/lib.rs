//! Hard instances and regret bounds for adversarial tabular MDPs.
