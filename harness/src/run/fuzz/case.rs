//! Saved cases. They are JSON, so that every number and character is read back as it was sent.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::sequence::Sequence;
use crate::files::{self, FileError, Format};
use crate::run::evidence;
use crate::target::Secrets;

const MAX_STEPS: usize = 10_000;
const MESSAGE_CHARS: usize = 300;

/// The calls that broke a rule.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub format: Format,
    pub rule: String,
    /// The subject of the result. Default: the last tool called.
    #[serde(default)]
    pub subject: String,
    /// What went wrong, for the reader.
    #[serde(default)]
    pub message: String,
    /// It does not fail every time, so a replay tries it repeatedly.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub flaky: bool,
    /// The steps are sent at once.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub together: bool,
    pub steps: Sequence,
}

impl Case {
    /// The case in a file, or those in every `.json` file under a folder.
    pub fn read_all(path: &Path) -> Result<Vec<(PathBuf, Self)>, FileError> {
        let mut cases = Vec::new();
        for entry in walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name() {
            let entry = entry.map_err(|error| {
                let cause = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
                FileError::new(error.path().unwrap_or(path).display(), None, format!("cannot be read: {cause}"))
            })?;
            let is_json = entry.path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
            if !entry.file_type().is_dir() && (entry.depth() == 0 || is_json) {
                let case = Self::read(entry.path())?;
                cases.push((entry.into_path(), case));
            }
        }
        if cases.is_empty() {
            return Err(FileError::new(path.display(), None, "holds no saved case (`.json`)"));
        }
        Ok(cases)
    }

    fn read(path: &Path) -> Result<Self, FileError> {
        // A newer format is the cause of whatever else seems wrong, so it is looked at first.
        #[derive(Deserialize)]
        struct Versioned {
            #[serde(rename = "format")]
            _format: Format,
        }
        files::read_json::<Versioned>(path)?;
        let case: Self = files::read_json(path)?;
        case.problem().map_or(Ok(case), |problem| Err(FileError::new(path.display(), None, problem)))
    }

    fn problem(&self) -> Option<String> {
        if !(1..=MAX_STEPS).contains(&self.steps.len()) {
            return Some(format!("has {} steps, and a case has from 1 to {MAX_STEPS}", self.steps.len()));
        }
        self.steps.iter().enumerate().find_map(|(index, step)| {
            let problem = step.take.iter().find_map(|take| {
                if take.step >= index || self.together {
                    Some(format!("takes from step {}, which does not come before it", take.step))
                } else {
                    let missing = step.args.pointer(&take.into).is_none();
                    missing.then(|| format!("takes into `{}`, where its `args` have nothing to replace", take.into))
                }
            });
            let stale = step.fresh.iter().find(|place| !step.args.pointer(place).is_some_and(Value::is_string));
            let problem =
                problem.or(stale.map(|place| format!("has `{place}` under `fresh`, which is no string in `args`")));
            let problem = problem.or_else(|| (!step.args.is_object()).then(|| "has `args` that are no object".into()));
            problem.map(|problem| format!("step {index} (counted from 0) {problem}"))
        })
    }

    pub(super) fn redacted(mut self, secrets: &Secrets) -> Self {
        self.message = evidence::shown(&self.message, secrets, MESSAGE_CHARS);
        self.subject = secrets.redact(&self.subject);
        for step in &mut self.steps {
            (step.call, step.args) = (secrets.redact(&step.call).into(), secrets.redact_json(&step.args));
            if let Some(breach) = step.breaks.as_mut().map(Arc::make_mut) {
                breach.schema = Arc::new(secrets.redact_json(&breach.schema));
            }
        }
        self
    }

    pub(super) fn save(&self, folder: &Path) -> Result<PathBuf, FileError> {
        let path = folder.join(self.file_name());
        let written = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&path, self.to_text()));
        written.map_err(|error| FileError::new(path.display(), None, format!("cannot be written: {error}")))?;
        Ok(path)
    }

    /// The same failure gets the same name, so that a second run adds no second file.
    fn file_name(&self) -> String {
        let tool = self.steps.last().map_or("", |step| &step.call);
        let plain = |letter: char| if letter.is_ascii_alphanumeric() || letter == '_' { letter } else { '-' };
        let name: String = format!("{tool}-{}", self.rule).chars().map(plain).take(100).collect();
        let digest = Sha256::digest(serde_json::to_vec(&self.steps).unwrap_or_default());
        format!("{}-{}.json", name.trim_start_matches('-'), hex::encode(&digest[..4]))
    }

    /// Indented JSON, in which a character that a reader could not see or tell from another is an escape.
    fn to_text(&self) -> String {
        let mut text = String::new();
        for letter in serde_json::to_string_pretty(self).unwrap_or_default().chars() {
            if letter <= '~' {
                text.push(letter);
            } else {
                text.extend(letter.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
            }
        }
        text + "\n"
    }
}
