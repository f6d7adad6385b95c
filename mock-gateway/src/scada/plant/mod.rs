//! What the gateway holds. It knows nothing of callers or tools.

pub(super) mod archive;
mod database;
mod projects;
mod resource;
mod script;
mod tags;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

pub(super) use self::database::Database;
pub(super) use self::projects::{Project, Projects, Properties};
pub(super) use self::resource::{Kind, Resource};
pub(super) use self::tags::{Reading, Tags, split_provider};
use super::config::Config;
use super::refusal::{Cause, Refusal};
use crate::sdk::JsonObject;

const MOST_BYTES: usize = 256 << 20;

/// Everything that a call can change. A copy shares whatever it leaves alone.
#[derive(Clone)]
pub(super) struct Plant {
    pub tags: Arc<Tags>,
    pub projects: Projects,
    pub schedules: BTreeMap<String, Arc<Value>>,
    pub settings: Arc<JsonObject>,
    pub settings_saves: u64,
}

impl Plant {
    pub(super) fn new(config: &Config) -> Result<Self, String> {
        Ok(Self {
            tags: Arc::new(Tags::new(&config.tags)?),
            projects: Projects::new(&config.projects).map_err(|refusal| format!("projects: {}", refusal.message))?,
            schedules: config
                .report_schedules
                .iter()
                .map(|(name, value)| (name.clone(), Arc::new(value.clone())))
                .collect(),
            settings: Arc::new(config.settings.clone()),
            settings_saves: 0,
        })
    }

    pub(super) fn check_size(&self) -> Result<(), Refusal> {
        let resources = self.projects.iter().flat_map(|(_, project)| &project.resources);
        if resources.map(|(directory, resource)| directory.len() + resource.bytes()).sum::<usize>() <= MOST_BYTES {
            return Ok(());
        }
        Cause::Conflict.refuse(format!("Projects may hold {} MiB in all.", MOST_BYTES >> 20), "Delete something first.")
    }

    /// The whole state, with each resource as its digest.
    pub(super) fn backup(&self) -> Value {
        let projects = self.projects.iter().map(|(name, project)| {
            let digests: BTreeMap<_, _> =
                project.resources.iter().map(|(at, resource)| (at, resource.digest())).collect();
            (name, json!({"properties": project.properties, "resources": digests}))
        });
        json!({
            "tags": self.tags.iter().map(|tag| (&tag.path, &tag.value)).collect::<BTreeMap<_, _>>(),
            "projects": projects.collect::<BTreeMap<_, _>>(),
            "reportSchedules": self.schedules,
            "settings": self.settings,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::resource::Resource;
    use super::*;

    #[test]
    fn projects_may_hold_256_mib() {
        let holds = |bytes: usize| {
            let (mut plant, file) = (Plant::new(&Config::default()).unwrap(), (String::new(), vec![0; bytes].into()));
            plant.projects = Projects::default();
            assert!(plant.projects.create("A").is_ok());
            plant.projects.get_mut("A").ok().unwrap().resources.insert(String::new(), Resource([file].into()));
            plant.check_size().is_ok()
        };
        assert!(holds(256 << 20) && !holds((256 << 20) + 1));
    }
}
