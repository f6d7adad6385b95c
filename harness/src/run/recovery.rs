//! What to make of a request that got no reply. One cause is one finding, and the run goes on if it can.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use parking_lot::Mutex;

use super::input::Input;
use super::ledger::{Finding, SERVER};
use super::session::Session;
use super::verdict::{Death, Failure, Halt, Verdict};
use crate::client::{Connection, Exchange, Request, Transport};
use crate::rule::{Builtin, Rule};
use crate::wire::{End, run_command};

const MOST_RESTARTS: u32 = 25;

#[derive(Default)]
pub struct Casualties {
    /// Tools that get no further call, and why.
    spared: Mutex<HashMap<String, String>>,
    restarts: AtomicU32,
}

impl Session<'_> {
    /// Sends a request through the guard, and has the oracles judge what comes of it. `during` is the rule that asks.
    pub async fn send(
        &self,
        connection: &Connection,
        request: Request,
        during: Option<&str>,
    ) -> Result<Arc<Exchange>, Halt> {
        if let Some(why) = request.params["name"].as_str().and_then(|tool| self.spared(tool)) {
            return Err(Halt::untested(why));
        }
        let exchange = Arc::new(self.client.send(connection, request).await?);
        self.observe(&exchange, during);
        Ok(exchange)
    }

    pub fn observe(&self, exchange: &Arc<Exchange>, during: Option<&str>) {
        for mut finding in self.judge(exchange, Input::Written) {
            finding.verdict.failure_mut().into_iter().for_each(|failure| failure.during = during.map(str::to_owned));
            self.record(finding);
        }
    }

    /// Why a tool gets no further call, if so.
    pub fn spared(&self, tool: &str) -> Option<String> {
        self.casualties.spared.lock().get(tool).cloned()
    }

    pub fn spare(&self, tool: &str, why: String) {
        self.casualties.spared.lock().insert(tool.to_owned(), why);
    }

    pub async fn ensure_alive(&self, last: Option<&Arc<Exchange>>) -> Result<(), Death> {
        self.client.alive().await.map_err(|how| Death { exchange: last.cloned(), how })
    }

    /// Goes on only with a reply that a rule can judge. A missing one is a finding of its own.
    pub async fn ensure_answered(&self, exchange: &Arc<Exchange>, during: Option<&str>) -> Result<(), Halt> {
        match &exchange.reply.end {
            _ if !exchange.is_unanswered() => return Ok(()),
            End::OverLimit(why) => return Err(Halt::error(why)),
            End::Unreadable(why) if !exchange.request.is_deliberate() => {
                if let Some(rule) = exchange.reply.flaws.iter().find_map(|flaw| self.oracles.about(flaw)) {
                    return Err(Halt::untested(format!("a reply could not be read ({why}); see {}", rule.id())));
                }
            }
            End::Unreadable(_) => {}
            _ => self.ensure_alive(Some(exchange)).await.map_err(Halt::Died)?,
        }
        if exchange.request.is_deliberate() {
            return Ok(());
        }
        let failure = Failure { during: during.map(str::to_owned), ..Failure::saying(exchange.message()) };
        let builtins = [Builtin::AnswersCall, Builtin::AnswersMessage];
        self.charge(builtins, Some(exchange), failure, "got no reply").map_or(Ok(()), |why| Err(Halt::untested(why)))
    }

    /// Records a death. Gives the verdict of the rule that it cut off.
    pub fn blame(&self, Death { exchange, how }: &Death, failure: Failure) -> Verdict {
        let failure = Failure { message: format!("{how}{}", failure.message), ..failure };
        let builtins = [Builtin::SurvivesCall, Builtin::SurvivesMessage];
        let charged = self.charge(builtins, exchange.as_ref(), failure.clone(), "ended or wedged the server");
        let uncharged = || Verdict::Error(Failure { exchanges: exchange.iter().cloned().collect(), ..failure }.into());
        charged.map_or_else(uncharged, Verdict::Untested)
    }

    /// The first built-in and the tool for a valid call, and the second for anything else, if it is among the rules.
    pub fn accused<'e>(
        &self,
        builtins: [Builtin; 2],
        exchange: Option<&'e Arc<Exchange>>,
    ) -> Option<(&Arc<Rule>, Option<&'e str>)> {
        let tool = exchange.filter(|it| self.is_valid_call(it)).and_then(|it| it.tool());
        Some((self.oracles.builtin(builtins[usize::from(tool.is_none())])?, tool))
    }

    fn charge(
        &self,
        builtins: [Builtin; 2],
        exchange: Option<&Arc<Exchange>>,
        failure: Failure,
        did: &str,
    ) -> Option<String> {
        let (rule, tool) = self.accused(builtins, exchange)?;
        let failure = exchange.into_iter().fold(failure, Failure::shown_by);
        let why = format!("{} {did}; see {}", if tool.is_some() { "a call" } else { "a message" }, rule.id());
        if let Some(tool) = tool.filter(|_| !failure.flaky) {
            self.spare(tool, why.clone());
        }
        self.record(Finding::new(rule, tool.unwrap_or(SERVER), Verdict::Fail(failure.into())));
        Some(why)
    }

    /// Runs the target's command that undoes writes. If that fails, the run ends.
    pub async fn reset(&self) {
        if let Some(reset) = &self.client.target().commands.reset
            && let Err(why) = run_command(reset, b"").await
        {
            self.cut_short(why);
        }
    }

    /// Brings the server back if that is ours to do. If not, the run ends.
    pub async fn revive(&self, death: &Death) -> bool {
        let revived = if self.casualties.restarts.fetch_add(1, Relaxed) >= MOST_RESTARTS {
            Err(format!("it was restarted {MOST_RESTARTS} times"))
        } else if self.client.can_restart() {
            self.client.restart().await
        } else if self.client.main().transport == Transport::Sse {
            // It may be only the stream that ended.
            self.client.reconnect().await
        } else {
            Err("gatevet did not start it".into())
        };
        let gone =
            |why| self.cut_short(format!("the server is gone ({}), and stays so: {why}", first_line(&death.how)));
        revived.map_err(gone).is_ok()
    }
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}
