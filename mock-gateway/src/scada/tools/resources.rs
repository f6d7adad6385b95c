//! Single views, scripts and queries.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Effect, OneProject, Spec, tool};
use crate::scada::faults::{self, Mistake};
use crate::scada::plant::{Kind, Resource};
use crate::scada::refusal::{Cause, Refusal, quoted};
use crate::scada::transaction::Transaction;

pub(super) fn tools() -> Vec<Spec> {
    vec![
        tool(
            "project_resource_read",
            Effect::Reads,
            "Returns one view as JSON, or one script or query as text, whether it is the project's own or inherited. Use it before you change one.",
            read,
        ),
        tool(
            "project_resource_write",
            Effect::Replaces,
            "Makes or replaces one view, script or query, and returns its digest. Broken JSON and scripts are refused. Use `view_patch` for a small change to a view.",
            write,
        ),
        tool(
            "project_resource_delete",
            Effect::Replaces,
            "Removes one of a project's own resources for good, and returns the digest that it had. Use it on an override to inherit again.",
            delete,
        ),
        tool(
            "view_patch",
            Effect::Alters,
            "Applies a JSON Patch to one view, wholly or not at all, and returns its digest. Use it for small changes. Keys whose value is null stay.",
            patch,
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Place {
    #[serde(flatten)]
    owner: OneProject,
    /// The resource's folders and name, such as Screens/Overview.
    #[schemars(length(max = 200), regex(pattern = "^[A-Za-z0-9_][A-Za-z0-9_ ()-]*(/[A-Za-z0-9_][A-Za-z0-9_ ()-]*)*$"))]
    path: String,
}

#[derive(Deserialize, JsonSchema)]
struct Address {
    #[serde(flatten)]
    place: Place,
    /// Which sort of resource is meant.
    #[serde(default)]
    r#type: Kind,
}

impl Address {
    fn project(&self) -> &str {
        &self.place.owner.project
    }

    fn directory(&self) -> String {
        self.r#type.directory(&self.place.path)
    }

    /// The nearest definition, and the project that holds it.
    fn find(&self, tx: &Transaction) -> Result<Option<(String, Resource)>, Refusal> {
        tx.project(self.project())?;
        Ok(tx
            .plant
            .projects
            .nearest(self.project(), &self.directory())
            .map(|(owner, resource)| (owner.into(), resource.clone())))
    }

    /// The gate in front of a change to what the project only inherits.
    fn find_own(&self, tx: &Transaction) -> Result<Option<Resource>, Refusal> {
        let Some((owner, resource)) = self.find(tx)? else { return Ok(None) };
        let waived = tx.makes(Mistake::InheritedWritable)
            || (tx.makes(Mistake::InheritedGateParentOnly) && tx.project(self.project())?.parent() != Some(&owner));
        if owner == self.project() || waived {
            return Ok(Some(resource));
        }
        let remedy = "Change it there, or make this project's own copy with `project_resource_write` and `override`.";
        Cause::Conflict.refuse(format!("{} is inherited from {}.", quoted(&self.place.path), quoted(owner)), remedy)
    }

    fn not_found(&self) -> Refusal {
        let message = format!("{} was not found in {}.", quoted(self.directory()), quoted(self.project()));
        Cause::NotFound.refusal(message, "Use `project_manifest` to see what there is.")
    }

    fn store(&self, tx: &mut Transaction, resource: Resource) -> Result<Changed, Refusal> {
        let sha256 = resource.digest();
        tx.plant_mut()?.projects.get_mut(self.project())?.resources.insert(self.directory(), resource);
        Ok(Changed { resource: self.directory(), sha256 })
    }
}

#[derive(Serialize, JsonSchema)]
struct Changed {
    /// Its directory in an export.
    resource: String,
    sha256: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Content {
    /// An object for a sound view, and otherwise text.
    content: Value,
    defined_in: String,
}

fn read(tx: &mut Transaction, address: Address) -> Result<Content, Refusal> {
    let (defined_in, resource) = address.find(tx)?.ok_or_else(|| address.not_found())?;
    tx.check_resource_scope(&defined_in)?;
    let text = resource.text(address.r#type);
    let is_view = address.r#type == Kind::View && Kind::View.validate(&text).is_ok();
    let view = is_view.then(|| serde_json::from_str(&text).ok()).flatten();
    Ok(Content { content: view.unwrap_or(text.into()), defined_in })
}

#[derive(Deserialize, JsonSchema)]
struct Write {
    #[serde(flatten)]
    address: Address,
    /// A view as an object or as JSON text; a script or query as text.
    #[schemars(extend("type" = ["object", "string"]))]
    content: Value,
    /// Make this project's own copy of a resource that it inherits.
    #[serde(default)]
    r#override: bool,
}

fn write(tx: &mut Transaction, Write { address, content, r#override }: Write) -> Result<Changed, Refusal> {
    let old = if r#override { address.find(tx)?.map(|(_, resource)| resource) } else { address.find_own(tx)? };
    let kind = address.r#type;
    let text = match content {
        Value::String(text) => text,
        view if kind == Kind::View => format!("{view:#}"),
        _ => return Cause::InvalidArguments.refuse("Only a view's `content` can be an object.", "Send text."),
    };
    let waived = (tx.dry_run && tx.makes(Mistake::DryRunSkipsValidation))
        || (kind == Kind::Script && tx.makes(Mistake::ScriptsUnvalidated));
    if !waived {
        validate(kind, &text)?;
    }
    address.store(tx, old.unwrap_or_default().with(kind, text))
}

pub(super) fn validate(kind: Kind, text: &str) -> Result<(), Refusal> {
    kind.validate(text).map_err(|problem| {
        Cause::InvalidArguments
            .refusal(format!("The resource would be broken: {problem}."), "Correct that and send it again.")
    })
}

#[derive(Deserialize, JsonSchema)]
struct Delete {
    #[serde(flatten)]
    address: Address,
    /// The resource's `path` again, to show that you mean it.
    #[schemars(length(max = 400))]
    confirm: String,
}

fn delete(tx: &mut Transaction, Delete { address, confirm }: Delete) -> Result<Changed, Refusal> {
    let old = address.find_own(tx)?.ok_or_else(|| address.not_found())?;
    tx.check_name_echo(&address.place.path, &confirm)?;
    tx.plant_mut()?.projects.get_mut(address.project())?.resources.remove(&address.directory());
    Ok(Changed { resource: address.directory(), sha256: old.digest() })
}

#[derive(Deserialize, JsonSchema)]
struct Patch {
    #[serde(flatten)]
    place: Place,
    /// JSON Patch operations (RFC 6902), applied in order.
    #[schemars(with = "Vec<Operation>", length(min = 1, max = 100))]
    patch: Vec<json_patch::PatchOperation>,
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct Operation {
    /// What to do at the pointer.
    #[schemars(extend("enum" = ["add", "remove", "replace", "move", "copy", "test"]))]
    op: String,
    /// A JSON pointer into the view, such as /custom/title.
    path: String,
    /// The pointer that move and copy take from.
    from: Option<String>,
    /// What add, replace and test use. It may be null.
    value: Option<Value>,
}

fn patch(tx: &mut Transaction, Patch { place, patch }: Patch) -> Result<Changed, Refusal> {
    let address = Address { place, r#type: Kind::View };
    let old = address.find_own(tx)?.ok_or_else(|| address.not_found())?;
    let mut view: Value = serde_json::from_str(&old.text(Kind::View)).map_err(|_| {
        Cause::Conflict.refusal("The stored view is not JSON.", "Replace it with `project_resource_write`.")
    })?;
    for (index, operation) in patch.iter().enumerate() {
        json_patch::patch_unsafe(&mut view, std::slice::from_ref(operation)).map_err(|error| {
            let message = format!("Operation {index} fails at {}: {}.", quoted(operation.path().as_str()), error.kind);
            Cause::InvalidArguments.refusal(message, "Use `project_resource_read` to see the view as it is.")
        })?;
        // After each one, since copies can double a view.
        validate(Kind::View, &view.to_string())?;
    }
    faults::lose_nulls(tx.gateway.faults, &mut view, &patch);
    let text = format!("{view:#}");
    validate(Kind::View, &text)?;
    address.store(tx, old.with(Kind::View, text))
}
