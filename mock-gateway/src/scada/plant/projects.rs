//! Projects, and what they inherit.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Kind, Resource};
use crate::scada::config::ProjectConfig;
use crate::scada::refusal::{Cause, Refusal, quoted};

const MOST_PROJECTS: usize = 1000;

/// `project.json`.
#[derive(Clone, Deserialize, Serialize)]
#[serde(default)]
pub(in crate::scada) struct Properties {
    pub title: String,
    pub description: String,
    /// Empty for none.
    pub parent: String,
    pub enabled: bool,
    pub inheritable: bool,
}

impl Default for Properties {
    fn default() -> Self {
        Self {
            title: String::new(),
            description: String::new(),
            parent: String::new(),
            enabled: true,
            inheritable: true,
        }
    }
}

#[derive(Clone, Default)]
pub(in crate::scada) struct Project {
    pub properties: Properties,
    /// Its own, by directory.
    pub resources: BTreeMap<String, Resource>,
}

impl Project {
    pub(in crate::scada) fn parent(&self) -> Option<&str> {
        Some(self.properties.parent.as_str()).filter(|parent| !parent.is_empty())
    }
}

/// Every parent exists, and none is its own ancestor.
#[derive(Clone, Default)]
pub(in crate::scada) struct Projects(BTreeMap<String, Arc<Project>>);

impl Projects {
    pub(super) fn new(config: &BTreeMap<String, ProjectConfig>) -> Result<Self, Refusal> {
        let mut projects = Self::default();
        for (name, given) in config {
            projects.create(name)?;
            projects.get_mut(name)?.resources = resources(given);
        }
        for (name, given) in config {
            projects.set_properties(name, Properties { parent: given.parent.clone(), ..Properties::default() })?;
        }
        Ok(projects)
    }

    pub(in crate::scada) fn iter(&self) -> impl Iterator<Item = (&String, &Arc<Project>)> {
        self.0.iter()
    }

    pub(in crate::scada) fn get(&self, name: &str) -> Result<&Arc<Project>, Refusal> {
        self.0.get(name).ok_or_else(|| not_found(name))
    }

    pub(in crate::scada) fn get_mut(&mut self, name: &str) -> Result<&mut Project, Refusal> {
        self.0.get_mut(name).map(Arc::make_mut).ok_or_else(|| not_found(name))
    }

    /// The project, then its ancestors from the nearest.
    pub(in crate::scada) fn lineage(&self, name: &str) -> impl Iterator<Item = (&str, &Project)> + use<'_> {
        let find = |name: &str| self.0.get_key_value(name).map(|(name, project)| (name.as_str(), &**project));
        std::iter::successors(find(name), move |(_, project)| find(project.parent()?))
    }

    /// By directory, the nearest definition and the project that holds it.
    pub(in crate::scada) fn merged(&self, name: &str) -> BTreeMap<&str, (&str, &Resource)> {
        let mut merged = BTreeMap::new();
        for (owner, project) in self.lineage(name) {
            for (directory, resource) in &project.resources {
                merged.entry(directory.as_str()).or_insert((owner, resource));
            }
        }
        merged
    }

    pub(in crate::scada) fn nearest(&self, name: &str, directory: &str) -> Option<(&str, &Resource)> {
        self.lineage(name).find_map(|(owner, project)| Some((owner, project.resources.get(directory)?)))
    }

    pub(in crate::scada) fn create(&mut self, name: &str) -> Result<(), Refusal> {
        if self.0.contains_key(name) {
            return Cause::Conflict.refuse(format!("Project {} exists already.", quoted(name)), "Choose another name.");
        }
        if self.0.len() >= MOST_PROJECTS {
            return Cause::Conflict.refuse(format!("There are {MOST_PROJECTS} projects already."), "Delete one first.");
        }
        self.0.insert(name.into(), Arc::default());
        Ok(())
    }

    pub(in crate::scada) fn set_properties(&mut self, name: &str, properties: Properties) -> Result<(), Refusal> {
        let parent = &properties.parent;
        if !parent.is_empty()
            && (!self.get(parent)?.properties.inheritable || self.lineage(parent).any(|(above, _)| above == name))
        {
            let message = format!("{} cannot inherit from {}.", quoted(name), quoted(parent));
            return Cause::Conflict.refuse(message, "Choose an inheritable parent that does not descend from it.");
        }
        self.get_mut(name)?.properties = properties;
        Ok(())
    }

    pub(in crate::scada) fn delete(&mut self, name: &str) -> Result<(), Refusal> {
        if self.0.values().any(|project| project.parent() == Some(name)) {
            return Cause::Conflict
                .refuse(format!("Other projects inherit from {}.", quoted(name)), "Delete them first.");
        }
        self.0.remove(name).map(drop).ok_or_else(|| not_found(name))
    }
}

fn not_found(name: &str) -> Refusal {
    Cause::NotFound
        .refusal(format!("Project {} was not found.", quoted(name)), "Use `project_list` to see what there is.")
}

fn resources(config: &ProjectConfig) -> BTreeMap<String, Resource> {
    let typed = |kind: Kind, path: &str, text: String| (kind.directory(path), Resource::default().with(kind, text));
    let views = config.views.iter().map(|(path, view)| typed(Kind::View, path, format!("{view:#}")));
    let scripts = config.scripts.iter().map(|(path, text)| typed(Kind::Script, path, text.clone()));
    let queries = config.queries.iter().map(|(path, text)| typed(Kind::Query, path, text.clone()));
    let others = config.other.iter().map(|(directory, files)| {
        let files = files.iter().map(|(name, text)| (name.clone(), text.clone().into()));
        (directory.clone(), Resource(files.collect()).described("G", 1))
    });
    views.chain(scripts).chain(queries).chain(others).collect()
}
