//! Finds what is wrong with a rule before any call is made.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::cel::Expression;
use super::{Action, Builtin, Check, On, OneOrMany, Profile, Rule, Step, Steps, Template};
use crate::files::{FileError, suggest};
use crate::generate::Generator;
use crate::lint::CHECKS;
use crate::target::Globs;

const GLOBALS: [&str; 8] =
    ["server", "tools", "all_tools", "dispatchers", "fixture", "examples", "identities", "nowhere"];

/// A problem, and its line.
type Wrong = (u64, String);

fn ensure(holds: bool, line: u64, problem: &str) -> Result<(), Wrong> {
    holds.then_some(()).ok_or_else(|| (line, problem.to_owned()))
}

pub fn rule(rule: &mut Rule, profile_variables: &[String]) -> Result<(), FileError> {
    let mut names = Names::with(profile_variables);
    let checked = kind(rule).and_then(|()| names.rule(rule));
    let checked = checked.and_then(|()| rule.on.as_mut().map_or(Ok(()), |on| compile_globs(on, rule.id.line)));
    rule.reads = names.read;
    checked.map_err(|(line, problem)| FileError::new(&rule.file, Some(line), problem))
}

/// Gives the variables that the profile adds.
pub fn profile(profile: &Profile) -> Result<Vec<String>, FileError> {
    let mut names = Names::with(&[]);
    let located = |(line, problem)| FileError::new(&profile.file, Some(line), problem);
    names.values(&profile.lets).map_err(located)?;
    names.define(["unique"]);
    profile.requires.iter().try_for_each(|requires| names.steps(&requires.steps)).map_err(located)?;
    Ok(names.saved)
}

fn kind(rule: &Rule) -> Result<(), Wrong> {
    let line = rule.id.line;
    let is_word = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    let is_id = rule.id().contains('.') && rule.id().split('.').all(is_word);
    ensure(is_id, line, "an id is `profile.name`, in letters, digits, `-` and `_`")?;
    let kinds = [rule.is_scenario(), !rule.expect.is_empty(), rule.builtin.is_some(), rule.lint.is_some()];
    let count = kinds.into_iter().filter(|is| *is).count();
    ensure(count > 0, line, "the rule checks nothing: give it `steps`, or `on` and `expect`")?;
    ensure(count == 1, line, "a rule has one of `steps`, `expect`, `builtin` and `lint`. A step has its own `expect`")?;
    let takes_on = !rule.expect.is_empty() || matches!(rule.builtin, Some(Builtin::Shape | Builtin::OutputSchema));
    ensure(rule.on.is_some() || !takes_on, line, "an invariant needs `on`, to say which exchanges it is judged on")?;
    ensure(rule.on.is_none() || takes_on, line, "`on` goes with the rule's own `expect`")?;
    let runs = [&rule.each, &rule.subject, &rule.cases].iter().any(|key| key.is_some())
        || [&rule.prepare, &rule.setup, &rule.cleanup].iter().any(|steps| !steps.is_empty())
        || !(rule.draw.is_empty() && rule.cover.is_empty());
    ensure(
        rule.is_scenario() || !runs,
        line,
        "`each`, `subject`, `prepare`, `draw`, `cases`, `cover`, `setup` and `cleanup` need `steps`",
    )?;
    ensure(!rule.is_scenario() || expects(&rule.steps), line, "no step has an `expect`, so the rule could not fail")?;
    if let Some(Template::Literal(each)) = &rule.each {
        ensure(each.is_array() || rule.is_for_each_tool(), line, "`each` is `tools`, a list, or an `=` expression")?;
    }
    match &rule.lint {
        Some(check) if !CHECKS.contains(&&*check.value) => {
            Err((check.line, format!("lint has no check `{}`.{}", check.value, suggest(&check.value, CHECKS))))
        }
        _ => Ok(()),
    }
}

fn expects(steps: &Steps) -> bool {
    steps.iter().map(|step| &step.value).any(|step| {
        !step.expect.is_empty()
            || matches!(step.action(), Some(Action::Group(inner) | Action::Together(inner)) if expects(inner))
    })
}

fn compile_globs(on: &mut On, line: u64) -> Result<(), Wrong> {
    let compile = |given: &Option<OneOrMany<String>>| {
        Globs::new(given.iter().flat_map(OneOrMany::all).cloned()).map_err(|error| (line, error.to_string()))
    };
    (on.methods, on.tools) = (compile(&on.method)?, compile(&on.tool)?);
    Ok(())
}

