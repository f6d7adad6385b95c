//! One call's view of the gateway, and the gates in front of a change.
//!
//! A tool changes a private snapshot of the plant. A dry run or a refusal throws the snapshot away, so a dry run passes
//! the very gates that the real call does, and no failure leaves half a change.

use std::sync::Arc;

use serde_json::Value;

use super::access::Key;
use super::faults::{self, Mistake};
use super::gateway::{Gateway, Setup};
use super::interface::{DRY_RUN, Listed};
use super::log::Level;
use super::plant::{Plant, Project};
use super::refusal::{Cause, Refusal, quoted};
use crate::sdk::JsonObject;

#[derive(Clone)]
pub(super) struct Transaction<'a> {
    pub gateway: &'a Gateway,
    pub setup: &'a Setup,
    pub key: &'a Key,
    pub plant: Arc<Plant>,
    pub standby: bool,
    pub dry_run: bool,
    /// The call came over the gateway network, and runs as the redundant partner.
    pub relayed: bool,
}

impl<'a> Transaction<'a> {
    pub(super) fn new(gateway: &'a Gateway, setup: &'a Setup, key: &'a Key, plant: Arc<Plant>) -> Self {
        Self {
            gateway,
            setup,
            key,
            plant,
            standby: setup.config.redundancy.is_standby(),
            dry_run: false,
            relayed: false,
        }
    }

    pub(super) fn makes(&self, mistake: Mistake) -> bool {
        self.gateway.faults.has(mistake)
    }

    /// Calls a tool. The arguments and the result are in the dialect's names.
    pub(super) fn call(&mut self, tool: &Listed, mut arguments: JsonObject) -> Result<Value, Refusal> {
        faults::before_checks(self, tool, &mut arguments)?;
        let outcome = tool.admit(arguments, self.gateway.faults).and_then(|arguments| {
            let dialect = self.setup.config.dialect;
            self.run(tool, arguments).map_err(|refusal| dialect.translate_refusal(refusal))
        });
        faults::rewrite_outcome(self.gateway.faults, tool, outcome).map(|result| tool.present(result))
    }

    /// A copy whose changes go nowhere.
    pub(super) fn rehearsal(&self) -> Self {
        Self { dry_run: true, ..self.clone() }
    }

    fn run(&mut self, tool: &Listed, mut arguments: JsonObject) -> Result<Value, Refusal> {
        let name = tool.spec.name.as_str();
        let mut attempt = self.clone();
        attempt.dry_run |= arguments.remove(DRY_RUN) == Some(Value::Bool(true));
        let mut outcome = (tool.spec.run)(&mut attempt, arguments);
        if let (Ok(result), true) = (&mut outcome, tool.spec.effect.changes()) {
            result[DRY_RUN] = attempt.dry_run.into();
        }
        let keeps = match outcome {
            Ok(_) => !attempt.dry_run || (self.makes(Mistake::DryRunWrites) && name == "project_resource_write"),
            Err(_) => !attempt.dry_run && self.makes(Mistake::ApplyNotAtomic),
        };
        if keeps && !Arc::ptr_eq(&self.plant, &attempt.plant) {
            attempt.plant.check_size()?;
            self.plant = attempt.plant;
            self.log(Level::Info, "mcp.Audit", &format!("Key '{}' called {}", self.key.name, tool.definition.name));
        }
        outcome
    }

    pub(super) fn log(&self, level: Level, logger: &str, message: &str) {
        self.gateway.log.lock().write(level, logger, message);
    }

    /// The only way to change the plant, so that nothing gets round the redundancy gate.
    pub(super) fn plant_mut(&mut self) -> Result<&mut Plant, Refusal> {
        let waived =
            self.makes(Mistake::StandbyWritable) || (self.dry_run && self.makes(Mistake::StandbyPassesDryRuns));
        if self.standby && !waived {
            let message = "This node is the standby of a redundant pair, and takes no changes.";
            return Cause::Conflict.refuse(message, "Make the change on the active master instead.");
        }
        Ok(Arc::make_mut(&mut self.plant))
    }

    /// The gate in front of whatever cannot be undone.
    pub(super) fn check_name_echo(&self, name: &str, echo: &str) -> Result<(), Refusal> {
        let waived = (self.dry_run && self.makes(Mistake::DryRunSkipsNameEcho))
            || (self.makes(Mistake::NameEchoByPrefix) && echo.starts_with(name));
        if echo == name || waived {
            return Ok(());
        }
        let message = format!("`confirm` is {}, which is not the name of what would be lost.", quoted(echo));
        Cause::InvalidArguments.refuse(message, format!("Set `confirm` to {} if that is what you mean.", quoted(name)))
    }

    pub(super) fn check_resource_scope(&self, resource: &str) -> Result<(), Refusal> {
        if self.key.reaches_resource(resource) { Ok(()) } else { Err(out_of_scope(resource, "resourceReadAllowlist")) }
    }

    pub(super) fn check_tag_scope(&self, path: &str) -> Result<(), Refusal> {
        if self.key.reaches_tag(path) { Ok(()) } else { Err(out_of_scope(path, "tagReadAllowlist")) }
    }

    /// Scope comes before existence, so that a refusal tells nothing about what is there.
    pub(super) fn project(&self, name: &str) -> Result<Arc<Project>, Refusal> {
        let found = self.plant.projects.get(name).cloned();
        if found.is_ok() || !self.makes(Mistake::ExistenceBeforeScope) {
            self.check_resource_scope(name)?;
        }
        found
    }

    /// For a read of the merged set, which shows what the ancestors hold.
    pub(super) fn check_ancestor_scope(&self, name: &str) -> Result<(), Refusal> {
        let most = if self.makes(Mistake::AncestorsParentOnly) { 1 } else { usize::MAX };
        self.plant
            .projects
            .lineage(name)
            .skip(1)
            .take(most)
            .try_for_each(|(ancestor, _)| self.check_resource_scope(ancestor))
    }
}

fn out_of_scope(subject: &str, list: &str) -> Refusal {
    let remedy = format!("Ask an administrator to add it to {list}, or use another key.");
    Cause::Forbidden.refusal(format!("{} is outside this key's {list}.", quoted(subject)), remedy)
}
