//! A project as a zip. Nothing is ever unpacked to disk.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};

use bytes::Bytes;
use serde_json::Value;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::resource::DESCRIPTOR;
use super::{Project, Resource};
use crate::scada::refusal::{Cause, Refusal, quoted};

const PROPERTIES: &str = "project.json";
const MANIFEST: &str = "deploy-manifest.json";
const MOST_ENTRIES: usize = 10_000;
const MOST_BYTES: u64 = 32 << 20;

pub(in crate::scada) struct Archive {
    pub project: Project,
    /// Null if there is none.
    pub manifest: Value,
}

impl Archive {
    pub(in crate::scada) fn pack(&self) -> Result<Vec<u8>, Refusal> {
        let write = || -> Result<_, Box<dyn std::error::Error>> {
            let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
            let mut add = |name: &str, bytes: &[u8]| {
                zip.start_file(name, SimpleFileOptions::default())?;
                zip.write_all(bytes)
            };
            add(PROPERTIES, &serde_json::to_vec_pretty(&self.project.properties)?)?;
            add(MANIFEST, &serde_json::to_vec_pretty(&self.manifest)?)?;
            for (directory, resource) in &self.project.resources {
                resource.0.iter().try_for_each(|(file, bytes)| add(&format!("{directory}/{file}"), bytes))?;
            }
            Ok(zip.finish()?.into_inner())
        };
        write().map_err(|error| {
            Cause::Conflict.refusal(format!("The project cannot be zipped: {error}."), "Rename that resource.")
        })
    }

    /// Files in no resource's directory, such as a README, are left out.
    pub(in crate::scada) fn unpack(zip: &[u8]) -> Result<Self, Refusal> {
        let read = || -> Result<_, Box<dyn std::error::Error>> {
            let mut files = entries(zip)?;
            let properties = files.remove(PROPERTIES).ok_or(format!("it has no {PROPERTIES} at its root"))?;
            let properties = serde_json::from_slice(&properties).map_err(|error| format!("{PROPERTIES}: {error}"))?;
            let manifest = files.remove(MANIFEST).map(|bytes| serde_json::from_slice(&bytes)).transpose();
            let manifest = manifest.map_err(|error| format!("{MANIFEST}: {error}"))?.unwrap_or_default();
            let mut resources = BTreeMap::<String, Resource>::new();
            for (path, bytes) in files {
                if let Some((directory, file)) = path.rsplit_once('/') {
                    resources.entry(directory.into()).or_default().0.insert(file.into(), bytes);
                }
            }
            resources.retain(|_, resource| resource.0.contains_key(DESCRIPTOR));
            Ok(Self { project: Project { properties, resources }, manifest })
        };
        read().map_err(|error| {
            let remedy = "Send a zip laid out as `deploy_export_for_git` makes them.";
            Cause::InvalidArguments.refusal(format!("The zip cannot be used: {}.", quoted(error.to_string())), remedy)
        })
    }
}

fn entries(zip: &[u8]) -> Result<BTreeMap<String, Bytes>, Box<dyn std::error::Error>> {
    let mut zip = ZipArchive::new(Cursor::new(zip))?;
    if zip.len() > MOST_ENTRIES {
        return Err(format!("it has more than {MOST_ENTRIES} entries").into());
    }
    let (mut files, mut room) = (BTreeMap::new(), MOST_BYTES);
    for index in 0..zip.len() {
        let entry = zip.by_index(index)?;
        // Some Windows tools write backslashes.
        let name = entry.name()?.replace('\\', "/");
        if entry.is_dir() {
            continue;
        }
        if entry.is_symlink()
            || name.split('/').any(|part| matches!(part, "" | "." | "..") || part.contains([':', '\0']))
        {
            return Err(format!("{name} leads outside the project").into());
        }
        // The sizes that a zip declares may be lies.
        let mut bytes = Vec::new();
        let read = entry.take(room + 1).read_to_end(&mut bytes)?;
        room = room.checked_sub(read as u64).ok_or(format!("it unpacks to more than {} MiB", MOST_BYTES >> 20))?;
        files.insert(name, bytes.into());
    }
    Ok(files)
}
