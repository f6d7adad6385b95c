//! Whether the annotations say what a call does, and agree with the name.
//!
//! The guard's list of verbs errs towards "changes something". An accusation must err the other way, so the lists
//! here hold only verbs that leave no doubt.

use super::definition::Tool;
use super::rubric::{Criterion, Flaw};
use super::words::{self, is_in, listed};
use crate::client::verbs::changing_verb;

const READ_ONLY: &str = "readOnlyHint";
const DESTRUCTIVE: &str = "destructiveHint";
const IDEMPOTENT: &str = "idempotentHint";

const DESTROYING: &str = "delete destroy erase overwrite purge remove uninstall wipe";
const WRITING: &str =
    "create edit insert install kill modify rename reset restart save send update upload upsert write";
/// Verbs at the start of a name, and often nouns elsewhere (`result_set`).
const WRITING_WHEN_FIRST: &str = "drop move set";
const READING: &str = "describe get list read search";
/// With one of these, a name is about a change and need not make it (`preview_delete`, `update_history`).
const LOOKING: &str = "browse can check count diff dry estimate explain fetch find help history info inspect log \
    plan preview query show simulate status suggest validate verify view";

pub(super) fn flaws(tool: &Tool) -> Vec<Flaw> {
    let hint = |name: &str| tool.raw["annotations"][name].as_bool();
    let conflict = conflict(tool.name, hint(READ_ONLY), hint(DESTRUCTIVE)).map(|message| {
        Criterion::HINTS_CONFLICT.flaw(message, "Correct the hint or the name: clients skip confirmation by the hints.")
    });
    // The other two hints mean nothing on a read-only tool.
    let needed: &[&str] = if hint(READ_ONLY) == Some(true) { &[] } else { &[READ_ONLY, DESTRUCTIVE, IDEMPOTENT] };
    let missing: Vec<&str> = needed.iter().copied().filter(|name| hint(name).is_none()).collect();
    let missing = (!missing.is_empty()).then(|| {
        let fix = match hint(READ_ONLY).is_none() && hint(DESTRUCTIVE) != Some(true) {
            true => "Write `readOnlyHint: true` if it changes nothing; else all three hints, each true or false.",
            false => "Write true or false for each: a client that is not told assumes the worst.",
        };
        let message = format!("the annotations do not give {}", listed(&missing));
        Criterion::HINTS_MISSING.flaw(message, fix).share(missing.len(), needed.len())
    });
    conflict.into_iter().chain(missing).collect()
}

fn conflict(name: &str, read_only: Option<bool>, destructive: Option<bool>) -> Option<String> {
    let words = words::split(name);
    let first = words.first()?;
    let any_of = |list| words.iter().find(|word| is_in(list, word));
    let first_of = |list| is_in(list, first).then_some(first);
    let acts = any_of(READING).or(any_of(LOOKING)).is_none();
    let leads_or_acts = |list| first_of(list).or(any_of(list).filter(|_| acts));
    let destroys = leads_or_acts(DESTROYING);
    let writes = destroys.or(any_of(WRITING).or(first_of(WRITING_WHEN_FIRST)).filter(|_| acts));
    let reads = first_of(READING).filter(|_| changing_verb(name).is_none());
    let against = |hint: &str, value: bool, verb: &String| format!("`{hint}` is {value}, but the name says \"{verb}\"");
    match (read_only, destructive) {
        (Some(true), Some(true)) => Some(format!("`{READ_ONLY}` and `{DESTRUCTIVE}` are both true")),
        (Some(true), _) => writes.map(|verb| against(READ_ONLY, true, verb)),
        (_, Some(false)) if destroys.is_some() => destroys.map(|verb| against(DESTRUCTIVE, false, verb)),
        (Some(false), _) => reads.map(|verb| against(READ_ONLY, false, verb)),
        (None, _) => None,
    }
}
