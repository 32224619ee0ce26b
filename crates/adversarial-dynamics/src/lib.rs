//! Online learning in tabular MDPs whose transitions change adversarially.
