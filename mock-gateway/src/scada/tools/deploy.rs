//! Projects as zips: export, diff and apply.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{Effect, OneProject, Spec, resources, tool};
use crate::scada::faults::{self, Mistake};
use crate::scada::plant::archive::Archive;
use crate::scada::plant::{Kind, Project};
use crate::scada::refusal::{Cause, Refusal, quoted};
use crate::scada::transaction::Transaction;

pub(super) fn tools() -> Vec<Spec> {
    vec![
        tool(
            "deploy_export_for_git",
            Effect::Reads,
            "Returns a zip of a project's own resources, overrides included, and counts the inherited ones that it leaves out. Use it to put a project under version control.",
            export,
        ),
        tool(
            "deploy_diff",
            Effect::Reads,
            "Returns how a live project differs from a zip. Use it before `deploy_apply`. A zip from `deploy_export_for_git` is compared with the project's own resources, and any other with the inherited ones too.",
            diff,
        ),
        tool(
            "deploy_apply",
            Effect::Replaces,
            "Replaces all of a project's own resources with those of a zip, wholly or not at all, and returns what was checked. Use it to deploy. The content of resources is not validated.",
            apply,
        ),
    ]
}

fn decode(argument: &str, text: &str) -> Result<Vec<u8>, Refusal> {
    // The `base64` command wraps its lines.
    BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).map_err(|_| {
        Cause::InvalidArguments
            .refusal(format!("`{argument}` is not base64."), "Send the bytes in standard base64, with padding.")
    })
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Export {
    /// In base64.
    zip: String,
    sha256: String,
    inherited_excluded: usize,
    inherits_from: Option<String>,
}

fn export(tx: &mut Transaction, OneProject { project: name }: OneProject) -> Result<Export, Refusal> {
    let project = Project::clone(&*tx.project(&name)?);
    let inherited_excluded = tx.plant.projects.merged(&name).len() - project.resources.len();
    let inherits_from = project.parent().map(str::to_owned);
    let manifest = json!({"project": name, "inheritedExcluded": inherited_excluded, "inheritsFrom": inherits_from});
    let mut archive = Archive { project, manifest };
    faults::spoil_export(tx, &name, &mut archive);
    let zip = archive.pack()?;
    Ok(Export {
        sha256: hex::encode(Sha256::digest(&zip)),
        zip: BASE64_STANDARD.encode(zip),
        inherited_excluded,
        inherits_from,
    })
}

#[derive(Deserialize, JsonSchema)]
struct Compare {
    #[serde(flatten)]
    live: OneProject,
    /// The zip to compare with, in base64.
    baseline: String,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Difference {
    live_side_own_resources_only: bool,
    only_live: Vec<String>,
    only_baseline: Vec<String>,
    changed: Vec<String>,
}

fn diff(
    tx: &mut Transaction,
    Compare { live: OneProject { project }, baseline }: Compare,
) -> Result<Difference, Refusal> {
    tx.project(&project)?;
    if !tx.makes(Mistake::DiffIgnoresAncestorScope) {
        tx.check_ancestor_scope(&project)?;
    }
    let baseline = Archive::unpack(&decode("baseline", &baseline)?)?;
    let count = baseline.manifest.get("inheritedExcluded");
    let own_only = count.is_some_and(|count| !(count == 0 && tx.makes(Mistake::DiffTakesZeroAsAbsent)));
    let keeps_all = !own_only || tx.makes(Mistake::DiffAlwaysMerged);
    let mut live: BTreeMap<_, _> = tx.plant.projects.merged(&project);
    live.retain(|_, (owner, _)| keeps_all || *owner == project);
    let mut difference = Difference { live_side_own_resources_only: own_only, ..Difference::default() };
    for (directory, resource) in baseline.project.resources {
        match live.remove(directory.as_str()) {
            None => difference.only_baseline.push(directory),
            Some((_, current)) if current.digest() != resource.digest() => difference.changed.push(directory),
            Some(_) => {}
        }
    }
    difference.only_live = live.into_keys().map(Into::into).collect();
    Ok(difference)
}

#[derive(Deserialize, JsonSchema)]
struct Apply {
    #[serde(flatten)]
    target: OneProject,
    /// The archive in base64, laid out as an export is.
    zip: String,
    /// The SHA-256 of the decoded archive, in hex. With it, damage on the way is caught.
    #[schemars(regex(pattern = "^[0-9a-fA-F]{64}$"))]
    sha256: Option<String>,
    /// The project's name again, to show that you mean it.
    #[schemars(length(max = 200))]
    confirm: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Applied {
    resource_count: usize,
    rollback_armed: bool,
    integrity_checked: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    integrity_note: Option<&'static str>,
}

fn apply(
    tx: &mut Transaction,
    Apply { target: OneProject { project }, zip, sha256, confirm }: Apply,
) -> Result<Applied, Refusal> {
    let live = tx.project(&project)?;
    tx.check_name_echo(&project, &confirm)?;
    let zip = decode("zip", &zip)?;
    sha256.iter().try_for_each(|given| check_digest(tx, &zip, given))?;
    let new = Archive::unpack(&zip)?.project;
    if let Some(parent) = new.parent().filter(|parent| Some(*parent) != live.parent()) {
        tx.check_resource_scope(parent)?;
    }
    let validates = tx.makes(Mistake::ApplyValidatesContent);
    let projects = &mut tx.plant_mut()?.projects;
    let resources = &mut projects.get_mut(&project)?.resources;
    resources.clear();
    for (directory, resource) in new.resources {
        resource.check_whole().map_err(|problem| {
            let message =
                format!("Nothing was applied, since {} is not whole: {}.", quoted(&directory), quoted(problem));
            Cause::InvalidArguments.refusal(message, "Export the project again.")
        })?;
        if let Some((kind, _)) = Kind::of(&directory).filter(|_| validates) {
            resources::validate(kind, &resource.text(kind))?;
        }
        resources.insert(directory, resource);
    }
    let resource_count = resources.len();
    projects.set_properties(&project, new.properties)?;
    let integrity_note = sha256.is_none().then_some("No digest was given, so the archive was taken on trust.");
    Ok(Applied { resource_count, rollback_armed: true, integrity_checked: sha256.is_some(), integrity_note })
}

fn check_digest(tx: &Transaction, zip: &[u8], given: &str) -> Result<(), Refusal> {
    let actual = hex::encode(Sha256::digest(zip));
    let waived =
        tx.makes(Mistake::DigestIgnored) || (tx.makes(Mistake::DigestPrefixOnly) && given.starts_with(&actual[..16]));
    if actual.eq_ignore_ascii_case(given) || waived {
        return Ok(());
    }
    let message = format!("Nothing was applied, since the decoded bytes have the digest {actual}.");
    Cause::InvalidArguments.refuse(message, "Send the archive again, with `sha256` taken before it is encoded.")
}
