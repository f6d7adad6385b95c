//! Tools that report what they received, for the `relay` profile.

use super::toolset::ToolSet;
use crate::Fault;

pub(super) fn faults() -> Vec<Fault> {
    Vec::new()
}

pub(super) fn tool_set(_fault: Option<&str>) -> Option<Box<dyn ToolSet>> {
    None
}
