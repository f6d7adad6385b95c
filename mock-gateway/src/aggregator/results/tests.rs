use serde_json::{Value, json};

use super::{Kept, Limits, Results};

fn text(text: impl ToString) -> Value {
    json!({"content": [{"type": "text", "text": text.to_string()}]})
}

fn rows(count: usize) -> Value {
    (0..count)
        .map(|number| json!({"number": number, "label": format!("Row {number}"), "pad": "x".repeat(20)}))
        .collect()
}

fn shielded(result: &Value) -> (Results, Value) {
    let results = Results::new(Limits::STATED);
    let shown = results.shield(result.as_object().unwrap().clone());
    (results, shown)
}

fn page(results: &Results, shown: &Value, mut query: Value) -> Result<Value, String> {
    query["ref"] = shown["_ref"].clone();
    results.page(&serde_json::from_value(query).unwrap()).map_err(|failure| failure.to_string())
}

/// The pages of a query, joined.
fn rebuilt(result: &Value, mut query: Value) -> Value {
    let (results, shown) = shielded(result);
    let (mut items, mut characters, mut offset) = (Vec::new(), String::new(), 0);
    loop {
        query["offset"] = offset.into();
        let page = page(&results, &shown, query.clone()).unwrap();
        items.extend(page["data"].as_array().cloned().unwrap_or_default());
        characters += page["data"].as_str().unwrap_or_default();
        offset += page["count"].as_u64().unwrap();
        if page["hasMore"] == false {
            assert_eq!(page["total"], offset);
            return if page["unit"] == "items" { items.into() } else { characters.into() };
        }
    }
}

#[test]
fn whatever_its_shape_a_result_is_cut_to_the_bound_and_can_be_rebuilt() {
    let wide: Value = (0..9000).map(|key| (format!("key {key}"), json!(key))).collect();
    let bushy = (0..7).fold(json!("leaf"), |below, _| json!([below, below, below, below]));
    let long_key = json!({"k".repeat(70_000): 1});
    let escaped = json!(vec!["\u{1}".repeat(8000); 3]);
    for structured in [wide, bushy, long_key, escaped, json!({"a/b~": rows(60), "c": "😀".repeat(9000)})] {
        let result = json!({"content": [], "structuredContent": structured});
        let (_, shown) = shielded(&result);
        assert!(shown.to_string().len() <= Limits::STATED.bytes && shown["content"].is_array());
        let whole = rebuilt(&result, json!({"path": ""}));
        assert_eq!(serde_json::from_str::<Value>(whole.as_str().unwrap()).unwrap(), result);
    }
}

#[test]
fn text_that_repeats_the_structured_content_is_not_paged_twice() {
    for (shown, structured, expected) in [
        (json!({"rows": rows(300)}).to_string(), json!({"rows": rows(300)}), rows(300)),
        (rows(70).to_string(), json!({"result": rows(70)}), rows(70)),
        ("é".repeat(9000), json!({"content": "é".repeat(9000)}), json!("é".repeat(9000))),
    ] {
        let mut result = text(shown);
        result["structuredContent"] = structured;
        assert_eq!(rebuilt(&result, json!({})), expected);
    }
}

#[test]
fn cut_json_is_still_json_and_cut_base64_is_still_base64() {
    let (_, shown) = shielded(&text(json!(vec!["x".repeat(3000); 5])));
    let kept: Value = serde_json::from_str(shown["content"][0]["text"].as_str().unwrap()).unwrap();
    assert_eq!((&kept[2]["_showing"], &kept[2]["_total"]), (&json!(2), &json!(5)));

    let image = json!({"content": [{"type": "image", "mimeType": "image/png", "data": "AAAA".repeat(3000)}]});
    assert_eq!(shielded(&image).1["content"][0]["data"], "");
    assert_eq!(rebuilt(&image, json!({})), image["content"][0]["data"]);
}

#[test]
fn a_list_inside_json_text_is_reached_by_path_or_by_asking_for_fields() {
    let inside = json!({"rows": rows(300), "tags": [1]});
    assert_eq!(rebuilt(&text(&inside), json!({})), inside.to_string());
    assert_eq!(rebuilt(&text(&inside), json!({"path": "/content/0/text/rows"})), rows(300));
    let query = json!({"fields": ["number", "absent"], "search": "ROW 299"});
    assert_eq!(rebuilt(&text(&inside), query), json!([{"number": 299}]));
}

#[test]
fn plain_text_is_searched_by_line_and_has_no_fields() {
    let log = text("fine\n".repeat(2000) + "ERROR one\r\nfine\nan error");
    assert_eq!(rebuilt(&log, json!({"search": "error"})), json!(["ERROR one", "an error"]));
    let (results, shown) = shielded(&log);
    assert!(page(&results, &shown, json!({"fields": ["a"]})).unwrap_err().contains("need a list"));
    assert!(page(&results, &shown, json!({"path": "content"})).unwrap_err().contains("nothing at `path` content"));
}

#[test]
fn a_page_is_bounded_in_bytes_but_always_makes_progress() {
    let items = json!(["x".repeat(40_000), "y".repeat(70_000), "a", "b"]);
    let (results, shown) = shielded(&text(&items));
    let counts = [0, 1, 2, 9].map(|offset| page(&results, &shown, json!({"offset": offset})).unwrap()["count"].take());
    assert_eq!(counts, [1, 1, 2, 0]);
}

#[test]
fn the_last_hundred_results_are_kept() {
    let large = text("x".repeat(8193));
    let (results, first) = shielded(&large);
    for _ in 0..100 {
        assert!(page(&results, &first, json!({"limit": 1})).is_ok());
        results.shield(large.as_object().unwrap().clone());
    }
    assert!(page(&results, &first, json!({})).unwrap_err().contains("not found or expired"));
}

#[test]
fn kept_results_may_hold_64_mib() {
    for (bytes, kept) in [(64 << 20, 2), ((64 << 20) + 1, 1)] {
        let results = Results::new(Limits::STATED);
        for bytes in [1, bytes - 1] {
            results.keep(Kept { reference: String::new(), result: Value::Null, bytes, main_path: String::new() });
        }
        assert_eq!(results.kept.lock().len(), kept);
    }
}