fn options(step: &Step, line: u64) -> Result<(), Wrong> {
    use Action::{Call, Connect, Http, List, Notify, Rpc, Send};
    let action = step.action();
    let sends = matches!(action, Some(Call(_) | List(_) | Rpc(_) | Notify(_) | Send(_) | Http(_)));
    let connects = matches!(action, Some(Connect(_)));
    ensure(step.actions().count() < 2, line, "a step has one action. Start each step with `- `")?;
    ensure(step.loops.len() < 2, line, "`for` takes one name. Nest `steps` for another")?;
    let fits = [
        ("args", step.args.is_some(), matches!(action, Some(Call(_)))),
        ("params", step.params.is_some(), matches!(action, Some(Rpc(_) | Notify(_)))),
        ("meta", step.meta.is_some(), matches!(action, Some(Call(_) | Rpc(_) | Notify(_) | List(_)))),
        ("id", step.id.is_some(), matches!(action, Some(Call(_) | Rpc(_)))),
        ("handshake", step.handshake.is_some(), connects),
        ("revision", step.revision.is_some(), connects),
        ("as", step.caller.is_some(), sends || connects),
        ("via", step.via.is_some(), sends),
        ("headers", step.headers.is_some(), sends),
        ("give_up", step.give_up.is_some(), sends),
        ("stop_after", step.stop_after.is_some(), sends),
    ];
    match fits.into_iter().find(|(_, given, fits)| *given && !fits) {
        Some((key, ..)) => Err((line, format!("`{key}` does not go with this step's action"))),
        None => Ok(()),
    }
}

/// The variables in sight, as a rule is read from top to bottom.
struct Names {
    defined: BTreeSet<String>,
    read: BTreeSet<String>,
    saved: Vec<String>,
}

impl Names {
    fn with(more: &[String]) -> Self {
        let defined = GLOBALS.into_iter().map(str::to_owned).chain(more.iter().cloned()).collect();
        Self { defined, read: BTreeSet::new(), saved: Vec::new() }
    }

    fn define(&mut self, names: impl IntoIterator<Item = impl Into<String>>) {
        self.defined.extend(names.into_iter().map(Into::into));
    }

    fn expression(&mut self, expression: &Expression) -> Result<(), Wrong> {
        expression.verify(&self.defined).map_err(|problem| (expression.line, problem))?;
        self.read.extend(expression.variables());
        Ok(())
    }

    fn templates<'a>(&mut self, templates: impl IntoIterator<Item = &'a Template>) -> Result<(), Wrong> {
        templates.into_iter().flat_map(Template::expressions).try_for_each(|expression| self.expression(expression))
    }

    fn values(&mut self, values: &IndexMap<String, Template>) -> Result<(), Wrong> {
        for (name, value) in values {
            self.templates([value])?;
            self.define([name]);
            self.saved.push(name.clone());
        }
        Ok(())
    }

    fn checks(&mut self, checks: &[Check]) -> Result<(), Wrong> {
        checks.iter().try_for_each(|check| self.expression(&check.that).and_then(|()| self.templates(&check.otherwise)))
    }

    fn rule(&mut self, rule: &Rule) -> Result<(), Wrong> {
        self.templates(&rule.each)?;
        if rule.each.is_some() {
            self.define(["item", "tool"]);
        }
        if rule.on.is_some() {
            self.define(["req", "res", "tool", "args", "input"]);
        }
        rule.when.iter().try_for_each(|when| self.expression(when))?;
        self.templates(&rule.subject)?;
        if rule.each.is_some() {
            self.define(["example"]);
        }
        self.steps(&rule.prepare)?;
        self.templates(&rule.cases)?;
        for (name, draw) in &rule.draw {
            self.templates(draw.first.iter().chain([&draw.schema]))?;
            if let Template::Literal(schema) = &draw.schema {
                Generator::new(schema).map_err(|error| (rule.id.line, format!("the schema of `{name}`: {error}")))?;
            }
        }
        self.define(rule.draw.keys());
        if rule.is_scenario() {
            self.define(["unique"]);
        }
        self.values(&rule.lets)?;
        self.checks(&rule.expect)?;
        [&rule.setup, &rule.steps, &rule.cleanup].into_iter().try_for_each(|steps| self.steps(steps))?;
        rule.cover.values().try_for_each(|situation| self.expression(situation))
    }

    fn steps(&mut self, steps: &Steps) -> Result<(), Wrong> {
        steps.iter().try_for_each(|step| options(&step.value, step.line).and_then(|()| self.step(&step.value)))
    }

    fn step(&mut self, step: &Step) -> Result<(), Wrong> {
        self.templates(step.loops.values())?;
        self.define(step.loops.keys());
        step.condition.iter().try_for_each(|condition| self.expression(condition))?;
        self.templates(step.inputs())?;
        match step.action() {
            Some(Action::Group(inner)) => self.steps(inner)?,
            Some(Action::Together(inner)) => self.steps(inner).map(|()| self.define(["results"]))?,
            Some(Action::Configure(_) | Action::Restart | Action::Wait(_)) | None => {}
            Some(_) => self.define(["res"]),
        }
        self.values(&step.save)?;
        self.templates(step.note.values())?;
        [&step.applies, &step.require, &step.expect].into_iter().try_for_each(|checks| self.checks(checks))?;
        step.repeat.iter().try_for_each(|repeat| self.expression(&repeat.until))?;
        if !step.loops.is_empty() {
            self.define(["results"]);
        }
        Ok(())
    }
}
