//! Asks the guard about a unit's steps before any of them runs, so that a rule is not held back half-way.

use reqwest::Method;
use serde_json::Value;

use super::unit::{Lane, Unit};
use crate::client::{Effect, Held, NOWHERE, Origin};
use crate::files::suggest;
use crate::rule::{Action, Rule, Step, Steps, Template};
use crate::run::session::Session;
use crate::run::verdict::Verdict;

/// The tool that a `call` names.
pub struct Callee {
    /// The gateway's name.
    pub tool: String,
    /// The name whose bindings apply. None where the rule already speaks in the gateway's names.
    pub logical: Option<String>,
    pub origin: Origin,
}

impl Callee {
    pub fn written(session: &Session, logical: &str) -> Self {
        let tool = session.client.guard.bindings.tool(logical).to_owned();
        Self { tool, logical: Some(logical.to_owned()), origin: Origin::Rule }
    }

    /// For a name that an expression gave, which may be a logical one or come from the tool list.
    pub fn computed(session: &Session, unit: Option<&Unit>, name: &str) -> Self {
        let is_logical = session.client.guard.bindings.own(name).is_some() || is_of_a_profile(session, name);
        let is_own = unit.and_then(|unit| unit.tool).is_some_and(|tool| tool.name == name)
            || !is_logical && session.tools.contains_key(name);
        let origin = unit.map_or(Origin::Rule, |unit| origin(session, unit, name));
        let callee = Self { origin, ..Self::written(session, name) };
        if is_own { Self { tool: name.to_owned(), logical: None, origin } } else { callee }
    }
}

fn is_of_a_profile(session: &Session, logical: &str) -> bool {
    session.run.selection.profiles.iter().any(|profile| profile.tools.contains_key(logical))
}

/// Where the arguments of a call with a computed name come from. A rule that picks tools from the list knows nothing of them.
pub fn origin(session: &Session, unit: &Unit, name: &str) -> Origin {
    let rule = &unit.rule;
    let is_from_list = unit.tool.is_some() || rule.reads("tools") || rule.reads("all_tools");
    let has_example = session.client.target().examples.contains_key(unit.tool.map_or(name, |tool| &tool.name));
    match is_from_list {
        false => Origin::Rule,
        true if has_example && (rule.reads("example") || rule.reads("examples")) => Origin::Example,
        true => Origin::Generated,
    }
}

/// Every step, with whether it is sure to run.
fn flatten<'r>(steps: &'r Steps, is_sure: bool, all: &mut Vec<(&'r Step, bool)>) {
    for step in steps.iter().map(|step| &step.value) {
        let is_sure = is_sure && step.condition.is_none();
        all.push((step, is_sure));
        if let Some(Action::Group(inner) | Action::Together(inner)) = step.action() {
            flatten(inner, is_sure, all);
        }
    }
}

fn all_steps(rule: &Rule) -> Vec<(&Step, bool)> {
    let mut all = Vec::new();
    [&rule.steps, &rule.prepare, &rule.setup, &rule.cleanup]
        .into_iter()
        .for_each(|steps| flatten(steps, true, &mut all));
    all
}

/// The tools that a rule calls by name, in the gateway's names; those of its `steps` first.
pub fn named_tools(session: &Session, rule: &Rule) -> Vec<String> {
    let called = |(step, _): (&Step, _)| match step.action()? {
        Action::Call(name) => Some(Callee::written(session, name.as_text()?).tool),
        _ => None,
    };
    all_steps(rule).into_iter().filter_map(called).collect()
}

pub fn lane(session: &Session, unit: &Unit) -> Result<Lane, Verdict> {
    let steps = all_steps(&unit.rule);
    let reconfigures = steps.iter().any(|(step, _)| matches!(step.action(), Some(Action::Configure(_))));
    let mut lane = match &unit.rule.disrupts {
        Some(what) => may_disrupt(session, what)?,
        None if unit.rule.alone => Lane::Alone,
        None => Lane::Shared,
    };
    for (step, is_sure) in steps {
        let login = step.caller.as_ref().filter(|caller| caller.outline().is_object()).map(|_| may_fail_login(session));
        for cleared in [action(session, unit, step, reconfigures)].into_iter().chain(login) {
            match cleared {
                Ok(needed) => lane = lane.max(needed),
                Err(verdict) if is_sure => return Err(verdict),
                Err(_) => {}
            }
        }
    }
    Ok(lane)
}

