//! What servers send.

use serde_json::Value;

use super::check::Shape::{self, *};
use super::check::{Member, may, needs};

const MAR_2025: &str = "2025-03-26";
const JUN_2025: &str = "2025-06-18";
const NOV_2025: &str = "2025-11-25";
const JUL_2026: &str = "2026-07-28";

const OBJECT: Shape = Object(&[]);
const ROLE: Shape = Word(&["user", "assistant"]);
const META: Member = may("_meta", OBJECT).since(JUN_2025);
const TITLE: Member = may("title", Text).since(JUN_2025);
const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";
const SUBSCRIPTION_ID: &str = "io.modelcontextprotocol/subscriptionId";

const ICON: Shape = Object(&[
    needs("src", Text),
    may("mimeType", Text),
    may("sizes", List(&Text)),
    may("theme", Word(&["light", "dark"])),
]);
const ICONS: Member = may("icons", List(&ICON)).since(NOV_2025);

/// What tools, prompts, resources and templates share.
const NAMED: Shape = Object(&[needs("name", Text), TITLE, may("description", Text), ICONS, META]);

const IMPLEMENTATION: Shape = Object(&[
    needs("name", Text),
    needs("version", Text),
    TITLE,
    ICONS,
    may("description", Text).since(NOV_2025),
    may("websiteUrl", Text).since(NOV_2025),
]);

const CHANGES: Member = may("listChanged", Flag);
const TASK_REQUESTS: Shape = Object(&[may("tools", Object(&[may("call", OBJECT)]))]);
const TASKS: Shape = Object(&[may("list", OBJECT), may("cancel", OBJECT), may("requests", TASK_REQUESTS)]);
const CAPABILITIES: Shape = Object(&[
    may("tools", Object(&[CHANGES])),
    may("prompts", Object(&[CHANGES])),
    may("resources", Object(&[CHANGES, may("subscribe", Flag)])),
    may("logging", OBJECT),
    may("completions", OBJECT).since(MAR_2025),
    may("tasks", TASKS).since(NOV_2025).through(NOV_2025),
    may("experimental", Map(&OBJECT)),
    may("extensions", Map(&OBJECT)).since(JUL_2026),
]);

const SCHEMA: Shape = Object(&[
    may("$schema", Text).since(NOV_2025),
    may("properties", Map(&OBJECT)).through(NOV_2025),
    may("required", List(&Text)).through(NOV_2025),
]);
const OF_OBJECTS: Member = needs("type", Word(&["object"]));
const HINTS: Shape = Object(&[
    may("title", Text),
    may("readOnlyHint", Flag),
    may("destructiveHint", Flag),
    may("idempotentHint", Flag),
    may("openWorldHint", Flag),
]);
const EXECUTION: Shape = Object(&[may("taskSupport", Word(&["forbidden", "optional", "required"]))]);
const TOOL: Shape = All(&[
    NAMED,
    Object(&[
        needs("inputSchema", All(&[Object(&[OF_OBJECTS]), SCHEMA])),
        may("outputSchema", All(&[Object(&[OF_OBJECTS.through(NOV_2025)]), SCHEMA])).since(JUN_2025),
        may("annotations", HINTS).since(MAR_2025),
        may("execution", EXECUTION).since(NOV_2025).through(NOV_2025),
    ]),
]);

const ANNOTATIONS: Member = may(
    "annotations",
    Object(&[may("audience", List(&ROLE)), may("priority", Fraction), may("lastModified", Text).since(JUN_2025)]),
);
const MIME_TYPE: Member = may("mimeType", Text);
const RESOURCE: Shape = All(&[NAMED, Object(&[needs("uri", Text), MIME_TYPE, may("size", Integer), ANNOTATIONS])]);
const TEMPLATE: Shape = All(&[NAMED, Object(&[needs("uriTemplate", Text), MIME_TYPE, ANNOTATIONS])]);
const CONTENTS: Shape =
    All(&[Object(&[needs("uri", Text), MIME_TYPE, META]), Either(&[may("text", Text), may("blob", Base64)])]);

const MEDIA: Shape = Object(&[needs("data", Base64), needs("mimeType", Text), ANNOTATIONS, META]);
const BLOCK: Shape = Tagged(&[
    may("text", Object(&[needs("text", Text), ANNOTATIONS, META])),
    may("image", MEDIA),
    may("audio", MEDIA).since(MAR_2025),
    may("resource", Object(&[needs("resource", CONTENTS), ANNOTATIONS, META])),
    may("resource_link", RESOURCE).since(JUN_2025),
]);

const ARGUMENT: Shape = Object(&[needs("name", Text), TITLE, may("description", Text), may("required", Flag)]);
const PROMPT: Shape = All(&[NAMED, Object(&[may("arguments", List(&ARGUMENT))])]);
const PROMPT_MESSAGE: Shape = Object(&[needs("role", ROLE), needs("content", BLOCK)]);
const COMPLETION: Shape = Object(&[
    needs("values", List(&Text)),
    needs("values", AtMost(100)).since(JUL_2026),
    may("total", Integer),
    may("hasMore", Flag),
]);

const TASK: Shape = Object(&[
    needs("taskId", Text),
    needs("status", Word(&["working", "input_required", "completed", "failed", "cancelled"])),
    may("statusMessage", Text),
    needs("createdAt", Text),
    needs("lastUpdatedAt", Text),
    needs("ttl", OrNull(&Integer)),
    may("pollInterval", Integer),
]);

const RESULT: Shape = Object(&[
    needs("resultType", Text).since(JUL_2026),
    may("_meta", Object(&[may(SERVER_INFO, IMPLEMENTATION).since(JUL_2026)])),
]);
const CACHED: Shape =
    Object(&[needs("ttlMs", Count).since(JUL_2026), needs("cacheScope", Word(&["public", "private"])).since(JUL_2026)]);
