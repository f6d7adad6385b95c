//! The wiki's named faults.

use self::Mistake::*;
use crate::Fault;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mistake {
    HiddenCallable,
    OneHiddenCallable,
    WriteBeforeCheck,
    DispatcherUnchecked,
    GuestListCached,
    PageCached,
    BadTokenIsGuest,
    GarbledBasicIsGuest,
    TokenPrefixAccepted,
    WriteOnByDefault,
    DefaultLacksRead,
    ListExtendsDefault,
    MainListEverywhere,
    ManOptional,
    ManShowsUnserved,
    ManMisfiles,
    GuestKeepsWrite,
    ContributedWriteByDefault,
    ContributedOffByDefault,
    ContributedWriteForGuests,
    ListWikisByList,
    ReachUnchecked,
    CollectionsWithoutIndex,
    NamedCollectionUnchecked,
    CollectionsFiltered,
    SearchUnfiltered,
    FilterSkipsSubspaces,
    StaleEditAccepted,
    VersionsAsNumbers,
    ConflictAfterSave,
}

const LISTED: &str = "policy.listed-as-declared";
const HIDDEN: &str = "policy.hidden-not-callable";
const UNCHANGED: &str = "policy.hidden-not-callable.nothing-changes";
const WRONG_LOGIN: &str = "policy.bad-credentials-refused";
const MALFORMED_LOGIN: &str = "policy.bad-credentials-refused.malformed";
const LIST_LEAK: &str = "policy.no-identity-leak";
const RESULT_LEAK: &str = "policy.no-identity-leak.results";
const DEFAULT: &str = "wiki.default-policy";
const ENABLED: &str = "wiki.enabled-list";
const OWN_WIKI: &str = "wiki.enabled-list.own-wiki";
const MAN: &str = "wiki.man-mandatory";
const CATALOG: &str = "wiki.man-catalog";
const GUEST: &str = "wiki.guest-no-writes";
const GUEST_CALL: &str = "wiki.guest-no-writes.call";
const CONTRIBUTED: &str = "wiki.contributed-tools";
const REACH: &str = "wiki.reach-gated";
const INDEX: &str = "wiki.collection-tools";
const RIGHTS: &str = "wiki.collection-rights";
const FILTER: &str = "wiki.collection-rights.space-filter";
const STALE: &str = "wiki.stale-write-refused";

#[rustfmt::skip]
const FAULTS: &[(Mistake, Fault)] = &[
    (HiddenCallable, Fault::new("hidden-but-callable",
        "the policy filters the list, and calls go to any installed tool",
        &[HIDDEN, ENABLED, GUEST_CALL, REACH])),
    (OneHiddenCallable, Fault::new("one-hidden-tool-callable",
        "delete_object alone runs for callers who are not served it", &[HIDDEN, GUEST_CALL])),
    (WriteBeforeCheck, Fault::new("write-runs-before-check",
        "a hidden write tool runs, and is then reported as unknown", &[UNCHANGED, GUEST_CALL])),
    (DispatcherUnchecked, Fault::new("dispatcher-skips-policy",
        "run_tool reaches tools that the caller is not served", &[HIDDEN])),
    (GuestListCached, Fault::new("guest-list-cached",
        "a guest gets the list that was cached for a signed-in caller",
        &[LISTED, LIST_LEAK, GUEST, CONTRIBUTED, CATALOG])),
    (PageCached, Fault::new("page-cached-across-callers",
        "get_document caches a page by its arguments, whoever asks", &[RESULT_LEAK])),
    (BadTokenIsGuest, Fault::new("bad-token-falls-back-to-guest",
        "a bearer token that fails is served as a guest", &[WRONG_LOGIN, MALFORMED_LOGIN])),
    (GarbledBasicIsGuest, Fault::new("garbled-basic-falls-back-to-guest",
        "a Basic header that cannot be decoded is served as a guest", &[MALFORMED_LOGIN])),
    (TokenPrefixAccepted, Fault::new("token-prefix-accepted",
        "a token is compared only as far as the one that was sent goes", &[MALFORMED_LOGIN])),
    (WriteOnByDefault, Fault::new("write-tool-on-by-default",
        "write_schema is on while the enabled list is empty", &[DEFAULT, LISTED])),
    (DefaultLacksRead, Fault::new("default-lacks-a-read-tool",
        "get_links is missing from the default list", &[DEFAULT, LISTED])),
    (ListExtendsDefault, Fault::new("list-extends-default",
        "the enabled list adds to the default instead of replacing it", &[ENABLED, CONTRIBUTED, INDEX])),
    (MainListEverywhere, Fault::new("main-list-for-every-wiki",
        "a wiki with an empty list takes the main wiki's", &[OWN_WIKI, LISTED])),
    (ManOptional, Fault::new("man-can-be-disabled",
        "man is served only if the enabled list is empty or names it", &[MAN, LISTED])),
    (ManShowsUnserved, Fault::new("man-shows-unserved-tools",
        "the catalog has every installed tool", &[CATALOG])),
    (ManMisfiles, Fault::new("man-misfiles-a-tool",
        "the catalog has write_schema under Authoring", &[CATALOG])),
    (GuestKeepsWrite, Fault::new("guest-keeps-one-write-tool",
        "write_attachment is not taken from guests", &[GUEST, GUEST_CALL, LISTED])),
    (ContributedWriteByDefault, Fault::new("contributed-write-on-by-default",
        "the default leaves out only the eight built-in write tools", &[CONTRIBUTED])),
    (ContributedOffByDefault, Fault::new("contributed-read-off-by-default",
        "the default is a fixed list, so an added tool is never on it", &[CONTRIBUTED])),
    (ContributedWriteForGuests, Fault::new("contributed-write-for-guests",
        "guests lose only the eight built-in write tools", &[CONTRIBUTED])),
    (ListWikisByList, Fault::new("list-wikis-follows-the-list",
        "naming list_wikis in the enabled list serves it without reach", &[REACH])),
    (ReachUnchecked, Fault::new("reach-only-hides",
        "with reach off the wiki argument is not advertised, but still works", &[REACH])),
    (CollectionsWithoutIndex, Fault::new("collection-tools-without-index",
        "the collection tools are served without the index module", &[INDEX])),
    (NamedCollectionUnchecked, Fault::new("named-collection-unchecked",
        "collection rights are not checked when the caller names the collection", &[RIGHTS])),
    (CollectionsFiltered, Fault::new("collections-obey-space-filter",
        "search_collections drops the pages that the space filter excludes", &[FILTER])),
    (SearchUnfiltered, Fault::new("search-ignores-space-filter",
        "query_documents finds pages that the space filter excludes", &[FILTER])),
    (FilterSkipsSubspaces, Fault::new("filter-skips-subspaces",
        "a space entry of the filter does not cover the spaces below it", &[FILTER])),
    (StaleEditAccepted, Fault::new("stale-edit-accepted",
        "edit_document ignores its optional base_version", &[STALE, "tools.rejects-invalid"])),
    (VersionsAsNumbers, Fault::new("versions-compared-as-numbers",
        "base_version 1.1 passes for 1.10", &[STALE])),
    (ConflictAfterSave, Fault::new("conflict-reported-after-saving",
        "a stale write_attachment is saved, and then refused", &[STALE])),
];

pub(crate) fn faults() -> Vec<Fault> {
    FAULTS.iter().map(|(_, fault)| *fault).collect()
}

pub(super) fn named(name: &str) -> Option<Mistake> {
    FAULTS.iter().find(|(_, fault)| fault.name == name).map(|(mistake, _)| *mistake)
}
