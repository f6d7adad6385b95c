//! Finds out which transport and revision a server speaks.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{sleep, timeout};

use super::site::Site;
use super::{Connection, Exchange, Transport, Unopened};
use crate::target::{Revision, Secrets, Target};
use crate::wire::{End, FlawKind};

/// How long `server/discover` has to itself, before a second process is asked to `initialize`.
const HEAD_START: Duration = Duration::from_millis(1500);
const LAST_CALL: Duration = Duration::from_millis(250);

#[derive(Clone, Debug, thiserror::Error)]
pub enum ConnectError {
    /// The target's own settings are wrong.
    #[error("{0}")]
    Setup(String),
    #[error("the target is down: {0}")]
    Down(String),
    #[error("the target does not speak MCP: {0}")]
    NotMcp(String),
    #[error("the target refuses the credentials: {0}")]
    Unauthorized(String),
    #[error("the target cannot be tested: {0}")]
    Unusable(String),
}

impl ConnectError {
    fn reworded(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        let (Self::Setup(why) | Self::Down(why) | Self::NotMcp(why) | Self::Unauthorized(why) | Self::Unusable(why)) =
            &mut self;
        *why = reword(why);
        self
    }

    pub(super) fn redacted(self, secrets: &Secrets) -> Self {
        self.reworded(|why| secrets.redact(why).chars().take(2500).collect())
    }

    pub(super) fn of_identity(self, name: &str) -> Self {
        self.reworded(|why| format!("for identity `{name}`: {why}"))
    }

    /// What a failed first request says about the target.
    pub(super) fn from_reply(exchange: &Exchange) -> Self {
        let (status, said) = (exchange.reply.status, exchange.message());
        let said = said.lines().take(if status == 0 { 30 } else { 1 }).collect::<Vec<_>>().join("\n");
        match &exchange.reply.end {
            _ if matches!(status, 401 | 403) => Self::Unauthorized(format!(
                "HTTP {status} {said}\nGive them with --bearer-env, --header, or `identities` in a target file."
            )),
            End::Lost(_) if said.contains("certificate") => {
                Self::Unusable(format!("{said}\nFor a private CA, pass --ca-cert."))
            }
            End::Lost(_) | End::TimedOut => Self::Down(said),
            End::OverLimit(_) => Self::Unusable(said),
            End::Unreadable(_) => Self::NotMcp(said),
            End::Complete if !exchange.error().is_null() => {
                Self::Unusable(format!("`{}` got the error: {said}", exchange.request.method))
            }
            End::Complete if status >= 500 => Self::Down(format!("HTTP {status} {said}")),
            End::Complete if status >= 400 => {
                Self::NotMcp(format!("HTTP {status}. Is the path right? It is often /mcp"))
            }
            End::Complete => {
                Self::NotMcp(format!("`{}` was answered with {}", exchange.request.method, exchange.reply.body()))
            }
        }
    }
}

impl From<Unopened> for ConnectError {
    fn from(unopened: Unopened) -> Self {
        match unopened {
            Unopened::TurnedAway(exchange) => Self::from_reply(&exchange),
            Unopened::Failed(why) => Self::Unusable(why),
        }
    }
}

/// Connects under the wanted revision, or the newest that the server has.
pub(super) async fn open(site: &Arc<Site>, wanted: Option<Revision>) -> Result<Connection, ConnectError> {
    let opened = match wanted {
        Some(revision) if revision.is_stateless() => greeted(site, first_transport(site), revision).await,
        Some(revision) => shake_hands(site, revision).await,
        None => newest(site).await,
    };
    let noise = || site.strays.all().into_iter().find(|flaw| flaw.kind == FlawKind::StdoutNoise);
    let connection = opened.map_err(|unopened| match (ConnectError::from(unopened), noise()) {
        (ConnectError::Down(why), Some(noise)) => ConnectError::NotMcp(format!("it wrote `{}`, and {why}", noise.text)),
        (error, _) => error,
    })?;
    let (hello, revision) = (connection.hello(), connection.revision());
    let offered = if revision.is_stateless() { &hello["supportedVersions"] } else { &hello["protocolVersion"] };
    match wanted {
        _ if !offers(&connection) && offered.is_string() => {
            Err(ConnectError::Unusable(format!("it offers the unknown revision {offered}")))
        }
        Some(wanted) if wanted != revision || !offers(&connection) => {
            Err(ConnectError::Unusable(format!("it does not speak {wanted}; it offers {offered}")))
        }
        _ => Ok(connection.renewing()),
    }
}

