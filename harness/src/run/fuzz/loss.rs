//! What to make of calls that got no reply, and which of them is to blame.

use std::sync::Arc;
use std::time::Duration;

use super::engine::{Depth, Engine};
use super::history::History;
use super::play::{Played, Player};
use super::sequence::Step;
use super::sighting::{Sighting, Symptom};
use super::subject::excuse;
use super::trial::Manner;
use crate::client::{Exchange, Outcome};
use crate::rule::Builtin;
use crate::run::Event;
use crate::run::ledger::{Finding, SERVER};
use crate::run::verdict::{Death, Failure, Verdict};
use crate::wire::End;

impl Engine<'_> {
    /// Plays each sequence that was cut off again, alone. Gives those that are then answered.
    pub async fn recover(&mut self, cut_off: Vec<(usize, Played)>) -> Vec<(usize, Played)> {
        let Some((_, oldest)) = cut_off.first() else { return Vec::new() };
        let tool = oldest.lost().map(|position| Arc::clone(&oldest.steps[position].call)).unwrap_or_default();
        cut_off.iter().for_each(|(_, played)| self.remember(played));
        let (history, is_alone) = (self.history.steps(), cut_off.len() == 1);
        let death = self.probe(self.player.patience).await;
        let Some(first) = self.loss(oldest, death.as_deref(), false) else { return Vec::new() };
        if let Some(how) = &death
            && !self.revive(how).await
        {
            cut_off.iter().for_each(|(_, played)| self.count(played));
            self.sightings.add(self.session, if is_alone { first } else { doubted(first, &cut_off) });
            return Vec::new();
        }
        if is_alone && first.symptom == Symptom::Stall && self.depth == Depth::Quick {
            self.count(oldest);
            self.convict(first);
            return Vec::new();
        }
        let (mut answered, mut is_explained, mut work) = (Vec::new(), false, Duration::ZERO);
        for (index, lost) in cut_off {
            if lost.steps.iter().any(|step| self.is_closed(&step.call)) {
                is_explained = true;
                continue;
            }
            let manner = Manner { hasty: first.symptom == Symptom::Stall, ..Manner::default() };
            let (played, loss) = self.perform(lost.steps, manner).await;
            work += played.exchanges.iter().map(|exchange| exchange.elapsed).sum();
            if let Some(loss) = loss {
                self.count(&played);
                is_explained |= self.pursue(loss, &history).await;
            } else {
                self.absorb(&played);
                answered.push((index, played));
            }
        }
        if !is_explained {
            self.back_off(&tool);
            // A server that works its way through a long queue only looks wedged.
            let was_overloaded = first.symptom == Symptom::Stall && work > self.player.patience / 2;
            if death.is_some() && !was_overloaded {
                self.trace(first, &history).await;
            }
        }
        answered
    }

    /// Catches a server that answered its last call, and died of it a moment later.
    pub async fn ensure_survived(&mut self) {
        let history = self.history.steps();
        if self.session.is_stopped() || history.is_empty() {
            return;
        }
        if self.probe(self.player.patience).await.is_some() {
            // That call is lost too, and gives the investigation its start.
            self.play(history[history.len() - 1..].to_vec()).await;
        }
    }

    /// Says whether the loss held up.
    async fn pursue(&mut self, loss: Sighting, history: &[Step]) -> bool {
        let Some(tool) = loss.steps.last().map(|step| Arc::clone(&step.call)) else { return false };
        if loss.symptom == Symptom::Stall {
            let confirmed = if loss.finding.is_some() { self.pin_down_stall(loss).await } else { Some(loss) };
            return confirmed.map(|stall| self.convict(stall)).is_some();
        }
        *self.seen.exits.entry(tool).or_default() += 1;
        if self.seen.symptoms.insert(loss.finding.as_ref().map_or(Symptom::Exit, Symptom::of)) {
            self.announce_unjudged(&loss);
            self.investigate(loss, history).await;
        }
        true
    }

    /// Each stall costs a timeout, so its tool gets no further call.
    fn convict(&mut self, stall: Sighting) {
        if let Some(step) = stall.steps.last() {
            self.session.spare(&step.call, "a call to it got no reply".into());
        }
        self.announce_unjudged(&stall);
        self.sightings.add(self.session, stall);
    }

    fn announce_unjudged(&self, loss: &Sighting) {
        if let (None, Some(step)) = (&loss.finding, loss.steps.last()) {
            let hint = format!("A call to {} got no reply, and the chosen rules leave that unjudged", step.call);
            self.session.emit(Event::Hint(&self.session.client.secrets().redact(&hint)));
        }
    }

    /// How the server is gone, if it is.
    pub async fn probe(&self, patience: Duration) -> Option<String> {
        let client = &self.session.client;
        // Haste could take a slow server for a dead one, which is harmless only where it can be brought back.
        if patience < self.player.patience && client.can_restart() {
            return tokio::time::timeout(patience, client.alive())
                .await
                .map_or(Some("it is wedged".into()), Result::err);
        }
        client.alive().await.err()
    }

    /// Says whether the run can go on.
    pub async fn revive(&mut self, how: &str) -> bool {
        let session = self.session;
        self.history = History::default();
        if session.is_stopped() {
            false
        } else if session.client.can_restart() {
            let restarted = session.client.restart().await;
            session.judge_own_exchanges();
            restarted.map_err(|why| session.cut_short(format!("the server did not start again: {why}"))).is_ok()
        } else {
            session.revive(&Death { exchange: None, how: how.to_owned() }).await
        }
    }

    /// The failure that a missing reply or a death is. `death` says how the server is gone, if it is.
    pub fn loss(&self, played: &Played, death: Option<&str>, together: bool) -> Option<Sighting> {
        let position = played.lost().or(death.and(played.exchanges.len().checked_sub(1)))?;
        let exchange = &played.exchanges[position];
        let (builtins, message) = match death {
            Some(how) => ([Builtin::SurvivesCall, Builtin::SurvivesMessage], how.to_owned()),
            None => ([Builtin::AnswersCall, Builtin::AnswersMessage], exchange.message().into_owned()),
        };
        let excused = excuse_for(exchange, death.is_some());
        if let (Some(why), Some(tool)) = (&excused, exchange.tool()) {
            self.give_up_on(tool, why);
        }
        let finding =
            self.session.accused(builtins, Some(exchange)).filter(|_| excused.is_none()).map(|(rule, tool)| {
                Finding::new(
                    rule,
                    tool.unwrap_or(SERVER),
                    Verdict::Fail(Failure::saying(message).shown_by(exchange).into()),
                )
            });
        let symptom =
            if death.is_some() && exchange.reply.end != End::TimedOut { Symptom::Exit } else { Symptom::Stall };
        Some(Sighting::new(symptom, finding, played, position, together))
    }

    fn give_up_on(&self, tool: &str, why: &str) {
        let session = self.session;
        if session.spared(tool).is_none() {
            session.emit(Event::Hint(&session.client.secrets().redact(&format!("{tool} gets no further call: {why}"))));
            session.spare(tool, why.to_owned());
            excuse(session, tool, why);
        }
    }

    pub fn player(&self, manner: Manner) -> Player<'_> {
        let patience = self.player.patience;
        let hasty = (patience / 10).max(self.slowest * 3).min(patience);
        Player { patience: if manner.hasty { hasty } else { patience }, ..self.player }
    }
}

/// Why a missing reply is no fault of the server's, if it is none.
fn excuse_for(exchange: &Exchange, is_dead: bool) -> Option<String> {
    match &exchange.reply.end {
        End::OverLimit(why) => Some(why.clone()),
        _ if exchange.outcome == Outcome::Silent && !is_dead => Some("it takes as long as it is asked to".into()),
        _ => None,
    }
}

/// With no server to ask again, the oldest call without a reply is the likeliest cause, and the case holds them all.
fn doubted(mut oldest: Sighting, cut_off: &[(usize, Played)]) -> Sighting {
    oldest.steps = cut_off.iter().flat_map(|(_, played)| played.steps.clone()).collect();
    let others = cut_off.len() - 1;
    oldest.remark(&format!(". {others} later calls were in flight; a replay sends them one by one, and tells for sure"))
}
