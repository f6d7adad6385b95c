//! The calls that make a thing, and the tools that can then be called on it.

use crate::run::fuzz::sequence::{Sequence, Step, append};
use crate::run::fuzz::subject::Subject;

pub struct Family<'s> {
    /// Empty for the family of tools that share no handle, but may share hidden state.
    pub prefix: Sequence,
    /// The tool of the prefix's last step.
    pub maker: Option<&'s Subject>,
    pub users: Vec<User<'s>>,
}

#[derive(Clone)]
pub struct User<'s> {
    pub subject: &'s Subject,
    /// Calls that make what else it needs.
    pub lead_in: Sequence,
    pub call: Step,
    /// How many steps of the prefix its takes count in.
    pub shared: usize,
    /// Its arguments are varied in this family, and in no other.
    pub is_varied: bool,
    /// Other calls are refused after it, as after a deletion.
    pub is_final: bool,
}

impl Family<'_> {
    pub fn is_linked(&self) -> bool {
        !self.prefix.is_empty()
    }

    /// The prefix, and then these users as they are.
    pub fn sequence<'u>(&self, users: impl IntoIterator<Item = &'u User<'u>>) -> Sequence {
        let mut steps = self.prefix.clone();
        users.into_iter().for_each(|user| user.follow(&mut steps, 0, user.call.clone()));
        steps
    }
}

impl User<'_> {
    /// Adds `call`, a variant of this user's, to a sequence that has the prefix from `start` on.
    pub fn follow(&self, steps: &mut Sequence, start: usize, call: Step) {
        append(steps, &[&self.lead_in[..], &[call]].concat(), start, self.shared);
    }
}
