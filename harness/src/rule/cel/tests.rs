use serde_json::json;

use super::*;

fn scope() -> Scope {
    let bindings = serde_json::from_value(json!({"read": {"tool": "get", "arguments": {"path": "at.path"}}})).unwrap();
    let mut scope = Scope::with_bindings(&bindings);
    scope.set("doc", json!({"n": 5, "none": null, "big": 9007199254740993_u64, "rows": [{"v": 1}, {"v": 2}]}));
    scope
}

#[test]
fn these_hold() {
    let truths = [
        "doc.n + 1 == 6 && doc.n == 5.0 && doc.none == null && has(doc.none) && !has(doc.other)",
        "doc.?other.orValue(1) == 1 && 'n' in doc && size(doc) == 4 && doc.rows[0] == {'v': 1} && {'v': 1} == doc.rows[0]",
        "doc.map(key, key).sort() == ['big', 'n', 'none', 'rows'] && type(doc) == map",
        "doc.rows.filter(row, row.v > 1)[0].v == 2 && doc.rows[0].transformMap(k, v, v + 1) == {'v': 2}",
        "doc.rows.transformMapEntry(i, row, i == 0 ? row : {}) == {'v': 1} && cel.bind(x, doc, x.n) == 5",
        "merge(doc.rows[0], {'v': null, 'w': 1}) == {'v': null, 'w': 1} && without({'a': 1, 'b': 2}, ['a']) == {'b': 2}",
        "at(doc, '/rows/1/v') == 2 && put({}, '/a/b', 1) == {'a': {'b': 1}} && leaves({'a': [1, []]}) == {'/a/0': 1, '/a/1': []}",
        "patch({'a': 1}, [{'op': 'replace', 'path': '/a', 'value': null}]) == {'a': null}",
        "same(1, 1.0) && !same(doc.big, 9007199254740992.0)",
        "differences({'a': 1, 'b': null}, {'a': 2, 'c': 3}) == ['/a: 1 became 2', '/b: null was lost', '/c: 3 was added']",
        "parseJson(toJson(doc)) == doc && !isJson('[NaN]') && hasBareNonFinite('[NaN]') && !hasBareNonFinite('[\"NaN\"]')",
        "size(schemaErrors(1, {'type': 'string'})) == 1 && simplest({'type': 'integer', 'minimum': 3}) == 3",
        "'abc'.matches('^a') && !matches('abc', '^b') && findAll('a1 b2', '[a-z]([0-9])') == ['1', '2'] && glob('ab', 'a*')",
        "mentions('use `limit`', 'limit') && !mentions('rate_limit', 'limit') && times('ab', 2) == 'abab'",
        "string(fromBase64(toBase64('é'))) == 'é' && !isBase64('!') && sha256('').startsWith('e3b0c442')",
        "unzip(zip({'a/b': 'text'})) == {'a/b': 'text'} && sliceBytes(b'abc', 1, 2) == b'b' && now() > 0",
        "bound('read') == 'get' && bound('read', 'path') == 'at.path' && bound('read', {'path': 1}) == {'at': {'path': 1}}",
        "math.greatest(1, 2) == 2 && lists.range(2) == [0, 1] && sets.contains([1, 2], [1]) && optional.of(1).hasValue()",
    ];
    for source in truths {
        let expression = Expression::new(source, 1);
        assert_eq!(expression.verify(&["doc".to_owned()].into()), Ok(()));
        assert!(expression.holds(&scope()).unwrap(), "{source}: {:?}", expression.explain(&scope()));
    }
}

#[test]
fn a_missing_key_is_an_error_and_not_null() {
    let error = Expression::new("doc.rows[0].w == null", 1).holds(&scope()).unwrap_err();
    assert_eq!(error.missing_key.as_deref(), Some("w"));
    assert!(Expression::new("1.0 / 0.0", 1).json(&scope()).is_err());
}

#[test]
fn misspelt_names_are_found_before_anything_runs() {
    let problem = |source| Expression::new(source, 1).verify(&["res".to_owned()].into()).unwrap_err();
    assert_eq!(problem("merg({}, {})"), "there is no function `merg`. Did you mean `merge`?");
    assert_eq!(problem("[1].all(x, x == ress)"), "`ress` is not defined here. Did you mean `res`?");
    assert_eq!(problem("res.outcom == 'ok'"), "`res` has no `outcom`. Did you mean `outcome`?");
    assert!(problem("1 +").contains("column"));
}

#[test]
fn a_failure_shows_the_values_to_blame() {
    let shown = |source| -> Vec<_> {
        Expression::new(source, 1).explain(&scope()).iter().map(|(name, value)| format!("{name} = {value}")).collect()
    };
    assert_eq!(shown("doc.n == 5 && size(doc.rows) > doc.n"), ["the left side = 2", "doc.n = 5"]);
    assert_eq!(shown("doc.rows == [{'v': 1}, {}]"), ["at /1/v = 2 on the left, absent on the right"]);
    assert_eq!(shown("doc.rows.all(row, row.v < 2)"), ["row.v = 2", r#"row = {"v":2}"#]);
    assert_eq!(shown("doc.rows[0].w == 1"), [r#"doc.rows[0] = {"v":1}"#]);
}
