//! Every fault: its switch, its name, what it does and the rules that it fails.

use crate::Fault;

macro_rules! mistakes {
    ($($switch:ident $name:literal $about:literal $trips:tt)*) => {
        #[derive(Clone, Copy, PartialEq)]
        pub(in crate::scada) enum Mistake { $($switch),* }

        pub(super) const ALL: &[(Mistake, Fault)] = &[$((Mistake::$switch, Fault::new($name, $about, &$trips))),*];
    };
}

mistakes! {
    UnknownArgumentsIgnored "unknown-arguments-ignored"
        "Every tool ignores arguments that it does not take"
        ["strict.unknown-argument-refused", "scada.logs-suggests-contains", "scada.policy-explain-keys",
            "tools.rejects-invalid"]
    UnknownArgumentsIgnoredByOneTool "unknown-arguments-ignored-by-one-tool"
        "tag_browse alone ignores arguments that it does not take"
        ["strict.unknown-argument-refused", "tools.rejects-invalid"]
    UnknownNullIgnored "unknown-null-ignored"
        "An unknown argument passes if its value is null"
        ["strict.unknown-argument-refused"]
    UnknownUnderscoreIgnored "unknown-underscore-ignored"
        "Any argument that starts with an underscore passes, as _meta does"
        ["strict.unknown-argument-refused"]
    UnknownArgumentInOtherForm "unknown-argument-in-other-form"
        "An unknown argument and a missing one give different kinds of error"
        ["strict.unknown-argument-refused"]
    UnknownArgumentUnexplained "unknown-argument-unexplained"
        "The refusal of an unknown argument names nothing"
        ["strict.unknown-argument-explained", "scada.logs-suggests-contains", "scada.policy-explain-keys"]
    SuggestionMissingInOneTool "suggestion-missing-in-one-tool"
        "db_query lists its arguments, but suggests none"
        ["strict.unknown-argument-explained"]
    AcceptedNamesCut "accepted-names-cut"
        "A refusal lists only the first four accepted arguments"
        ["strict.unknown-argument-explained"]
    ValuesCheckedFirst "values-checked-first"
        "A bad value hides an unknown argument"
        ["strict.unknown-argument-first", "strict.unknown-argument-explained"]
    PermissionCheckedFirst "permission-checked-first"
        "A lack of permission hides an unknown argument"
        ["strict.unknown-argument-first"]
    TargetCheckedFirst "target-checked-first"
        "A missing target hides an unknown argument"
        ["strict.unknown-argument-first"]
    MetaRefused "meta-refused"
        "_meta among the arguments counts as unknown"
        ["strict.meta-allowed"]
    ObjectContentsPoliced "object-contents-policed"
        "api_call refuses keys inside its free-form body"
        ["strict.object-contents-free"]
    RefusalWithoutRemedy "refusal-without-remedy"
        "tag_read refuses without saying what to do"
        ["strict.refusal-has-remedy", "strict.refusal-has-remedy.field"]
    DryRunNotOffered "dry-run-not-offered"
        "gateway_call takes no dryRun"
        ["strict.dry-run-offered"]
    DryRunRefused "dry-run-refused"
        "tag_write declares dryRun, and refuses it"
        ["strict.dry-run-offered.accepted", "strict.dry-run-same-gates", "scada.policy-explain-echo.verdict"]
    DryRunWrites "dry-run-writes"
        "A dry run of project_resource_write writes"
        ["strict.dry-run-changes-nothing"]
    DryRunSkipsValidation "dry-run-skips-validation"
        "A dry run of project_resource_write accepts broken content"
        ["strict.dry-run-same-gates"]
    DryRunSkipsNameEcho "dry-run-skips-name-echo"
        "A dry run accepts a wrong repeat of the name"
        ["strict.dry-run-same-gates", "scada.gate-name-echo", "scada.gate-name-echo.project"]
    NonFiniteAsNull "non-finite-as-null"
        "NaN and the infinities become null"
        ["strict.non-finite-as-strings", "scada.non-finite", "tools.output-matches-schema"]
    NonFiniteBare "non-finite-bare"
        "tag_read writes NaN and the infinities as bare tokens"
        ["strict.non-finite-as-strings", "scada.non-finite", "protocol.strict-json", "tools.embedded-json-valid"]
    HistoryLosesSign "history-loses-sign"
        "tag_history alone turns -Infinity into Infinity"
        ["scada.non-finite"]
    NeighboursAsStrings "neighbours-as-strings"
        "db_query writes finite numbers as strings once a result has a NaN"
        ["scada.non-finite"]
    LogsShowKeys "logs-show-keys"
        "API keys are not masked in the log"
        ["strict.secrets-never-returned", "scada.logs-masked"]
    LogsMaskFirstOnly "logs-mask-first-only"
        "Only the first cookie of a log entry is masked"
        ["scada.logs-masked", "scada.logs-masked.planted"]
    LogsMaskUpperCaseOnly "logs-mask-upper-case-only"
        "A session id in a URL, where it is spelt jsessionid, is not masked"
        ["scada.logs-masked.planted"]
    LogsSuggestTyposOnly "logs-suggest-typos-only"
        "gateway_logs knows no synonyms of contains"
        ["scada.logs-suggests-contains"]
    RelayedCallsUnchecked "relayed-calls-unchecked"
        "A relayed call may have unknown arguments"
        ["scada.relayed-calls-checked"]
    ExplainIgnoresArgs "explain-ignores-args"
        "policy_explain ignores a key called args, and judges an empty call"
        ["scada.policy-explain-keys"]
    ExplainDropsNulls "explain-drops-nulls"
        "argumentsEvaluated lacks the arguments that were null"
        ["scada.policy-explain-echo"]
    ExplainIgnoresScope "explain-ignores-scope"
        "policy_explain allows a read that the key's scope then refuses"
        ["scada.policy-explain-echo.verdict"]
    InheritedWritable "inherited-writable"
        "A child can change what it only inherits"
        ["scada.gate-inherited"]
    InheritedGateParentOnly "inherited-gate-parent-only"
        "A child can change what it inherits from further up than its parent"
        ["scada.gate-inherited"]
    StandbyWritable "standby-writable"
        "A standby node takes changes"
        ["scada.gate-redundancy"]
    StandbyPassesDryRuns "standby-passes-dry-runs"
        "A standby node refuses changes, but passes their dry runs"
        ["scada.gate-redundancy"]
    NameEchoByPrefix "name-echo-by-prefix"
        "Anything that starts with the name confirms a deletion"
        ["scada.gate-name-echo", "scada.gate-name-echo.project"]
    TruncatedAtBound "truncated-at-bound"
        "db_query says truncated when the rows exactly fill the bound"
        ["scada.bounded-query"]
    TruncationUnreported "truncation-unreported"
        "db_query cuts rows and says that it did not"
        ["scada.bounded-query"]
    RowCountIncludesProbe "row-count-includes-probe"
        "rowCount counts the further row that db_query fetches to see whether there are more"
        ["scada.bounded-query"]
    GraphHidesSkipped "graph-hides-skipped"
        "The dependency graph does not say what it skipped"
        ["scada.bounded-graph", "scada.bounded-graph.generated"]
    GraphForgetsBrokenViews "graph-forgets-broken-views"
        "A view that is not JSON is neither parsed nor skipped"
        ["scada.bounded-graph.generated"]
    ApplyNotAtomic "apply-not-atomic"
        "A failed deploy_apply leaves what it had done so far"
        ["scada.bounded-apply"]
    LogsLoseLastEntry "logs-lose-last-entry"
        "hasMore is false when exactly one entry is left"
        ["scada.bounded-logs"]
    LogsPagesOverlap "logs-pages-overlap"
        "Each page of the log repeats the last entry of the one before"
        ["scada.bounded-logs"]
    LogsCursorDropsFilter "logs-cursor-drops-filter"
        "Only the first page of a search of the log is filtered"
        ["scada.bounded-logs"]
    LogsNeverEnd "logs-never-end"
        "An empty page of the log says that there is more"
        ["scada.logs-are-a-query"]
    LogsWaitForMatch "logs-wait-for-match"
        "A search of the log with no limit waits for lines to come"
        ["scada.logs-are-a-query"]
    OutOfScopeAsNotFound "out-of-scope-as-not-found"
        "A read outside the key's scope says not found"
        ["scada.scoped-read-refused"]
    ExistenceBeforeScope "existence-before-scope"
        "A project outside the key's scope shows whether it exists"
        ["scada.scoped-read-refused"]
    TagScopeFirstPathOnly "tag-scope-first-path-only"
        "tag_read checks the scope of its first path alone"
        ["scada.scoped-read-refused"]
    HistoryChecksFirstPathOnly "history-checks-first-path-only"
        "tag_history demands histprov of its first path alone"
        ["scada.history-path-required"]
    HistorySkipsLastPath "history-skips-last-path"
        "tag_history does not check the last of three or more paths"
        ["scada.history-path-required"]
    HistoryRefusalVague "history-refusal-vague"
        "tag_history refuses a tag path without pointing to history_browse"
        ["scada.history-path-required"]
    BrowseGivesTagPaths "browse-gives-tag-paths"
        "history_browse gives tag paths for the most deeply nested tags"
        ["scada.history-browse-round-trip"]
    ExportIncludesInherited "export-includes-inherited"
        "An export holds inherited resources"
        ["scada.export-own-only", "scada.export-own-only.generated"]
    ExportDropsOverrides "export-drops-overrides"
        "An export lacks the project's overrides"
        ["scada.export-own-only", "scada.export-own-only.generated"]
    ExportCountsOverrides "export-counts-overrides"
        "deploy-manifest.json counts overridden resources as excluded"
        ["scada.export-counts-inherited", "scada.export-counts-inherited.generated"]
    ExportNamesRootAncestor "export-names-root-ancestor"
        "deploy-manifest.json names the furthest ancestor, and not the parent"
        ["scada.export-counts-inherited", "scada.export-counts-inherited.generated"]
    DiffAlwaysMerged "diff-always-merged"
        "deploy_diff compares with the merged set, whatever it says"
        ["scada.diff-live-side", "scada.diff-live-side.generated"]
    DiffTakesZeroAsAbsent "diff-takes-zero-as-absent"
        "deploy_diff takes an inheritedExcluded of 0 for none"
        ["scada.diff-live-side", "scada.diff-live-side.generated"]
    DiffIgnoresAncestorScope "diff-ignores-ancestor-scope"
        "deploy_diff reads ancestors outside the key's scope"
        ["scada.ancestors-need-scope"]
    AncestorsParentOnly "ancestors-parent-only"
        "Only the parent has to be in the key's scope"
        ["scada.ancestors-need-scope"]
    DigestIgnored "digest-ignored"
        "deploy_apply says that it checked a digest, and did not"
        ["scada.apply-digest"]
    DigestPrefixOnly "digest-prefix-only"
        "deploy_apply compares only the first 16 digits of a digest"
        ["scada.apply-digest"]
    IntegrityAlwaysClaimed "integrity-always-claimed"
        "integrityChecked is true even without a digest"
        ["scada.apply-no-digest"]
    ScriptsUnvalidated "scripts-unvalidated"
        "project_resource_write takes broken scripts"
        ["scada.write-validates"]
    ApplyValidatesContent "apply-validates-content"
        "deploy_apply refuses a zip that holds broken content"
        ["scada.write-validates"]
    PatchDropsNulls "patch-drops-nulls"
        "view_patch drops every key whose value is null"
        ["scada.view-patch-keeps-nulls"]
    PatchDropsNestedNulls "patch-drops-nested-nulls"
        "view_patch drops null-valued keys in nested components alone"
        ["scada.view-patch-keeps-nulls"]
    PatchNullDeletes "patch-null-deletes"
        "A patch that sets null removes the key, as a merge patch would"
        ["scada.view-patch-keeps-nulls"]
    DuplicateFirstWins "duplicate-first-wins"
        "Of keys that share a name or a token, the first stays enabled"
        ["scada.duplicate-keys-disabled"]
    DuplicateTokensAllowed "duplicate-tokens-allowed"
        "Keys may share a token"
        ["scada.duplicate-keys-disabled"]
    BareEntryWithSlashUnwarned "bare-entry-with-slash-unwarned"
        "An allowlist entry such as security/ logs no warning"
        ["scada.bare-allowlist-warned"]
    ProfileWarnsOncePerKey "profile-warns-once-per-key"
        "Only a key's first pattern without a match logs a warning"
        ["scada.empty-profile-warned"]
    SettingsLastSaveWins "settings-last-save-wins"
        "A save from a stale version overwrites the settings"
        ["scada.settings-conflict", "scada.settings-conflict.restart"]
    SettingsVersionOutlivesRestart "settings-version-outlives-restart"
        "A version from before a restart is still accepted"
        ["scada.settings-conflict.restart"]
    EndpointsLoadAtOnce "endpoints-load-at-once"
        "A script endpoint becomes a tool without a restart"
        ["scada.script-endpoints-at-start"]
    GetOpensStream "get-opens-stream"
        "GET opens an event stream"
        ["scada.stateless"]
    ProfileCached "profile-cached"
        "A key's tool profile changes only with a restart"
        ["scada.stateless.profile"]
    LocalhostByForwardedFor "localhost-by-forwarded-for"
        "localhostOnly believes X-Forwarded-For"
        ["scada.peer-address"]
    BackoffByForwardedFor "backoff-by-forwarded-for"
        "The failed-login backoff believes X-Forwarded-For"
        ["scada.peer-address.backoff"]
    ApiCallBlocksReports "api-call-blocks-reports"
        "api_call does not reach report schedules"
        ["scada.api-call-reaches-rest"]
}