fn action(session: &Session, unit: &Unit, step: &Step, reconfigures: bool) -> Result<Lane, Verdict> {
    let (guard, allow) = (&session.client.guard, &session.client.target().allow);
    let unknown = if allow.writes || !allow.tools.patterns().is_empty() { Lane::Writes } else { Lane::Shared };
    match step.action() {
        Some(Action::Call(name)) => match (name.as_text(), unit.tool) {
            (Some(logical), _) => {
                // A change of configuration may bring a tool of the rule's own making.
                if !reconfigures || is_of_a_profile(session, logical) {
                    is_listed(session, logical)?;
                }
                let Callee { tool, origin, .. } = Callee::written(session, logical);
                let outline =
                    guard.bindings.of(logical).arguments(step.args.as_ref().map_or(Value::Null, Template::outline));
                match guard.clear_call(&tool, Some(&outline), origin) {
                    Ok(cleared) => Ok(if cleared.writes { Lane::Writes } else { Lane::Shared }),
                    // What it passes on is known only once the arguments are.
                    Err(_)
                        if guard.dispatchers().contains_key(&tool)
                            && !matches!(step.args, Some(Template::Literal(_))) =>
                    {
                        Ok(unknown)
                    }
                    Err(held) if tool == unit.subject => Err(untested(held)),
                    Err(held) => Err(Verdict::Untested(format!("it calls {tool}, and {held}"))),
                }
            }
            (None, Some(tool)) if guard.effect(&tool.name) == Effect::Read => Ok(Lane::Shared),
            (None, _) => Ok(unknown),
        },
        Some(Action::Rpc(method)) if method.as_text().is_none_or(|method| method == "tools/call") => {
            Ok(unknown.min(Lane::Alone))
        }
        Some(Action::Http(http)) if http.path.is_some() => {
            let default = if http.body.is_some() { "POST" } else { "GET" };
            let method = http.method.as_ref().map_or(Some(default), Template::as_text);
            match method.and_then(|method| method.to_uppercase().parse::<Method>().ok()) {
                Some(method) if guard.clear_http(&method).map_err(untested)?.writes => Ok(Lane::Writes),
                Some(_) => Ok(Lane::Shared),
                None => Ok(unknown),
            }
        }
        Some(Action::Http(http)) if http.body.is_some() => Ok(Lane::Alone),
        Some(Action::Send(_) | Action::Notify(_)) => Ok(Lane::Alone),
        Some(Action::Configure(_)) => may_configure(session),
        Some(Action::Restart) => may_restart(session),
        _ => Ok(Lane::Shared),
    }
}

fn untested(held: Held) -> Verdict {
    Verdict::Untested(held.0)
}

/// Whether a logical tool exists, and its binding fits it.
pub fn is_listed(session: &Session, logical: &str) -> Result<(), Verdict> {
    let bindings = &session.client.guard.bindings;
    let name = bindings.tool(logical);
    let hint = || suggest(name, session.tools.keys());
    match session.tools.get(name) {
        Some(tool) => {
            bindings.misfit(logical, &tool.definition["inputSchema"]).map_or(Ok(()), |it| Err(Verdict::error(it)))
        }
        None if name.contains(NOWHERE) => Ok(()),
        None if name != logical => {
            Err(Verdict::error(format!("the binding {logical}.tool is wrong: the server lists no `{name}`.{}", hint())))
        }
        None => Err(Verdict::Untested(format!(
            "the server lists no `{name}`: if it has another name, give it under `bindings` in the target file.{}",
            hint()
        ))),
    }
}

pub fn may_fail_login(session: &Session) -> Result<Lane, Verdict> {
    may_disrupt(session, "a failed login")
}

fn may_disrupt(session: &Session, what: &str) -> Result<Lane, Verdict> {
    session.client.guard.clear_disruption(what).map(|()| Lane::Disruptive).map_err(untested)
}

pub fn may_configure(session: &Session) -> Result<Lane, Verdict> {
    if session.client.target().commands.configure.is_none() {
        return Err(Verdict::Untested("give `configure` under `commands` in the target file".into()));
    }
    session.client.guard.clear_disruption("a change of configuration").map(|()| Lane::Writes).map_err(untested)
}

pub fn may_restart(session: &Session) -> Result<Lane, Verdict> {
    let target = session.client.target();
    if target.commands.restart.is_none() && !target.spawned() {
        return Err(Verdict::Untested("give `restart` under `commands` in the target file".into()));
    }
    session.client.guard.clear_disruption("a restart").map(|()| Lane::Writes).map_err(untested)
}
