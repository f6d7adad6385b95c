//! Reading reports, and writing files whole or not at all.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use tempfile::NamedTempFile;

use crate::{Error, FORMAT, Format, Report, SideBySide};

const MAX_BYTES: u64 = 256 << 20;

/// A file that a report is to be written to. Make it before the run, so that a bad path costs no run.
#[derive(Clone, Debug)]
pub struct Destination {
    path: PathBuf,
    format: Format,
}

impl Destination {
    /// Refuses an unknown extension or an unwritable path.
    pub fn new(path: &Path) -> Result<Self, Error> {
        let format = Format::of(path).ok_or_else(|| Error::UnknownExtension { path: path.into() })?;
        ensure_writable(path)?;
        Ok(Self { path: path.into(), format })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn write(&self, report: &Report) -> Result<(), Error> {
        write_whole(&self.path, self.format.render(report))
    }

    /// Refuses any format but HTML and Markdown.
    pub fn write_side_by_side(&self, table: &SideBySide) -> Result<(), Error> {
        write_whole(&self.path, self.format.render_side_by_side(table))
    }
}

impl Report {
    /// Reads a JSON report. Its verdict is worked out again from its results.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let invalid = |error: serde_json::Error| Error::Invalid {
            path: path.into(),
            kind: "JSON report",
            problem: error.to_string(),
        };
        let text = read_text(path)?;
        serde_json::from_str::<Versioned>(&text).map_err(invalid)?.ensure_known(path)?;
        let mut report: Self = serde_json::from_str(&text).map_err(invalid)?;
        if !report.complete && report.gaps().is_empty() {
            report.cut_short = Some("the report does not say why".into());
        }
        report.conclude();
        Ok(report)
    }
}

/// The one key that every format of a file has. It is read first, since a newer file may not parse at all.
#[derive(Deserialize)]
#[serde(expecting = "a map with a `format` key")]
pub(crate) struct Versioned {
    format: u64,
}

impl Versioned {
    pub(crate) fn ensure_known(self, path: &Path) -> Result<(), Error> {
        if self.format > FORMAT.into() {
            return Err(Error::NewerFormat { path: path.into(), format: self.format });
        }
        Ok(())
    }
}

pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    let read = || {
        let mut bytes = Vec::new();
        fs::File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_BYTES {
            return Err(io::Error::other(format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20)));
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if malformed { Err(io::Error::other("it is not UTF-8 text")) } else { Ok(text.into_owned()) }
    };
    read().map_err(|cause| Error::Read { path: path.into(), cause })
}

/// Checks that a file could be written at `path`, and leaves nothing behind.
pub fn ensure_writable(path: &Path) -> Result<(), Error> {
    draft_beside(&resolved(path)).map(drop).map_err(|cause| Error::Write { path: path.into(), cause })
}

pub(crate) fn write_whole(path: &Path, text: io::Result<String>) -> Result<(), Error> {
    let write = || {
        let path = resolved(path);
        let mut draft = draft_beside(&path)?;
        draft.write_all(text?.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(&path)?;
        Ok(())
    };
    write().map_err(|cause| Error::Write { path: path.into(), cause })
}

/// A rename would replace a symbolic link, and not the file behind it.
fn resolved(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.into())
}

fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if !folder.is_dir() {
        return Err(io::Error::other(format!("there is no folder {}", folder.display())));
    }
    match fs::metadata(path) {
        Ok(existing) if !existing.is_file() => return Err(io::Error::other("it is not a regular file")),
        Ok(existing) if existing.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    // Opened like any other file, so that it gets the usual permissions and not a temporary file's private ones.
    tempfile::Builder::new().prefix(".gatevet-").make_in(folder, |draft| fs::File::create_new(draft))
}