fn offers(connection: &Connection) -> bool {
    let (hello, ours) = (connection.hello(), connection.revision().as_str());
    hello["protocolVersion"] == ours
        || hello["supportedVersions"].as_array().is_some_and(|all| all.iter().any(|one| one == ours))
}

fn first_transport(site: &Site) -> Transport {
    if site.target.command.is_some() { Transport::Stdio } else { Transport::Http }
}

async fn unopened(site: &Arc<Site>, transport: Transport, revision: Revision) -> Result<Connection, Unopened> {
    let (name, identity) = site.default_identity();
    Connection::open(site, name, &identity, transport, revision).await
}

async fn greeted(site: &Arc<Site>, transport: Transport, revision: Revision) -> Result<Connection, Unopened> {
    let connection = unopened(site, transport, revision).await?;
    connection.greet().await?;
    Ok(connection)
}

/// Tries `initialize`, and where that finds no Streamable HTTP, the older HTTP+SSE.
async fn shake_hands(site: &Arc<Site>, revision: Revision) -> Result<Connection, Unopened> {
    match greeted(site, first_transport(site), revision).await {
        Err(Unopened::TurnedAway(refusal)) if matches!(refusal.reply.status, 400 | 404 | 405) => {
            match unopened(site, Transport::Sse, revision).await {
                Ok(connection) => connection.greet().await.map(|()| connection),
                Err(Unopened::TurnedAway(second)) if matches!(second.reply.status, 401 | 403) => {
                    Err(Unopened::TurnedAway(second))
                }
                Err(_) => Err(Unopened::TurnedAway(refusal)),
            }
        }
        other => other,
    }
}

async fn newest(site: &Arc<Site>) -> Result<Connection, Unopened> {
    let legacy = Revision::NEWEST_WITH_HANDSHAKE;
    let first = unopened(site, first_transport(site), Revision::NEWEST).await?;
    let discovered = {
        let mut discover = std::pin::pin!(first.greet());
        // An older server may ignore `server/discover`, and silence looks just like a slow start.
        let mut second = std::pin::pin!(async {
            sleep(HEAD_START.min(site.target.timeout())).await;
            shake_hands(site, legacy).await
        });
        tokio::select! {
            discovered = &mut discover => discovered,
            second = &mut second => match second {
                Ok(second) => match timeout(LAST_CALL, discover).await {
                    Ok(Ok(())) if offers(&first) => {
                        second.close().await;
                        Ok(())
                    }
                    _ => return Ok(second),
                },
                // The two processes may have got in each other's way.
                Err(_) => discover.await,
            },
        }
    };
    let answered = match discovered {
        Ok(()) if offers(&first) => return Ok(first),
        Ok(()) => true,
        Err(Unopened::TurnedAway(exchange)) => match exchange.reply.end {
            End::Complete if exchange.reply.status != 401 => true,
            End::Lost(_) | End::Unreadable(_) => false,
            _ => return Err(Unopened::TurnedAway(exchange)),
        },
        Err(failed) => return Err(failed),
    };
    // A process that has answered can usually go on, which saves its start-up time.
    if answered && first.transport == Transport::Stdio {
        first.fall_back(legacy);
        if first.greet().await.is_ok() {
            return Ok(first);
        }
    }
    first.close().await;
    shake_hands(site, legacy).await
}

/// Every revision that the target speaks, oldest first.
pub async fn revisions(target: &Target) -> Result<Vec<Revision>, ConnectError> {
    let site = Arc::new(Site::new(target)?);
    let finding = async {
        site.start().await?;
        let newest = open(&site, None).await?;
        newest.close().await;
        let mut spoken = vec![newest.revision()];
        for revision in Revision::NEWEST_FIRST.into_iter().filter(|revision| *revision < newest.revision()) {
            if let Ok(connection) = open(&site, Some(revision)).await {
                connection.close().await;
                spoken.insert(0, revision);
            }
        }
        Ok::<_, ConnectError>(spoken)
    };
    let spoken = finding.await.map_err(|error| error.redacted(&site.secrets));
    site.stop().await;
    spoken
}
