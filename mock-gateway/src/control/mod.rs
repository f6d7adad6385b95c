//! `gatevet mock-control`: the `configure` and `restart` commands of a mock's target file.
//!
//! A command leaves a note in a file beside the target file, and the mock reads it before its next request. So it
//! keeps its address, needs no control port, and takes changes over stdio as it does over HTTP.

use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::Error;

/// Tells a stdio mock, which the harness starts, where its notes are.
const FILE_VARIABLE: &str = "GATEVET_MOCK_CONTROL";
const MOST_CHANGE_BYTES: u64 = 1 << 20;

/// The arguments of `gatevet mock-control`.
#[derive(Clone, Debug, clap::Args)]
#[group(id = "control")]
pub struct Options {
    action: Action,
    /// Where the mock looks for changes
    file: PathBuf,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Action {
    /// Add the JSON on stdin to the changes; null undoes them all
    Configure,
    Restart,
}

pub async fn run(Options { action, file }: Options) -> Result<(), Error> {
    let written = match action {
        Action::Restart => std::fs::write(restart_marker(&file), ""),
        Action::Configure => match serde_json::from_reader(std::io::stdin().take(MOST_CHANGE_BYTES)) {
            Ok(Value::Null) => remove(&file).map(drop),
            Ok(change) => std::fs::File::options()
                .create(true)
                .append(true)
                .open(&file)
                .and_then(|mut changes| changes.write_all(format!("{change}\n").as_bytes())),
            Err(error) => return Err(Error::Usage(format!("stdin is not JSON of at most 1 MiB: {error}"))),
        },
    };
    written.map_err(Error::io(format!("write {}", file.display())))
}

/// What the commands have asked for.
pub(crate) struct Update {
    /// Every change since the last `null`, oldest first.
    pub changes: Vec<Value>,
    /// A restart was asked for, or the process started with changes waiting.
    pub restart: bool,
}

impl Update {
    /// The settings after each change, taken as a JSON merge patch.
    pub(crate) fn merged<T: Serialize + DeserializeOwned>(&self, settings: &T) -> Result<T, String> {
        let merged = serde_json::to_value(settings).and_then(|mut settings| {
            self.changes.iter().for_each(|change| json_patch::merge(&mut settings, change));
            serde_json::from_value(settings)
        });
        merged.map_err(|error| format!("The configuration was changed to one that is wrong: {error}"))
    }
}

/// The mock's end.
pub(crate) struct Control {
    file: Option<PathBuf>,
    seen: tokio::sync::Mutex<Seen>,
}

struct Seen {
    changes: String,
    started: bool,
    outcome: Result<(), String>,
}

impl Control {
    pub(crate) fn new(options: &crate::Options) -> Result<Self, Error> {
        let file = match &options.write_target {
            Some(target) => {
                let file = with_suffix(&absolute(target)?, ".changes");
                // An earlier mock's notes are not for this one.
                let cleared = remove(&file).and_then(|_| remove(&restart_marker(&file)));
                cleared.map_err(Error::io(format!("remove {}", file.display())))?;
                Some(file)
            }
            None => std::env::var_os(FILE_VARIABLE).map(PathBuf::from),
        };
        Ok(Self { file, seen: Seen { changes: String::new(), started: false, outcome: Ok(()) }.into() })
    }

    /// The target file's `commands`. A stdio mock needs no `restart`, since the harness starts its process.
    pub(crate) fn target_keys(&self, stdio: bool) -> Result<Value, Error> {
        let Some(file) = &self.file else { return Ok(json!({})) };
        let (program, file) = (this_program()?, file.to_string_lossy());
        let command = |action| json!([program.to_string_lossy(), "mock-control", action, file]);
        Ok(if stdio {
            json!({"commands": {"configure": command("configure")}, "env": {FILE_VARIABLE: file}})
        } else {
            json!({"commands": {"configure": command("configure"), "restart": command("restart")}})
        })
    }

    /// Hands on what is new since the last request. Other requests wait meanwhile.
    pub(crate) async fn catch_up<F>(&self, apply: impl FnOnce(Update) -> F) -> Result<(), String>
    where
        F: Future<Output = Result<(), String>>,
    {
        let Some(file) = &self.file else { return Ok(()) };
        let mut seen = self.seen.lock().await;
        let text = std::fs::read_to_string(file).unwrap_or_default();
        let restart = remove(&restart_marker(file)).unwrap_or(false);
        let starting = !std::mem::replace(&mut seen.started, true);
        if restart || text != seen.changes {
            let changes = text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
            seen.outcome = apply(Update { changes, restart: restart || starting }).await;
            seen.changes = text;
        }
        seen.outcome.clone()
    }
}

pub(crate) fn this_program() -> Result<PathBuf, Error> {
    std::env::current_exe().map_err(Error::io("find this program"))
}

pub(crate) fn absolute(path: &Path) -> Result<PathBuf, Error> {
    std::path::absolute(path).map_err(Error::io(format!("find {}", path.display())))
}

fn restart_marker(file: &Path) -> PathBuf {
    with_suffix(file, ".restart")
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Whether the file was there.
fn remove(file: &Path) -> std::io::Result<bool> {
    match std::fs::remove_file(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        other => other.map(|()| true),
    }
}
