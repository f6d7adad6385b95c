//! Whole projects.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Effect, Nothing, OneProject, Spec, tool};
use crate::scada::plant::{Kind, Properties};
use crate::scada::refusal::Refusal;
use crate::scada::transaction::Transaction;

pub(super) fn tools() -> Vec<Spec> {
    vec![
        tool(
            "project_list",
            Effect::Reads,
            "Returns the projects that this key may read, each with its parent. Use it first, to learn their names.",
            list,
        ),
        tool(
            "project_manifest",
            Effect::Reads,
            "Returns every resource that a project has or inherits, with the project that defines it. Use it to find paths. The key needs the ancestors in its scope too.",
            manifest,
        ),
        tool(
            "project_create",
            Effect::Adds,
            "Makes an empty project and returns its name. Use it before `deploy_apply` or `project_resource_write` fills it.",
            create,
        ),
        tool(
            "project_delete",
            Effect::Replaces,
            "Removes a project with all its own resources, for good, and returns its name. Use it only when no other project inherits from it.",
            delete,
        ),
    ]
}

#[derive(Serialize, JsonSchema)]
struct Projects {
    projects: Vec<Summary>,
}

#[derive(Serialize, JsonSchema)]
struct Summary {
    name: String,
    parent: Option<String>,
}

fn list(tx: &mut Transaction, _: Nothing) -> Result<Projects, Refusal> {
    let readable = tx.plant.projects.iter().filter(|(name, _)| tx.key.reaches_resource(name));
    let projects =
        readable.map(|(name, project)| Summary { name: name.clone(), parent: project.parent().map(Into::into) });
    Ok(Projects { projects: projects.collect() })
}

#[derive(Serialize, JsonSchema)]
struct Manifest {
    /// From the nearest.
    ancestors: Vec<String>,
    resources: Vec<Item>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Item {
    /// Its directory in an export.
    resource: String,
    /// Null, like the path, unless it is a view, script or query.
    r#type: Option<Kind>,
    path: Option<String>,
    defined_in: String,
    sha256: String,
}

fn manifest(tx: &mut Transaction, OneProject { project }: OneProject) -> Result<Manifest, Refusal> {
    tx.project(&project)?;
    tx.check_ancestor_scope(&project)?;
    let resources = tx.plant.projects.merged(&project).into_iter().map(|(directory, (owner, resource))| {
        let (r#type, path) = Kind::of(directory).map(|(kind, path)| (kind, path.into())).unzip();
        Item { resource: directory.into(), r#type, path, defined_in: owner.into(), sha256: resource.digest() }
    });
    let ancestors = tx.plant.projects.lineage(&project).skip(1).map(|(name, _)| name.into()).collect();
    Ok(Manifest { ancestors, resources: resources.collect() })
}

#[derive(Deserialize, JsonSchema)]
struct Create {
    /// A name that no other has, of letters, digits, underscores and hyphens.
    #[schemars(regex(pattern = "^[A-Za-z0-9_-]{1,64}$"))]
    project: String,
    /// The project to inherit from. Leave it out for none.
    #[serde(default)]
    #[schemars(length(max = 64))]
    parent: String,
}

fn create(tx: &mut Transaction, Create { project, parent }: Create) -> Result<OneProject, Refusal> {
    tx.check_resource_scope(&project)?;
    if !parent.is_empty() {
        tx.project(&parent)?;
    }
    let projects = &mut tx.plant_mut()?.projects;
    projects.create(&project)?;
    projects.set_properties(&project, Properties { parent, ..Properties::default() })?;
    Ok(OneProject { project })
}

#[derive(Deserialize, JsonSchema)]
struct Delete {
    #[serde(flatten)]
    target: OneProject,
    /// The project's name again, to show that you mean it.
    #[schemars(length(max = 200))]
    confirm: String,
}

fn delete(tx: &mut Transaction, Delete { target, confirm }: Delete) -> Result<OneProject, Refusal> {
    tx.project(&target.project)?;
    tx.check_name_echo(&target.project, &confirm)?;
    tx.plant_mut()?.projects.delete(&target.project)?;
    Ok(target)
}
