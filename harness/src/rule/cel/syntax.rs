//! What an expression's tree refers to.

use cel::common::ast::{CallExpr, EntryExpr, Expr, LiteralValue, operators};
use cel::parser::PrattParser;
use cel::{IdedExpr, ParseErrors};

use super::{ENV, functions};

const TYPE_NAMES: [&str; 11] =
    ["bool", "bytes", "double", "int", "list", "map", "null_type", "optional_type", "string", "type", "uint"];

const MOST_NESTING: u16 = 32;
/// This also bounds the depth of a chain such as `a + b + c`.
const MOST_BYTES: usize = 4_000;

pub fn parse(source: &str) -> Result<IdedExpr, String> {
    if source.len() > MOST_BYTES {
        return Err(format!("it is longer than {MOST_BYTES} bytes; split it with `let`"));
    }
    let first = |errors: ParseErrors| {
        errors.errors.first().map(|error| format!("{} (column {})", error.msg, error.pos.1)).unwrap_or_default()
    };
    let quick = PrattParser::new().enable_optional_syntax(true).max_recursion_depth(MOST_NESTING);
    let mut tree = quick.parse(source).map_err(first)?;
    // Only the far slower parser knows the extensions' macros, which the quick one takes for unknown functions.
    // It also takes milliseconds to start, so the default profiles do without them.
    if !uses(&tree).unknown_functions.is_empty() {
        tree = ENV.parser().parse(source).map_err(first)?;
    }
    cache_patterns(&mut tree);
    Ok(tree)
}

/// The standard `matches` compiles its pattern on every call, which an invariant cannot afford.
fn cache_patterns(tree: &mut IdedExpr) {
    match &mut tree.expr {
        Expr::Call(call) => {
            if call.func_name == "matches" {
                call.func_name = functions::MATCHES.into();
                call.args.splice(..0, call.target.take().map(|target| *target));
            }
            call.target.as_deref_mut().into_iter().chain(&mut call.args).for_each(cache_patterns);
        }
        Expr::Comprehension(fold) => {
            let parts = [&mut fold.iter_range, &mut fold.accu_init, &mut fold.loop_step, &mut fold.result];
            parts.into_iter().for_each(cache_patterns);
        }
        Expr::List(list) => list.elements.iter_mut().for_each(cache_patterns),
        _ => {}
    }
}

/// `res.data.rows[0]`, if the tree is no more than that.
pub fn path(tree: &IdedExpr) -> Option<String> {
    match &tree.expr {
        Expr::Ident(name) => Some(name.clone()),
        Expr::Select(select) if !select.test => Some(format!("{}.{}", path(&select.operand)?, select.field)),
        Expr::Call(CallExpr { func_name, args, .. }) if func_name == operators::INDEX => {
            let index = match &args.get(1)?.expr {
                Expr::Literal(LiteralValue::Int(index)) => index.inner().to_string(),
                Expr::Literal(LiteralValue::String(key)) => format!("'{}'", key.inner()),
                _ => return None,
            };
            Some(format!("{}[{index}]", path(args.first()?)?))
        }
        _ => None,
    }
}

#[derive(Default)]
pub struct Uses<'a> {
    /// The longest paths that start at a variable from outside.
    pub paths: Vec<(String, &'a IdedExpr)>,
    pub unknown_functions: Vec<&'a str>,
    bound: Vec<&'a str>,
}

pub fn uses(tree: &IdedExpr) -> Uses<'_> {
    let mut uses = Uses { bound: TYPE_NAMES.to_vec(), ..Uses::default() };
    uses.visit(tree);
    uses
}

impl<'a> Uses<'a> {
    fn visit(&mut self, tree: &'a IdedExpr) {
        if let Some(path) = path(tree) {
            if !path.split(['.', '[']).next().is_some_and(|root| self.bound.contains(&root)) {
                self.paths.push((path, tree));
            }
            return;
        }
        match &tree.expr {
            Expr::Select(select) => self.visit(&select.operand),
            Expr::Call(call) => self.visit_call(call),
            Expr::List(list) => list.elements.iter().for_each(|element| self.visit(element)),
            Expr::Map(map) => {
                for entry in &map.entries {
                    if let EntryExpr::MapEntry(entry) = &entry.expr {
                        self.visit(&entry.key);
                        self.visit(&entry.value);
                    }
                }
            }
            Expr::Comprehension(fold) => {
                self.visit(&fold.iter_range);
                self.visit(&fold.accu_init);
                let outside = self.bound.len();
                self.bound.extend([&*fold.iter_var, &*fold.accu_var].into_iter().chain(fold.iter_var2.as_deref()));
                self.visit(&fold.loop_step);
                self.visit(&fold.result);
                self.bound.truncate(outside);
            }
            _ => {}
        }
    }

    fn visit_call(&mut self, call: &'a CallExpr) {
        let name = &*call.func_name;
        let in_namespace = call.target.as_deref().and_then(path).map(|namespace| format!("{namespace}.{name}"));
        if in_namespace.is_none_or(|name| ENV.function(&name).is_none()) {
            let is_operator = name.contains('@') || !name.starts_with(char::is_alphabetic);
            let is_ours = call.target.is_none() && functions::names().any(|known| known == name);
            if !is_operator && !is_ours && ENV.function(name).is_none() {
                self.unknown_functions.push(name);
            }
            call.target.iter().for_each(|target| self.visit(target));
        }
        call.args.iter().for_each(|argument| self.visit(argument));
    }
}
