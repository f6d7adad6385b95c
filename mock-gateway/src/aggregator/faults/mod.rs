//! The mistakes that the gateway can be told to make.

use super::results::Limits;
use crate::Fault;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mistake {
    None,
    FirstPageOnly,
    StartsDisabledOnDemand,
}

pub(crate) fn faults() -> Vec<Fault> {
    Vec::new()
}

impl Mistake {
    pub(super) fn named(_fault: Option<&str>) -> Self {
        Self::None
    }

    pub(super) fn limits(self) -> Limits {
        Limits::STATED
    }
}
