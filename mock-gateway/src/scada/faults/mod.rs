//! The mistakes that this gateway can be told to make. Those that the layers here cannot make are one-line switches
//! in the code that they spoil.

mod layers;
mod list;

pub(super) use self::layers::*;
pub(super) use self::list::Mistake;
use crate::Fault;

pub(crate) fn faults() -> Vec<Fault> {
    list::ALL.iter().map(|(_, fault)| *fault).collect()
}

/// The one mistake that is switched on, if any.
#[derive(Clone, Copy)]
pub(super) struct Faults(Option<Mistake>);

impl Faults {
    pub(super) fn named(name: Option<&str>) -> Self {
        Self(list::ALL.iter().find(|(_, fault)| Some(fault.name) == name).map(|(mistake, _)| *mistake))
    }

    pub(super) fn has(self, mistake: Mistake) -> bool {
        self.0 == Some(mistake)
    }
}
