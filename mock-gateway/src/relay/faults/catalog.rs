//! Every fault of the relay.

use serde_json::{Value, json};

use super::Mistake::{self, ChokesOn, DecodesInPieces, Inbound, Outbound};
use super::edits::{self, each, remove};
use crate::Fault;
use crate::fault::tripping;

const ARGUMENTS: &str = "/params/arguments";
const RESULT: &str = "/result";
const STRUCTURED: &str = "/result/structuredContent";
const TOOLS: &str = "/result/tools";

pub(super) fn all() -> Vec<(Fault, Mistake)> {
    [values(), listings(), results(), transport()].concat()
}

fn values() -> Vec<(Fault, Mistake)> {
    let numbers = tripping(&["relay.numbers-exact"]);
    let schemas = tripping(&["relay.numbers-exact.schemas"]);
    let absent = tripping(&["relay.nulls-kept.absent"]);
    let long = tripping(&["relay.text-exact.long"]);
    let nulls = tripping(&["relay.nulls-kept", "tools.rejects-invalid.leniency"]);
    let empties = tripping(&["relay.nulls-kept", "tools.output-matches-schema"]);
    let text = tripping(&["relay.text-exact"]);
    vec![
        numbers("rounds-arguments", "Reads integers in arguments as doubles", Inbound((ARGUMENTS, edits::round))),
        numbers("rounds-results", "Reads integers in results as doubles", Outbound((STRUCTURED, edits::round))),
        schemas("rounds-schemas", "Reads integers in schemas as doubles", Outbound((TOOLS, edits::round))),
        numbers("wraps-unsigned", "Reads integers in results as signed", Outbound((STRUCTURED, edits::wrap))),
        nulls("drops-nulls", "Leaves out arguments' null members", Inbound((ARGUMENTS, edits::drop_nulls))),
        empties("drops-empty", "Leaves out results' empty members", Outbound((STRUCTURED, edits::drop_empty))),
        empties("nulls-empty-lists", "Turns results' empty lists to null", Outbound((STRUCTURED, edits::null_lists))),
        absent("nulls-absent", "Sends null for a `value` that was left out", Inbound(("/params", edits::null_absent))),
        text("breaks-lines", "Turns U+2028 in results to a line feed", Outbound((RESULT, edits::break_lines))),
        text("loses-astral", "Replaces arguments' characters above U+FFFF", Inbound((ARGUMENTS, edits::lose_astral))),
        long("splits-characters", "Decodes each 64 KiB of a reply on its own", DecodesInPieces(64 * 1024)),
    ]
}

fn listings() -> Vec<(Fault, Mistake)> {
    let complete = tripping(&["relay.tools-complete"]);
    let kept = tripping(&["relay.definitions-kept"]);
    let unknown = tripping(&["relay.definitions-kept.unknown-fields"]);
    let unique = tripping(&["relay.tools-complete", "tools.names-consistent"]);
    let hints = tripping(&["relay.definitions-kept", "tools.annotations-present"]);
    let output = tripping(&["relay.definitions-kept", "tools.output-schema-present"]);
    let valid = tripping(&["relay.definitions-kept", "tools.schemas-valid"]);
    let listed = |edit| Outbound((TOOLS, edit));
    vec![
        complete("first-page-only", "Lists only the first page", Outbound((RESULT, edits::first_page_only))),
        complete("skips-last-tool", "Leaves out the very last tool", Outbound((RESULT, edits::skip_last_tool))),
        unique("repeats-tool", "Lists each page's last tool twice", listed(edits::repeat_last)),
        kept(
            "cuts-descriptions",
            "Lists only the first 100 characters of a description",
            listed(edits::cut_descriptions),
        ),
        hints("drops-annotations", "Lists no annotations", listed(|tools| each(tools, "annotations"))),
        output("drops-output-schema", "Lists no output schemas", listed(|tools| each(tools, "outputSchema"))),
        kept("drops-icons", "Lists no icons", listed(|tools| each(tools, "icons"))),
        kept("drops-tool-meta", "Lists no `_meta`", listed(|tools| each(tools, "_meta"))),
        valid("drops-defs", "Keeps only an input schema's type, properties and required", listed(edits::flatten)),
        unknown("drops-unknown-fields", "Lists only the fields that it knows", listed(edits::known_fields_only)),
    ]
}

fn results() -> Vec<(Fault, Mistake)> {
    let kept = tripping(&["relay.results-kept"]);
    let failure = tripping(&["relay.errors-kept"]);
    let flag = tripping(&[
        "relay.errors-kept",
        "relay.results-kept",
        "tools.output-matches-schema",
        "tools.rejects-invalid.leniency",
    ]);
    let output = tripping(&["relay.results-kept", "tools.output-matches-schema"]);
    let meta = tripping(&["relay.results-kept", "protocol.server-info"]);
    let data = tripping(&["relay.errors-kept.details", "protocol.unsupported-version"]);
    let details = tripping(&["relay.errors-kept.details"]);
    let result = |edit| Outbound((RESULT, edit));
    let error = |edit| Outbound(("/error", edit));
    vec![
        output("drops-structured", "Drops `structuredContent`", result(|result| remove(result, "structuredContent"))),
        meta("drops-result-meta", "Drops a result's `_meta`", result(|result| remove(result, "_meta"))),
        kept("drops-audio", "Drops audio blocks", Outbound(("/result/content", edits::drop_audio))),
        flag("drops-is-error", "Drops `isError`", result(|result| remove(result, "isError"))),
        failure("hides-errors", "Turns an application's error into a success", Outbound(("", edits::hide_error))),
        data("drops-error-data", "Drops an error's data", error(|error| remove(error, "data"))),
        details("renumbers-errors", "Gives every application error one code", Outbound(("/error/code", renumber))),
    ]
}

fn renumber(code: &mut Value) {
    if edits::is_application_code(code) {
        *code = json!(500);
    }
}

fn transport() -> Vec<(Fault, Mistake)> {
    let crosstalk = tripping(&["relay.no-crosstalk"]);
    let progress = tripping(&["relay.progress-and-cancel"]);
    let framing = tripping(&["relay.sse-framing", "tools.no-internal-errors"]);
    let token = tripping(&["relay.token-not-forwarded"]);
    vec![
        crosstalk("mixes-up-ids", "Gives two clients' calls with one id the same answer", Mistake::MixesUpIds),
        progress("drops-progress", "Passes on no progress", Outbound(("", edits::drop_progress))),
        progress("ignores-cancellation", "Passes on no cancellation", Mistake::IgnoresCancellation),
        framing("sse-needs-lf", "Cannot read an event stream with carriage returns", ChokesOn("\r")),
        framing("sse-needs-space", "Cannot read `data:` with no space after it", ChokesOn("data:{")),
        framing("sse-splits-at-u2028", "Takes U+2028 in an event for the end of a line", ChokesOn("\u{2028}")),
        token("forwards-token", "Sends the caller's Authorization header upstream", Mistake::ForwardsToken),
    ]
}
