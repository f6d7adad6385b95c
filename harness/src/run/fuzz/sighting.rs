//! A failure with the calls that show it, and the best one so far for each rule and subject.

use std::collections::BTreeMap;
use std::path::Path;

use super::case::Case;
use super::play::Played;
use super::sequence::Sequence;
use crate::files::Format;
use crate::run::Event;
use crate::run::ledger::Finding;
use crate::run::session::Session;
use crate::run::verdict::{Failure, Verdict};

/// The exchanges of a long sequence that a report shows. The case file has every step.
const MOST_SHOWN: usize = 12;

/// How a failure shows. Two calls with one symptom fail the same way.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symptom {
    /// An invariant's id and subject.
    Rule(String, String),
    /// The server ended.
    Exit,
    /// No reply came, whether the server lives or is wedged.
    Stall,
}

impl Symptom {
    pub fn of(finding: &Finding) -> Self {
        Self::Rule(finding.rule.id().to_owned(), finding.subject.clone())
    }
}

#[derive(Clone)]
pub struct Sighting {
    pub symptom: Symptom,
    /// None if the rule that it breaks is not among those chosen.
    pub finding: Option<Finding>,
    pub steps: Sequence,
    pub together: bool,
}

impl Sighting {
    /// The step at `position` shows the failure.
    pub fn new(symptom: Symptom, finding: Option<Finding>, played: &Played, position: usize, together: bool) -> Self {
        let end = if together { played.exchanges.len() } else { position + 1 };
        let mut sighting = Self { symptom, finding, steps: played.steps[..end].to_vec(), together };
        if let Some(failure) = sighting.failure() {
            let others = (end.saturating_sub(MOST_SHOWN)..end).filter(|other| *other != position);
            failure.exchanges = others.chain([position]).map(|at| played.exchanges[at].clone()).collect();
        }
        sighting
    }

    fn failure(&mut self) -> Option<&mut Failure> {
        self.finding.as_mut()?.verdict.failure_mut()
    }

    pub fn flaky(mut self, flaky: bool) -> Self {
        self.failure().into_iter().for_each(|failure| failure.flaky |= flaky);
        self
    }

    pub fn remark(mut self, remark: &str) -> Self {
        self.failure().into_iter().for_each(|failure| failure.message += remark);
        self
    }

    /// The lesser is the one to show. Shards that are merged choose likewise.
    fn rank(&mut self) -> impl Ord + use<> {
        self.failure().map(|failure| (failure.flaky, failure.exchanges.len(), failure.plainness()))
    }
}

#[derive(Default)]
pub struct Sightings {
    best: BTreeMap<(String, String), Sighting>,
    /// What is being shrunk. It is reported as it stands if the run ends meanwhile.
    pub pending: Vec<Sighting>,
}

impl Sightings {
    pub fn add(&mut self, session: &Session, mut sighting: Sighting) {
        let Some(finding) = &sighting.finding else { return };
        let key = (finding.rule.id().to_owned(), finding.subject.clone());
        if !self.best.contains_key(&key) {
            session.emit(Event::Failed { rule: finding.rule.id() });
        }
        if self.best.get_mut(&key).is_none_or(|known| sighting.rank() < known.rank()) {
            self.best.insert(key, sighting);
        }
    }

    /// Records them all. With a folder, each is saved there as a case.
    pub fn record(mut self, session: &Session, folder: Option<&Path>) {
        std::mem::take(&mut self.pending).into_iter().for_each(|sighting| self.add(session, sighting));
        for Sighting { finding, steps, together, .. } in self.best.into_values() {
            let Some(mut finding) = finding else { continue };
            if let (Verdict::Fail(failure), Some(folder)) = (&mut finding.verdict, folder) {
                let (rule, subject) = (finding.rule.id().to_owned(), finding.subject.clone());
                let (message, flaky) = (failure.message.clone(), failure.flaky);
                let case = Case { format: Format, rule, subject, message, flaky, together, steps };
                match case.redacted(session.client.secrets()).save(folder) {
                    Ok(path) => failure.replay = session.run.command_line(&["replay", &path.to_string_lossy()]),
                    Err(error) => session.emit(Event::Hint(&error.to_string())),
                }
            }
            session.record(finding);
        }
    }
}
