//! The kinds of check, one file each.

mod substitution;

pub(crate) use substitution::SubstitutionCheck;
