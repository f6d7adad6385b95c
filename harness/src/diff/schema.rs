//! Sorts the changes to one schema into breaking, safe and doubtful.

use std::collections::BTreeMap;

use serde_json::Value;

use super::edits::{Edit, Edits, Flow};
use super::place::Place;
use super::proof::{self, Witness};
use super::{Change, Impact};
use crate::generate::{self, SchemaError};

pub fn changes(tool: &str, old: &Value, new: &Value, flow: Flow) -> Vec<Change> {
    if old == new {
        return Vec::new();
    }
    compare(tool, old, new, flow).unwrap_or_else(|error| {
        let message = format!("{} changed, and cannot be compared: {error}", name(flow, &Place::default()));
        vec![Change::new(Impact::Review, tool, message)]
    })
}

fn compare(tool: &str, old: &Value, new: &Value, flow: Flow) -> Result<Vec<Change>, SchemaError> {
    // This also holds both schemas to the limits of size and depth.
    generate::validator(old).and(generate::validator(new))?;
    let (sender, receiver) = flow.ends(old, new);
    let (mut edits, met) = Edits::between(old, new, flow);
    let proved = proof::covers(&met, sender);
    let suspects: Vec<_> = suspects(&edits).collect();
    let witnesses = if proved { BTreeMap::new() } else { proof::witnesses(sender, receiver, &met, &suspects)? };
    let mut proofs = attach(witnesses, &mut edits);

    let mut changes = Vec::new();
    for (place, edit) in edits {
        let witness = proofs.remove(&place);
        let impact = match witness {
            Some(_) => Impact::Breaking,
            None if edit.unenforced || edit.may_narrow && !proved => Impact::Review,
            None => Impact::Safe,
        };
        let mut change = Change::new(impact, tool, format!("{}: {}", name(flow, &place), edit.phrases.join("; ")));
        (change.arguments, change.result) = flow.ends(witness, None);
        changes.push(change);
    }
    let whole = name(flow, &Place::default());
    if !proved && changes.iter().all(|change| change.impact == Impact::Safe) {
        let message = format!("{whole}: no value that breaks was found, but none was ruled out");
        changes.push(Change::new(Impact::Review, tool, message));
    } else if changes.is_empty() {
        changes.push(Change::new(Impact::Safe, tool, format!("{whole}: rewritten, and nothing breaks")));
    }
    Ok(changes)
}

/// The places whose edits may break something.
fn suspects(edits: &BTreeMap<Place, Edit>) -> impl DoubleEndedIterator<Item = &Place> {
    edits.iter().filter(|(_, edit)| edit.may_narrow || edit.unenforced).map(|(place, _)| place)
}

/// Gives each witness to the edit that caused it. A validator may blame a place above or below that edit.
fn attach(witnesses: BTreeMap<Place, Witness>, edits: &mut BTreeMap<Place, Edit>) -> BTreeMap<Place, Value> {
    let mut proofs = BTreeMap::new();
    for (blamed, witness) in witnesses {
        let below: Vec<_> = suspects(edits).filter(|place| place.0.starts_with(&blamed.0)).collect();
        let cause = match below[..] {
            [first, ..] if *first == blamed => Some(first),
            [only] => Some(only),
            [] => suspects(edits).rfind(|place| blamed.0.starts_with(&place.0) && edits[*place].may_narrow),
            _ => None,
        };
        let cause = cause.cloned().unwrap_or_else(|| {
            edits.entry(blamed.clone()).or_default().phrases.push(witness.refusal);
            blamed
        });
        proofs.entry(cause).or_insert(witness.value);
    }
    proofs
}

fn name(flow: Flow, place: &Place) -> String {
    match (flow, place.0.is_empty()) {
        (Flow::Arguments, true) => "input schema".into(),
        (Flow::Results, true) => "output schema".into(),
        (Flow::Arguments, false) => format!("argument `{place}`"),
        (Flow::Results, false) => format!("result field `{place}`"),
    }
}
