//! Results that are too large to pass on whole: cut for the caller, and kept for paging.

mod page;
mod shield;

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Map, Value, json};

pub(super) use self::page::Query;
use self::page::{Part, Selection, json_in};
use self::shield::Cut;
pub(super) use self::shield::Limits;
use super::failure::Failure;

const MOST_KEPT: usize = 100;
const MOST_KEPT_BYTES: usize = 64 << 20;
const MOST_CUTS_LISTED: usize = 10;

pub(super) struct Results {
    limits: Limits,
    kept: Mutex<VecDeque<Arc<Kept>>>,
    /// The part that was paged last, since its next page is what is usually asked for.
    last_paged: Mutex<Option<(String, Selection, Part)>>,
}

struct Kept {
    reference: String,
    result: Value,
    bytes: usize,
    /// The smallest part that holds all that was left out.
    main_path: String,
}

impl Results {
    pub(super) fn new(limits: Limits) -> Self {
        Self { limits, kept: Mutex::default(), last_paged: Mutex::default() }
    }

    /// The result itself if it is small. Otherwise a cut copy, with the `_ref` under which the whole is kept.
    pub(super) fn shield(&self, result: Map<String, Value>) -> Value {
        let result = Value::Object(result);
        // Clients share the store, so one must not be able to guess another's.
        let reference = format!("r{}", rand::random::<u64>());
        let fitting = std::iter::successors(Some(self.limits), Limits::halved).find_map(|limits| {
            let (mut shown, cuts) = shield::cut(&result, limits);
            if !cuts.is_empty() {
                label(&mut shown, &reference, &cuts);
            }
            (shown.to_string().len() <= limits.bytes).then_some((shown, cuts))
        });
        let (shown, main_path) = match fitting {
            Some((whole, cuts)) if cuts.is_empty() => return whole,
            Some((shown, cuts)) => (shown, main_path(&result, &cuts)),
            None => {
                let mut nothing = json!({"content": []});
                label(&mut nothing, &reference, &[]);
                (nothing, String::new())
            }
        };
        self.keep(Kept { reference, bytes: result.to_string().len(), result, main_path });
        shown
    }

    fn keep(&self, newest: Kept) {
        let mut kept = self.kept.lock();
        kept.push_back(Arc::new(newest));
        while kept.len() > MOST_KEPT || kept.iter().map(|kept| kept.bytes).sum::<usize>() > MOST_KEPT_BYTES {
            kept.pop_front();
        }
    }

    pub(super) fn page(&self, query: &Query) -> Result<Value, Failure> {
        let kept = self.kept.lock().iter().find(|kept| kept.reference == query.reference).cloned();
        let kept = kept.ok_or_else(|| Failure::UnknownRef(query.reference.clone()))?;
        let selection = Selection {
            path: query.path.clone().unwrap_or_else(|| kept.main_path.clone()),
            search: query.search.clone().filter(|search| !search.is_empty()),
            has_fields: query.fields.as_ref().is_some_and(|fields| !fields.is_empty()),
        };
        let last = self.last_paged.lock().take();
        let part = match last {
            Some((reference, selected, part)) if reference == kept.reference && selected == selection => part,
            _ => Part::select(&kept.result, &selection)?,
        };
        let page = part.page(query);
        *self.last_paged.lock() = Some((kept.reference.clone(), selection, part));
        Ok(page)
    }
}

fn label(shown: &mut Value, reference: &str, cuts: &[Cut]) {
    shown["_ref"] = reference.into();
    shown["_truncated"] = true.into();
    shown["_cuts"] = json!(cuts[..cuts.len().min(MOST_CUTS_LISTED)]);
    shown["_note"] =
        format!("This result was cut. Call gateway.get_result with ref \"{reference}\" for all of it.").into();
}

/// What all the cuts lie within, leaving aside text that only repeats the structured content.
fn main_path(result: &Value, cuts: &[Cut]) -> String {
    let structured = &result["structuredContent"];
    let repeats = |text: &Value| {
        let json = json_in(text);
        let mut parts = [structured].into_iter().chain(structured.as_object().into_iter().flat_map(Map::values));
        parts.any(|part| part == text || Some(part) == json.as_ref())
    };
    let is_repeat = |cut: &&Cut| cut.path.starts_with("/content/") && result.pointer(&cut.path).is_some_and(repeats);
    let has_structured_cut = cuts.iter().any(|cut| cut.path.starts_with("/structuredContent"));
    let own = cuts.iter().filter(|cut| !(has_structured_cut && is_repeat(cut)));
    let shared = own.map(|cut| cut.path.split('/').collect::<Vec<_>>()).reduce(|shared, steps| {
        shared.into_iter().zip(steps).take_while(|(a, b)| a == b).map(|(step, _)| step).collect()
    });
    shared.unwrap_or_default().join("/")
}

#[cfg(test)]
mod tests;
