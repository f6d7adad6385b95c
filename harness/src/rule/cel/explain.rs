//! Finds the values that show why an expression does not hold.

use cel::IdedExpr;
use cel::common::ast::{CallExpr, ComprehensionExpr, Expr, operators};
use serde_json::Value;

use super::datum::to_json;
use super::{Datum, Scope, resolve, syntax};
use crate::wire::json::differences;

const MOST_VALUES: usize = 8;

pub fn why_not(tree: &IdedExpr, scope: &Scope) -> Vec<(String, String)> {
    let specific = match &tree.expr {
        Expr::Call(call) => in_call(call, scope),
        Expr::Comprehension(fold) => in_all(fold, scope),
        _ => None,
    };
    let mut values = specific.unwrap_or_else(|| variables(tree, scope));
    values.truncate(MOST_VALUES);
    values
}

fn json(tree: &IdedExpr, scope: &Scope) -> Option<Value> {
    resolve(tree, scope, to_json).ok()?.ok()
}

fn holds(tree: &IdedExpr, scope: &Scope) -> bool {
    json(tree, scope) == Some(Value::Bool(true))
}

fn in_call(call: &CallExpr, scope: &Scope) -> Option<Vec<(String, String)>> {
    use operators::{EQUALS, GREATER, GREATER_EQUALS, IN, LESS, LESS_EQUALS, LOGICAL_AND, NOT_EQUALS};
    let ([left, right], name) = (<&[_; 2]>::try_from(&call.args[..]).ok()?, &*call.func_name);
    if name == LOGICAL_AND {
        return Some(why_not(if holds(left, scope) { right } else { left }, scope));
    }
    if ![EQUALS, "same", NOT_EQUALS, LESS, LESS_EQUALS, GREATER, GREATER_EQUALS, IN].contains(&name) {
        return None;
    }
    let (a, b) = (json(left, scope)?, json(right, scope)?);
    if [EQUALS, "same"].contains(&name) && (a.is_object() && b.is_object() || a.is_array() && b.is_array()) {
        let shown = |side: Option<&Value>| side.map_or("absent".into(), Value::to_string);
        let row =
            |(pointer, a, b)| (format!("at {pointer}"), format!("{} on the left, {} on the right", shown(a), shown(b)));
        return Some(differences(&a, &b).into_iter().map(row).collect());
    }
    let sides = [("the left side", left, a), ("the right side", right, b)];
    let varying = sides.into_iter().filter(|(_, tree, _)| !syntax::uses(tree).paths.is_empty());
    Some(varying.map(|(side, tree, value)| (syntax::path(tree).unwrap_or(side.into()), value.to_string())).collect())
}

/// For `list.all(entry, ...)`: the first entry for which it does not hold.
fn in_all(fold: &ComprehensionExpr, scope: &Scope) -> Option<Vec<(String, String)>> {
    let Expr::Call(step) = &fold.loop_step.expr else { return None };
    let condition =
        step.args.get(1).filter(|_| step.func_name == operators::LOGICAL_AND && fold.iter_var2.is_none())?;
    let mut scope = scope.clone();
    for entry in resolve(&fold.iter_range, &scope, Datum::copied).ok()?.ok()?.items()? {
        scope.set(fold.iter_var.clone(), entry.clone());
        if !holds(condition, &scope) {
            let mut values = why_not(condition, &scope);
            if !values.iter().any(|(name, _)| *name == fold.iter_var) {
                values.extend(entry.json().map(|entry| (fold.iter_var.clone(), entry.to_string())));
            }
            return Some(values);
        }
    }
    None
}

/// Each variable that it reads, as far as its path leads.
fn variables(tree: &IdedExpr, scope: &Scope) -> Vec<(String, String)> {
    let mut values: Vec<(String, String)> = Vec::new();
    for (_, path) in syntax::uses(tree).paths {
        let ancestors = std::iter::successors(Some(path), |path| match &path.expr {
            Expr::Select(select) => Some(&*select.operand),
            Expr::Call(index) => index.args.first(),
            _ => None,
        });
        let found = { ancestors }.find_map(|path| Some((syntax::path(path)?, json(path, scope)?.to_string())));
        // The exchange is shown anyway.
        values.extend(found.filter(|found| found.0 != "res" && !values.contains(found)));
    }
    values
}
