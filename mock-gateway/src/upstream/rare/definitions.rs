//! The shop's tools, as they are listed.

use serde_json::{Value, json};

use super::catalog::KINDS;

fn closed(required: &[&str], properties: Value) -> Value {
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

fn integer(minimum: u64, maximum: u64, about: &str) -> Value {
    json!({"type": "integer", "minimum": minimum, "maximum": maximum, "description": about})
}

fn choice(values: &[&str], about: &str) -> Value {
    json!({"type": "string", "enum": values, "description": about})
}

fn string(longest: u64, about: &str) -> Value {
    json!({"type": "string", "maxLength": longest, "description": about})
}

/// A result whose fields are all numbers.
fn figures(names: &[&str]) -> Value {
    closed(names, names.iter().map(|name| (*name, json!({"type": "number"}))).collect())
}

fn reading(name: &str, description: &str, input: Value, output: Value) -> Value {
    let annotations = json!({"readOnlyHint": true, "openWorldHint": false});
    json!({
        "name": name, "description": description, "inputSchema": input, "outputSchema": output,
        "annotations": annotations,
    })
}

fn writing(name: &str, description: &str, input: Value, output: Value) -> Value {
    let mut tool = reading(name, description, input, output);
    tool["annotations"] = json!({
        "readOnlyHint": false, "destructiveHint": name == "close_basket", "idempotentHint": false,
        "openWorldHint": false,
    });
    tool
}

pub fn all() -> Vec<Value> {
    [catalog(), sums(), baskets()].concat()
}

fn catalog() -> Vec<Value> {
    let fields = json!({"name": {"type": "string"}, "price": {"type": "number"}, "stock": {"type": "number"}});
    let parts = json!({"type": "array", "items": closed(&["name", "price", "stock"], fields)});
    let search = json!({
        "query": string(64, "What to look for in the names of parts."),
        "match": choice(&["contains", "prefix", "exact"], "How a name is compared with the query."),
        "sort": choice(&["name", "price", "stock"], "What the results are ordered by."),
        "limit": integer(1, 50, "How many parts to return."),
        "offset": integer(0, 1 << 40, "How many matching parts to skip."),
    });
    let list = json!({
        "cursor": string(32, "Where to go on, as the previous page gave it."),
        "limit": integer(1, 20, "How many parts a page holds."),
    });
    let filter = json!({"$ref": "#/$defs/filter", "description": "Which parts count."});
    let filters = json!({"type": "array", "items": filter, "maxItems": 4, "description": "The conditions to join."});
    let mut count = closed(&["filter"], json!({"filter": filter}));
    count["$defs"] = json!({"filter": {"oneOf": [
        closed(&["kind"], json!({"kind": choice(&KINDS, "The sort of part that passes.")})),
        closed(&["all"], json!({"all": filters})),
        closed(&["any"], json!({"any": filters})),
        closed(&["not"], json!({"not": filter})),
    ]}});
    vec![
        reading(
            "search_stock",
            "Returns the parts in stock whose name matches a query. Use it to learn a part's price.",
            closed(&["query"], search),
            closed(&["parts", "total"], json!({"parts": parts, "total": {"type": "integer"}})),
        ),
        reading(
            "list_stock",
            "Returns every part in stock, a page at a time. Use it when you need them all.",
            closed(&[], list),
            closed(&["parts", "nextCursor"], json!({"parts": parts, "nextCursor": {"type": ["string", "null"]}})),
        ),
        reading(
            "count_stock",
            "Returns how many parts pass a nested filter. Use it when the parts themselves are not needed.",
            count,
            figures(&["count"]),
        ),
    ]
}

fn sums() -> Vec<Value> {
    let line = json!({
        "quantity": integer(1, 1000, "How many pieces are ordered."),
        "price": {"type": "number", "minimum": 0, "maximum": 100_000, "description": "What one piece costs."},
    });
    let order = json!({
        "lines": {
            "type": "array", "items": closed(&["quantity", "price"], line), "minItems": 1, "maxItems": 10,
            "description": "What is ordered, one entry for each part.",
        },
        "discountPercent": {"type": "number", "minimum": 0, "maximum": 100, "description": "Taken off the whole order."},
        "currency": choice(&["EUR", "USD", "JPY"], "Decides how the total is rounded."),
    });
    let date = |about: &str| json!({"type": "string", "format": "date", "description": about});
    let range = json!({
        "from": date("The day on which the range begins."),
        "to": date("The day on which the range ends."),
        "unit": choice(&["day", "week", "month"], "The period that is counted."),
    });
    let line_of_text = json!({
        "text": string(500, "What would be printed on the tag."),
        "width": integer(1, 200, "How many characters fit on the tag."),
    });
    let labels = json!({"labels": {"type": "object", "description": "Any names and values, nested or not."}});
    vec![
        reading(
            "quote_order",
            "Returns what an order would cost, after a discount. Use it before you fill a basket.",
            closed(&["lines"], order),
            figures(&["total"]),
        ),
        reading(
            "count_periods",
            "Returns the number of whole periods between two dates. Use it to plan deliveries.",
            closed(&["from", "to"], range),
            figures(&["count"]),
        ),
        reading(
            "measure_text",
            "Returns how many characters of a text fit on a shelf tag. Use it before printing one.",
            closed(&["text"], line_of_text),
            figures(&["kept", "cut"]),
        ),
        reading(
            "count_labels",
            "Returns how many values a set of nested labels holds. Use it to see whether they fit a tag.",
            closed(&["labels"], labels),
            figures(&["count"]),
        ),
    ]
}

fn baskets() -> Vec<Value> {
    let id = string(32, "The basket, as open_basket named it.");
    let line = json!({
        "basketId": id,
        "kind": choice(&KINDS, "The sort of part to add."),
        "quantity": integer(1, 1000, "How many pieces to add."),
    });
    let one_basket = closed(&["basketId"], json!({"basketId": id}));
    vec![
        writing(
            "open_basket",
            "Starts an empty basket and returns its id. Use it before adding any parts.",
            closed(&[], json!({"label": string(80, "A note of your own, such as the customer's name.")})),
            closed(&["id"], json!({"id": {"type": "string"}})),
        ),
        writing(
            "add_to_basket",
            "Puts parts into an open basket and returns its number of lines. Use it once for each sort of part.",
            closed(&["basketId", "kind"], line),
            figures(&["lines"]),
        ),
        reading(
            "read_basket",
            "Returns how many lines and pieces an open basket holds. Use it to check before closing.",
            one_basket.clone(),
            figures(&["lines", "pieces"]),
        ),
        writing(
            "close_basket",
            "Ends a basket for good and returns its number of lines. Use it when the order is complete.",
            one_basket,
            figures(&["lines"]),
        ),
    ]
}
