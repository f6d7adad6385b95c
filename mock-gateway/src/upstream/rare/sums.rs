//! The tools that work out an answer from their arguments alone.

use jiff::Unit;
use jiff::civil::Date;
use serde_json::{Value, json};

use super::{Answer, items, text, whole};

pub fn quote(args: &Value) -> Answer {
    let number = |value: &Value| value.as_f64().unwrap_or(0.0);
    let sum: f64 = items(&args["lines"]).iter().map(|line| number(&line["quantity"]) * number(&line["price"])).sum();
    let cents = if args["currency"] == "JPY" { 1.0 } else { 100.0 };
    Ok(json!({"total": (sum * (1.0 - number(&args["discountPercent"]) / 100.0) * cents).round() / cents}))
}

pub fn periods(args: &Value) -> Answer {
    let date = |name: &str| text(&args[name]).parse::<Date>().ok();
    let unit = match text(&args["unit"]) {
        "month" => Unit::Month,
        "week" => Unit::Week,
        _ => Unit::Day,
    };
    let span = date("from").zip(date("to")).and_then(|(from, to)| from.until((unit, to)).ok());
    let span = span.ok_or("`from` and `to` must be dates. Use the form 2030-01-31.")?;
    let count = match unit {
        Unit::Month => span.get_months(),
        Unit::Week => span.get_weeks(),
        _ => span.get_days(),
    };
    Ok(json!({"count": count}))
}

pub fn measure(args: &Value) -> Answer {
    let (text, width) = (text(&args["text"]), whole(&args["width"]).unwrap_or(80));
    let length = text.chars().count();
    Ok(json!({"kept": length.min(width), "cut": length.saturating_sub(width)}))
}

pub fn labels(args: &Value) -> Answer {
    fn leaves(value: &Value) -> usize {
        value.as_object().map_or(1, |fields| fields.values().map(leaves).sum())
    }
    Ok(json!({"count": leaves(&args["labels"])}))
}
