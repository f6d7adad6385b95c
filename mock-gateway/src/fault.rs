//! Named faults.

/// One realistic mistake that a persona can be told to make.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub name: &'static str,
    pub about: &'static str,
    /// The ids of the rules that it fails. It fails no others.
    pub trips: &'static [&'static str],
    /// Further `gatevet check` options that it needs in order to show, such as `--protocol 2025-03-26`.
    pub check_with: &'static [&'static str],
    /// It shows only over stdio.
    pub stdio: bool,
    /// It needs a rare input, so `gatevet fuzz` finds it where `check` may not.
    pub fuzz: bool,
}

impl Fault {
    pub(crate) const fn new(name: &'static str, about: &'static str, trips: &'static [&'static str]) -> Self {
        Self { name, about, trips, check_with: &[], stdio: false, fuzz: false }
    }
}

/// Makes the faults that trip these rules, each paired with how its persona brings it about.
pub(crate) fn tripping<M>(trips: &'static [&'static str]) -> impl Fn(&'static str, &'static str, M) -> (Fault, M) {
    move |name, about, mistake| (Fault::new(name, about, trips), mistake)
}
