//! Confirms a failure, and finds what it takes: the calls alone, what went before them, or company.

use std::time::Duration;

use gatevet_reports::Level;

use super::engine::{Depth, Engine};
use super::play::Played;
use super::sequence::{Sequence, Step};
use super::sighting::{Sighting, Symptom};

/// How often a failure is tried before it counts as gone.
pub const TRIES: usize = 10;
/// How many of the latest calls are sent at once, to see whether they race.
const COMPANY: usize = 64;
/// How long a server gets to die of a call that it answered.
const AFTERMATH: Duration = Duration::from_millis(50);

/// How a sequence is played.
#[derive(Clone, Copy, Default)]
pub struct Manner {
    /// On a server that no earlier call has changed, if gatevet can start one.
    pub afresh: bool,
    pub together: bool,
    /// A call counts as stalled long before the timeout.
    pub hasty: bool,
    /// The server is asked whether it lives even if every call was answered, after this long.
    pub aftermath: Option<Duration>,
}

impl Manner {
    pub fn patient(together: bool) -> Self {
        Self { together, aftermath: Some(AFTERMATH), ..Self::default() }
    }
}

impl Engine<'_> {
    /// Plays a sequence with nothing else in flight. A server that it kills is brought back.
    pub async fn perform(&mut self, steps: Sequence, manner: Manner) -> (Played, Option<Sighting>) {
        let player = self.player(manner);
        let played = if manner.together { player.at_once(steps).await } else { player.in_order(steps).await };
        let patience = player.patience;
        if let Some(pause) = manner.aftermath.filter(|_| played.lost().is_none()) {
            tokio::time::sleep(pause).await;
        } else if played.lost().is_none() {
            return (played, None);
        }
        let death = self.probe(patience).await;
        let loss = self.loss(&played, death.as_deref(), manner.together);
        if let Some(how) = death
            && !self.revive(&how).await
        {
            // There will be no other chance to report it.
            loss.iter().for_each(|loss| self.sightings.add(self.session, loss.clone()));
        }
        (played, loss)
    }

    /// Plays a sequence, and says how it fails in this way, if it does.
    pub async fn attempt(&mut self, steps: &[Step], symptom: &Symptom, manner: Manner) -> Option<Sighting> {
        let is_used = if *symptom == Symptom::Exit { !self.history.is_empty() } else { self.history.has_writes() };
        if manner.afresh && is_used && self.session.client.target().spawned() {
            self.revive("").await;
        }
        if self.session.is_stopped() {
            return None;
        }
        let manner = Manner { aftermath: manner.aftermath.filter(|_| *symptom == Symptom::Exit), ..manner };
        let (played, loss) = self.perform(steps.to_vec(), manner).await;
        if loss.is_some() {
            return loss.filter(|loss| loss.symptom == *symptom);
        }
        self.remember(&played);
        played.steps.iter().zip(&played.exchanges).enumerate().find_map(|(position, (step, exchange))| {
            let finding =
                self.session.judge(exchange, step.input()).into_iter().find(|it| Symptom::of(it) == *symptom)?;
            Some(Sighting::new(symptom.clone(), Some(finding), &played, position, manner.together))
        })
    }

    /// Tries until it fails again. It is flaky unless that is at once.
    async fn repeat(&mut self, steps: &[Step], symptom: &Symptom, manner: Manner) -> Option<Sighting> {
        for turn in 0..TRIES {
            let manner = Manner { afresh: manner.afresh && turn == 0, ..manner };
            if let Some(again) = self.attempt(steps, symptom, manner).await {
                return Some(again.flaky(turn > 0));
            }
        }
        None
    }

    pub async fn investigate_pending(&mut self) {
        let history = if self.sightings.pending.is_empty() { return } else { self.history.steps() };
        while let Some(sighting) = self.sightings.pending.pop() {
            let is_grave = sighting.finding.as_ref().is_some_and(|finding| finding.rule.level == Level::Must);
            if is_grave || self.depth == Depth::Thorough {
                self.investigate(sighting, &history).await;
            } else {
                self.sightings.add(self.session, sighting);
            }
        }
    }

    /// Reports the smallest sequence that fails as this one did. `history` is what led up to it.
    pub async fn investigate(&mut self, seen: Sighting, history: &[Step]) {
        if seen.finding.is_none() {
            return;
        }
        self.sightings.pending.push(seen.clone());
        let (plain, mut small) = (Manner::default(), None);
        if let Some(again) = self.repeat(&seen.steps, &seen.symptom, plain).await {
            small = Some(self.shrink(again, plain).await);
        }
        let confirmed = match &small {
            Some(small) => self.confirm(small, plain).await,
            None => None,
        };
        self.sightings.pending.pop();
        match confirmed {
            Some(confirmed) => self.sightings.add(self.session, confirmed),
            None => self.trace_from(small.unwrap_or(seen.clone()), &seen.steps, history).await,
        }
    }

    /// For a failure that its calls do not cause alone.
    pub async fn trace(&mut self, seen: Sighting, history: &[Step]) {
        self.trace_from(seen.clone(), &seen.steps, history).await;
    }

    async fn trace_from(&mut self, fallback: Sighting, steps: &[Step], history: &[Step]) {
        let symptom = fallback.symptom.clone();
        let in_order = Manner { afresh: true, ..Manner::patient(false) };
        let company = &history[history.len().saturating_sub(COMPANY)..];
        let can_start_over = self.session.client.target().spawned() || symptom == Symptom::Exit;
        let contexts = [(steps, in_order), (history, in_order), (company, Manner::patient(true))];
        self.sightings.pending.push(fallback.clone().flaky(true));
        let mut found = fallback.flaky(true);
        for (steps, manner) in contexts.into_iter().filter(|(_, manner)| manner.together || can_start_over) {
            if let Some(again) = self.attempt(steps, &symptom, manner).await {
                let small = self.shrink(again, manner).await;
                found = self.confirm(&small, manner).await.unwrap_or(small.flaky(true));
                break;
            }
        }
        self.sightings.pending.pop();
        let remark = if found.together { ", with these calls in flight at once" } else { "" };
        self.sightings.add(self.session, found.remark(remark));
    }

    /// Plays a shrunk failure on a fresh server, and once more. None if it is gone.
    async fn confirm(&mut self, small: &Sighting, manner: Manner) -> Option<Sighting> {
        let Sighting { steps, symptom, .. } = small;
        let first = self.attempt(steps, symptom, Manner { afresh: true, ..manner }).await;
        match first {
            Some(first) if *symptom == Symptom::Stall => Some(first),
            Some(first) => Some(first.flaky(self.attempt(steps, symptom, manner).await.is_none())),
            None if *symptom == Symptom::Stall => None,
            None => {
                // Repeats that write could rebuild the very state that the fresh server lacks.
                let is_rebuilt = self.history.has_writes() && self.session.client.target().spawned();
                if is_rebuilt || *symptom == Symptom::Exit {
                    return None;
                }
                self.repeat(steps, symptom, manner).await.map(|again| again.flaky(true))
            }
        }
    }

    /// Shrinks a stall in haste, and then sits out the whole timeout. None if the calls were merely slow.
    pub async fn pin_down_stall(&mut self, seen: Sighting) -> Option<Sighting> {
        let mut candidates = vec![seen.steps.clone()];
        if self.depth == Depth::Thorough {
            candidates.insert(0, self.shrink(seen, Manner { hasty: true, ..Manner::default() }).await.steps);
            candidates.dedup();
        }
        for steps in candidates {
            if let Some(stall) = self.attempt(&steps, &Symptom::Stall, Manner::default()).await {
                return Some(stall);
            }
        }
        self.slowest = self.player.patience;
        None
    }
}
