//! Every fault, with the rules that it trips.

use serde_json::json;

use super::Mistake::{self, Arguments, Failure, Shield, Success};
use super::edits::{self, remove};
use super::{DESCRIBE, GET_RESULT, INVOKE, INVOKE_ASYNC, INVOKE_STATUS, SEARCH, STATUS};
use crate::Fault;
use crate::aggregator::results::Limits;
use crate::fault::tripping;

pub(super) fn all() -> Vec<(Fault, Mistake)> {
    [searching(), describing(), invoking(), shielding(), jobs(), fleet()].concat()
}

fn searching() -> Vec<(Fault, Mistake)> {
    let defers = tripping(&["aggregator.search-defers-schemas"]);
    let ranks = tripping(&["aggregator.search-ranks"]);
    let lists = tripping(&["aggregator.search-lists-all"]);
    let limits = tripping(&["aggregator.limits-hold", "tools.rejects-invalid"]);
    vec![
        defers("hits-carry-schemas", "Puts a schema in every hit", Success(SEARCH, edits::attach_schemas)),
        defers("no-field-names", "Leaves `fieldNames` empty", Success(SEARCH, edits::empty_field_names)),
        ranks("hits-by-name", "Orders hits by name, not by score", Success(SEARCH, edits::sort_by_name)),
        ranks("no-typos", "Finds only what holds the query as typed", Success(SEARCH, edits::match_whole_query)),
        lists("first-page-only", "Reads only an upstream's first page of tools", Mistake::FirstPageOnly),
        lists("silent-cut", "Does not say that there are more hits", Success(SEARCH, edits::hide_cut)),
        limits("negative-limit", "Gives every hit for a negative limit", Mistake::NegativeLimit),
    ]
}

fn describing() -> Vec<(Fault, Mistake)> {
    let exact = tripping(&["aggregator.describe-exact"]);
    let wide = tripping(&["aggregator.describe-exact.wide-integers"]);
    let context = tripping(&["aggregator.context-saved", "protocol.header-annotations-valid"]);
    let described = |edit| Success(DESCRIBE, edit);
    vec![
        exact("drops-defs", "Drops a schema's `$defs`", described(|_, tool| remove(&mut tool["inputSchema"], "$defs"))),
        wide("rounds-schemas", "Reads integers in schemas as doubles", described(|_, tool| edits::round(tool))),
        context("inlines-catalog", "Puts every upstream definition in its own list", Mistake::InlinesCatalog),
    ]
}

fn invoking() -> Vec<(Fault, Mistake)> {
    let faithful = tripping(&["aggregator.invoke-faithful"]);
    let wide = tripping(&["aggregator.invoke-faithful.wide-integers"]);
    let visible = tripping(&["aggregator.upstream-error-visible"]);
    let exit = tripping(&["aggregator.upstream-error-visible.exit"]);
    let retry = tripping(&["aggregator.upstream-error-visible.retry"]);
    let handles = tripping(&["aggregator.unknown-handles"]);
    let result = |edit| Success(INVOKE, edit);
    vec![
        faithful("drops-nulls", "Leaves out arguments' null members", Arguments(INVOKE, edits::drop_nulls)),
        faithful("drops-result-nulls", "Leaves out results' null members", result(|_, it| edits::drop_nulls(it))),
        wide("rounds-arguments", "Reads integers in arguments as doubles", Arguments(INVOKE, edits::round)),
        visible("hides-tool-errors", "Makes a success of an `isError` result", Failure(INVOKE, edits::wrap_tool_error)),
        visible("drops-cause", "Does not pass on an upstream's error", Failure(INVOKE, edits::drop_upstream_error)),
        exit("hides-exit", "Gives an empty success when an upstream exits", Failure(INVOKE, edits::hide_exit)),
        retry("no-retry-hint", "Does not say whether a retry can help", Failure(INVOKE, edits::drop_retry_hint)),
        handles("nameless-refusal", "Does not say which job is unknown", Failure(INVOKE_STATUS, edits::drop_name)),
        handles("unknown-ref-is-empty", "Gives an empty page for any ref", Failure(GET_RESULT, edits::empty_page)),
    ]
}

fn shielding() -> Vec<(Fault, Mistake)> {
    let bounds = tripping(&["aggregator.shield-bounds"]);
    let lossless = tripping(&["aggregator.result-lossless"]);
    let projection = tripping(&["aggregator.result-projection"]);
    let both = tripping(&["aggregator.result-lossless", "aggregator.result-projection"]);
    let unsummed = Limits { bytes: usize::MAX, ..Limits::STATED };
    let asked = |edit| Arguments(GET_RESULT, edit);
    vec![
        bounds("no-total-bound", "Cuts lists and strings, but not their sum", Shield(unsummed)),
        both("pages-blocks", "Pages content blocks, not their rows", asked(|it| it["path"] = json!("/content"))),
        lossless("skips-at-pages", "Counts offsets from 1 after the first page", asked(edits::skip_one_at_each_page)),
        projection("ignores-fields", "Gives every key, whatever `fields` says", asked(|it| remove(it, "fields"))),
        projection("ignores-search", "Gives every item, whatever `search` says", asked(|it| remove(it, "search"))),
        projection("total-of-page", "Counts only one page's matches", Success(GET_RESULT, edits::count_page_as_total)),
    ]
}

fn jobs() -> Vec<(Fault, Mistake)> {
    let jobs = tripping(&["aggregator.async-jobs"]);
    let at_once = tripping(&["aggregator.async-jobs.at-once"]);
    let priority = tripping(&["aggregator.async-jobs.priority"]);
    let status = |edit| Success(INVOKE_STATUS, edit);
    vec![
        jobs("job-hides-error", "Reports a failed job as completed", status(edits::complete_failed_job)),
        jobs("job-drops-result", "Reports a job without its result", status(|_, job| remove(job, "result"))),
        at_once("awaits-jobs", "Answers `invoke_async` only when the job has ended", Mistake::AwaitsJobs),
        priority("ignores-priority", "Runs jobs as they came", Arguments(INVOKE_ASYNC, |it| remove(it, "priority"))),
    ]
}

fn fleet() -> Vec<(Fault, Mistake)> {
    let disabled = tripping(&["aggregator.disabled-unreachable"]);
    let counts = tripping(&["aggregator.status-true"]);
    let path = tripping(&["aggregator.status-true.config-path"]);
    let reload = tripping(&["aggregator.status-true.reload"]);
    let exit = tripping(&["aggregator.status-true.exit"]);
    let shared = tripping(&["aggregator.upstreams-shared"]);
    let status = |edit| Success(STATUS, edit);
    vec![
        disabled("ignores-enabled", "Starts and lists disabled servers", Mistake::EnablesAll),
        disabled("starts-disabled", "Starts a disabled server when it is called", Mistake::StartsDisabledOnDemand),
        counts("zero-tool-counts", "Reports servers with no tools", status(edits::zero_tool_counts)),
        path(
            "default-path",
            "Reports the default config path",
            status(|_, it| it["configPath"] = json!("config.json")),
        ),
        reload("stale-reload-time", "Never notes a reload", status(|_, it| it["lastReloadTimestamp"] = json!(0))),
        exit("misses-exit", "Takes an upstream that has exited for connected", Mistake::MissesExit),
        shared("process-per-call", "Starts an upstream anew for every caller", Mistake::ProcessPerCall),
    ]
}