const CURSOR: Member = may("nextCursor", Text);
const GREETING: Shape = Object(&[needs("capabilities", CAPABILITIES), may("instructions", Text)]);
const INPUT_REQUEST: Shape =
    Object(&[needs("method", Word(&["elicitation/create", "sampling/createMessage", "roots/list"]))]);

pub fn result(revision: &str, method: &str, result: &Value) -> Shape {
    const INITIALIZE: Shape = Object(&[needs("protocolVersion", Text), needs("serverInfo", IMPLEMENTATION)]);
    const DISCOVER: Shape = Object(&[needs("supportedVersions", List(&Text))]);
    const TOOLS: Shape = Object(&[needs("tools", List(&TOOL)), CURSOR]);
    const CALL: Shape = Object(&[
        needs("content", List(&BLOCK)),
        may("isError", Flag),
        may("structuredContent", OBJECT).since(JUN_2025).through(NOV_2025),
    ]);
    const RESOURCES: Shape = Object(&[needs("resources", List(&RESOURCE)), CURSOR]);
    const TEMPLATES: Shape = Object(&[needs("resourceTemplates", List(&TEMPLATE)), CURSOR]);
    const READ: Shape = Object(&[needs("contents", List(&CONTENTS))]);
    const PROMPTS: Shape = Object(&[needs("prompts", List(&PROMPT)), CURSOR]);
    const GET: Shape = Object(&[needs("messages", List(&PROMPT_MESSAGE)), may("description", Text)]);
    const COMPLETE: Shape = Object(&[needs("completion", COMPLETION)]);
    const LISTEN: Shape = Object(&[needs("_meta", Object(&[needs(SUBSCRIPTION_ID, Id)]))]);
    const TASK_LIST: Shape = Object(&[needs("tasks", List(&TASK)), CURSOR]);
    const ASKS: Shape = Object(&[may("inputRequests", Map(&INPUT_REQUEST)), may("requestState", Text)]);

    let modern = revision >= JUL_2026;
    All(match method {
        _ if modern && result["resultType"] == "input_required" => &[RESULT, ASKS],
        "initialize" if !modern => &[RESULT, INITIALIZE, GREETING],
        "server/discover" if modern => &[RESULT, DISCOVER, GREETING, CACHED],
        "tools/list" => &[RESULT, TOOLS, CACHED],
        "tools/call" => &[RESULT, CALL],
        "resources/list" => &[RESULT, RESOURCES, CACHED],
        "resources/templates/list" => &[RESULT, TEMPLATES, CACHED],
        "resources/read" => &[RESULT, READ, CACHED],
        "prompts/list" => &[RESULT, PROMPTS, CACHED],
        "prompts/get" => &[RESULT, GET],
        "completion/complete" => &[RESULT, COMPLETE],
        "subscriptions/listen" if modern => &[RESULT, LISTEN],
        "tasks/get" | "tasks/cancel" if revision == NOV_2025 => &[RESULT, TASK],
        "tasks/list" if revision == NOV_2025 => &[RESULT, TASK_LIST],
        _ => &[RESULT],
    })
}

pub fn notification(revision: &str, method: &str) -> Option<Shape> {
    const NOTICE_META: Shape = Object(&[may(SUBSCRIPTION_ID, Id).since(JUL_2026)]);
    const NOTICE: Member = may("_meta", NOTICE_META).since(NOV_2025);
    const LIST_CHANGED: Shape = Object(&[may("_meta", NOTICE_META)]);
    const CANCELLED: Shape = Object(&[
        needs("requestId", Id).through(JUN_2025),
        may("requestId", Id),
        needs("requestId", Id).since(JUL_2026),
        may("reason", Text),
        NOTICE,
    ]);
    const PROGRESS: Shape = Object(&[
        needs("progressToken", Id),
        needs("progress", Number),
        may("total", Number),
        may("message", Text).since(MAR_2025),
        NOTICE,
    ]);
    const LEVEL: Shape = Word(&["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"]);
    const LOG: Shape = Object(&[needs("level", LEVEL), needs("data", Any), may("logger", Text), NOTICE]);
    const UPDATED: Shape = Object(&[needs("uri", Text), NOTICE]);
    const FILTER: Shape = Object(&[
        may("toolsListChanged", Flag),
        may("promptsListChanged", Flag),
        may("resourcesListChanged", Flag),
        may("resourceSubscriptions", List(&Text)),
    ]);
    const ACKNOWLEDGED: Shape = Object(&[needs("notifications", FILTER), NOTICE]);
    const TASK_STATUS: Shape = All(&[TASK, Object(&[NOTICE])]);
    const ELICITED: Shape = Object(&[needs("elicitationId", Text)]);

    Some(Object(match method.strip_prefix("notifications/")? {
        "tools/list_changed" | "prompts/list_changed" | "resources/list_changed" => {
            const { &[may("params", LIST_CHANGED)] }
        }
        "cancelled" => const { &[needs("params", CANCELLED)] },
        "progress" => const { &[needs("params", PROGRESS)] },
        "message" => const { &[needs("params", LOG)] },
        "resources/updated" => const { &[needs("params", UPDATED)] },
        "subscriptions/acknowledged" if revision >= JUL_2026 => const { &[needs("params", ACKNOWLEDGED)] },
        "tasks/status" if revision == NOV_2025 => const { &[needs("params", TASK_STATUS)] },
        "elicitation/complete" if revision == NOV_2025 => const { &[needs("params", ELICITED)] },
        _ => return None,
    }))
}
