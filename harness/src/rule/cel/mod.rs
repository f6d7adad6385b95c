//! CEL. No other module imports the `cel` crate.

mod datum;
mod explain;
mod functions;
mod prose;
mod record;
mod reply;
mod scope;
mod syntax;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use cel::common::types::CelBool;
use cel::common::value::Val;
use cel::{Context, Env, ExecutionError, IdedExpr, extensions};
pub use datum::Datum;
use gatevet_reports::shortened;
pub use prose::mentions;
pub use record::{Fields, Record};
pub use reply::{Reply, Request};
use schemars::JsonSchema;
pub use scope::Scope;
use serde::Deserialize;
use serde_json::Value;

use crate::files::{Located, suggest};

static ENV: LazyLock<Arc<Env>> = LazyLock::new(|| {
    use extensions::{bindings, lists, math, sets, strings, two_var_comprehensions};
    let mut env = Env::stdlib().with_optional_support(true);
    for extension in [bindings, lists, math, sets, strings, two_var_comprehensions] {
        env.add_extension(extension).expect("the crate's own extensions fit together");
    }
    Arc::new(env)
});

static ROOT: LazyLock<Context<'static, 'static>> = LazyLock::new(|| {
    let mut context = Context::with_env(Arc::clone(&ENV));
    functions::add_to(&mut context);
    context
});

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(from = "Located<String>")]
#[schemars(!from, with = "String", inline)]
pub struct Expression {
    pub source: Arc<str>,
    pub line: u64,
    /// A syntax error is kept for `verify`, which can name the line.
    tree: Arc<Result<IdedExpr, String>>,
}

/// Why an expression has no value.
#[derive(Clone, Debug, thiserror::Error)]
#[error("`{}` cannot be worked out: {reason}", expression.source)]
pub struct EvalError {
    pub expression: Expression,
    pub reason: String,
    pub missing_key: Option<String>,
}

impl EvalError {
    /// The path below `variable` that the expression reads and that is missing, if that is the cause.
    pub fn missing_below(&self, variable: &str) -> Option<String> {
        let key = self.missing_key.as_ref()?;
        let paths = syntax::uses(self.expression.tree.as_ref().as_ref().ok()?).paths;
        let mut below = paths.iter().filter_map(|(path, _)| path.strip_prefix(variable)?.strip_prefix('.'));
        below.find(|path| path.split('.').any(|part| part == key)).map(str::to_owned)
    }
}

impl From<Located<String>> for Expression {
    fn from(Located { value, line }: Located<String>) -> Self {
        Self::new(&value, line)
    }
}

impl Expression {
    pub fn new(source: &str, line: u64) -> Self {
        // Where only an expression can stand, the `=` that marks one in a value is harmless.
        let source = source.trim().trim_start_matches('=');
        Self { source: source.into(), line, tree: Arc::new(syntax::parse(source)) }
    }

    /// Checks the syntax, and that every function and variable exists.
    pub fn verify(&self, variables: &BTreeSet<String>) -> Result<(), String> {
        let uses = syntax::uses(
            self.tree.as_ref().as_ref().map_err(|error| format!("`{}`: {error}", shortened(&self.source, 200)))?,
        );
        if let Some(name) = uses.unknown_functions.first() {
            return Err(format!("there is no function `{name}`.{}", suggest(name, functions::names())));
        }
        if let Some(name) = self.variables().find(|name| !variables.contains(name)) {
            let hint = Some(suggest(&name, variables)).filter(|hint| !hint.is_empty());
            return Err(format!("`{name}` is not defined here.{}", hint.unwrap_or(" Text needs quotes.".into())));
        }
        let fields = uses.paths.iter().filter_map(|(path, _)| path.strip_prefix("res.")?.split(['.', '[']).next());
        match { fields }.find(|field| !Reply::NAMES.contains(field)) {
            Some(field) => Err(format!("`res` has no `{field}`.{}", suggest(field, Reply::NAMES))),
            None => Ok(()),
        }
    }

    pub fn variables(&self) -> impl Iterator<Item = String> + use<> {
        let paths = self.tree.iter().flat_map(|tree| syntax::uses(tree).paths);
        let roots: Vec<_> = paths.filter_map(|(path, _)| path.split(['.', '[']).next().map(str::to_owned)).collect();
        roots.into_iter()
    }

    pub fn holds(&self, scope: &Scope) -> Result<bool, EvalError> {
        self.evaluate(scope, |value| {
            let truth = value.downcast_ref::<CelBool>().map(|truth| *truth.inner());
            truth.ok_or_else(|| format!("it gives a {}, not true or false", value.get_type().name()))
        })
    }

    pub fn datum(&self, scope: &Scope) -> Result<Datum, EvalError> {
        self.evaluate(scope, Datum::copied)
    }

    pub fn json(&self, scope: &Scope) -> Result<Value, EvalError> {
        self.evaluate(scope, datum::to_json)
    }

    /// The actual values that keep it from holding, by name.
    pub fn explain(&self, scope: &Scope) -> Vec<(String, String)> {
        self.tree.iter().flat_map(|tree| explain::why_not(tree, scope)).collect()
    }

    fn evaluate<T>(&self, scope: &Scope, read: impl FnOnce(&dyn Val) -> Result<T, String>) -> Result<T, EvalError> {
        let failed = |reason, missing_key| EvalError { expression: self.clone(), reason, missing_key };
        let tree = self.tree.as_ref().as_ref().map_err(|error| failed(error.clone(), None))?;
        match resolve(tree, scope, read) {
            Ok(value) => value.map_err(|reason| failed(reason, None)),
            Err(ExecutionError::NoSuchKey(key)) => Err(failed(format!("there is no `{key}`"), Some(key.to_string()))),
            Err(other) => Err(failed(other.to_string(), None)),
        }
    }
}

fn resolve<T>(tree: &IdedExpr, scope: &Scope, read: impl FnOnce(&dyn Val) -> T) -> Result<T, ExecutionError> {
    let root: &Context = &ROOT;
    let mut context = root.new_inner_scope();
    context.set_variable_resolver(scope);
    cel::Value::resolve_val(tree, &context).map(|value| read(value.as_ref()))
}
