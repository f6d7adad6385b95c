//! Twenty mistakes, each of which shows only on a rare input.

use serde_json::Value;

use super::baskets::Baskets;
use super::{catalog, items, text, whole};

/// How a mistake shows.
#[derive(Clone, Copy)]
pub enum Effect {
    Exit,
    /// The call fails with -32603 and this message.
    Throw(&'static str),
    /// This field of the result is null, as a NaN or an undefined value becomes.
    Null(&'static str),
}

impl Effect {
    pub fn trips(self) -> &'static [&'static str] {
        match self {
            Self::Exit => &["tools.survives-valid"],
            Self::Throw(_) => &["tools.no-internal-errors"],
            Self::Null(_) => &["tools.output-matches-schema"],
        }
    }
}

pub struct Mistake {
    pub name: &'static str,
    pub about: &'static str,
    pub tool: &'static str,
    /// Given the arguments, and the baskets as they are before the call.
    pub when: fn(&Value, &Baskets) -> bool,
    pub effect: Effect,
}

pub const MISTAKES: &[Mistake] = &[
    // One boundary.
    Mistake {
        name: "rare-limit-at-maximum",
        about: "A search writes one past its buffer when the limit is the largest allowed",
        tool: "search_stock",
        when: |args, _| whole(&args["limit"]) == Some(50),
        effect: Effect::Exit,
    },
    Mistake {
        name: "rare-offset-past-32-bits",
        about: "An offset is read into a signed 32-bit integer",
        tool: "search_stock",
        when: |args, _| whole(&args["offset"]) >= Some(1 << 31),
        effect: Effect::Throw("value out of range for int32"),
    },
    Mistake {
        name: "rare-leap-day",
        about: "Date arithmetic fails from the 29th of February",
        tool: "count_periods",
        when: |args, _| text(&args["from"]).ends_with("-02-29"),
        effect: Effect::Throw("day is out of range for month"),
    },
    Mistake {
        name: "rare-longest-order",
        about: "An order with as many lines as are allowed has no total",
        tool: "quote_order",
        when: |args, _| items(&args["lines"]).len() == 10,
        effect: Effect::Null("total"),
    },
    Mistake {
        name: "rare-integer-with-point",
        about: "An integer written as 30.0 is used as a float",
        tool: "measure_text",
        when: |args, _| args["width"].is_f64(),
        effect: Effect::Throw("slice indices must be integers"),
    },
    Mistake {
        name: "rare-astral-character",
        about: "A character that needs two UTF-16 units ends the server",
        tool: "measure_text",
        when: |args, _| text(&args["text"]).chars().any(|letter| letter.len_utf16() == 2),
        effect: Effect::Exit,
    },
    // Two arguments together.
    Mistake {
        name: "rare-sorted-single-result",
        about: "Sorting by stock compares with a second result when only one is asked for",
        tool: "search_stock",
        when: |args, _| args["sort"] == "stock" && whole(&args["limit"]) == Some(1),
        effect: Effect::Throw("cannot read properties of undefined"),
    },
    Mistake {
        name: "rare-prefix-as-pattern",
        about: "A prefix search takes the query as a regular expression, which a bracket breaks",
        tool: "search_stock",
        when: |args, _| args["match"] == "prefix" && text(&args["query"]).contains(['(', '[']),
        effect: Effect::Throw("invalid regular expression"),
    },
    Mistake {
        name: "rare-free-order-in-yen",
        about: "Rounding to whole yen divides by what is left after the discount",
        tool: "quote_order",
        when: |args, _| args["currency"] == "JPY" && args["discountPercent"].as_f64() == Some(100.0),
        effect: Effect::Null("total"),
    },
    Mistake {
        name: "rare-empty-range-of-weeks",
        about: "Counting weeks between a date and itself divides by zero",
        tool: "count_periods",
        when: |args, _| args["unit"] == "week" && args["from"] == args["to"],
        effect: Effect::Throw("division by zero"),
    },
    Mistake {
        name: "rare-text-fills-width",
        about: "A text of several characters that is exactly as long as the width is read past its end",
        tool: "measure_text",
        when: |args, _| {
            whole(&args["width"]).is_some_and(|width| width > 1 && text(&args["text"]).chars().count() == width)
        },
        effect: Effect::Exit,
    },
    // Depth.
    Mistake {
        name: "rare-bulk-line-without-price",
        about: "A line with the largest quantity and a price of zero has no bulk rate",
        tool: "quote_order",
        when: |args, _| {
            let is_odd = |line: &Value| whole(&line["quantity"]) == Some(1000) && line["price"].as_f64() == Some(0.0);
            items(&args["lines"]).iter().any(is_odd)
        },
        effect: Effect::Throw("no bulk rate for this line"),
    },
    Mistake {
        name: "rare-deep-filter",
        about: "A filter nested six deep overflows a fixed stack",
        tool: "count_stock",
        when: |args, _| filters(&args["filter"], 1).iter().any(|(_, depth)| *depth >= 6),
        effect: Effect::Exit,
    },
    Mistake {
        name: "rare-negated-alternative",
        about: "A filter with `not` directly inside `any` has no plan",
        tool: "count_stock",
        when: |args, _| {
            let negates = |filter: &Value| items(&filter["any"]).iter().any(|inner| inner.get("not").is_some());
            filters(&args["filter"], 1).iter().any(|(filter, _)| negates(filter))
        },
        effect: Effect::Throw("unreachable plan node"),
    },
    Mistake {
        name: "rare-prototype-key",
        about: "A key named `__proto__` replaces the result's prototype",
        tool: "count_labels",
        when: |args, _| args["labels"].get("__proto__").is_some(),
        effect: Effect::Null("count"),
    },
    // A live handle.
    Mistake {
        name: "rare-read-after-close",
        about: "Reading a basket that was closed uses freed memory",
        tool: "read_basket",
        when: |args, baskets| baskets.find(args).is_some_and(|basket| basket.closed),
        effect: Effect::Exit,
    },
    Mistake {
        name: "rare-fifth-line",
        about: "A basket's lines are not moved when the fifth is added",
        tool: "add_to_basket",
        when: |args, baskets| baskets.find(args).is_some_and(|basket| !basket.closed && basket.lines.len() == 4),
        effect: Effect::Throw("index out of bounds"),
    },
    Mistake {
        name: "rare-stored-quote",
        about: "A basket's label is pasted into a query when the basket is closed",
        tool: "close_basket",
        when: |args, baskets| baskets.find(args).is_some_and(|basket| basket.label.contains('\'')),
        effect: Effect::Throw("unterminated string literal"),
    },
    Mistake {
        name: "rare-largest-quantity-stored",
        about: "A basket that holds the largest quantity of a part has no count",
        tool: "read_basket",
        when: |args, baskets| baskets.find(args).is_some_and(|basket| basket.lines.iter().any(|line| line.1 == 1000)),
        effect: Effect::Null("pieces"),
    },
    Mistake {
        name: "rare-last-page",
        about: "The last of several pages makes its cursor from a part that is not there",
        tool: "list_stock",
        when: |args, _| catalog::page(args).is_some_and(|page| page.start > 0 && page.end == catalog::SIZE),
        effect: Effect::Throw("cannot read properties of undefined"),
    },
];

/// A filter and all those inside it, each with its depth.
fn filters(filter: &Value, depth: usize) -> Vec<(&Value, usize)> {
    let inner = items(&filter["all"]).iter().chain(items(&filter["any"])).chain(filter.get("not"));
    inner.flat_map(|inner| filters(inner, depth + 1)).chain([(filter, depth)]).collect()
}
