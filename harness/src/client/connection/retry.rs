//! What is no verdict on a request: an expired session or token, and throttling.

use std::time::Duration;

use reqwest::header::RETRY_AFTER;

use super::{Connection, SESSION};
use crate::client::{Action, Exchange, Request, credentials};
use crate::wire::End;

/// How often a request that gets 429 is tried, and the longest `Retry-After` that is sat out.
const THROTTLED_TRIES: u32 = 8;
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

impl Connection {
    pub(in crate::client) async fn exchange(&self, request: Request) -> Result<Exchange, String> {
        let exchange = self.unthrottled(request).await?;
        if matches!(exchange.reply.status, 401 | 404) && !exchange.request.is_deliberate() && !self.forged {
            return Box::pin(self.renew(exchange)).await;
        }
        Ok(exchange)
    }

    async fn renew(&self, refused: Exchange) -> Result<Exchange, String> {
        let expired_session = refused.reply.status == 404 && refused.session.is_some() && self.renews;
        let is_guest = self.identity.is_guest() && !self.is_default;
        if !expired_session && (refused.reply.status == 404 || is_guest || self.state.lock().hello.is_none()) {
            return Ok(refused);
        }
        let turn = self.renewal.lock().await;
        // It may be this one request that is refused, or another may have renewed things meanwhile.
        if self.once(self.liveness()).await.reply.status == refused.reply.status {
            if expired_session {
                self.state.lock().headers.remove(SESSION);
                self.fall_back(self.revision());
                self.greet().await.map_err(|error| format!("the session expired, and {error}"))?;
            } else if self.identity.oauth.is_some() {
                let fresh = credentials::headers(&self.site, &self.identity, self.is_default).await?;
                self.state.lock().headers.extend(fresh);
            } else {
                return Err("the server no longer accepts the credentials (HTTP 401)".into());
            }
        } else if self.identity.oauth.is_none() && refused.session == self.session() {
            return Ok(refused);
        }
        drop(turn);
        let again = self.unthrottled(refused.request).await?;
        let status = again.reply.status;
        if status == refused.reply.status && self.once(self.liveness()).await.reply.status == status {
            return Err(format!("the server answers HTTP {status} even with a new session or token"));
        }
        Ok(again)
    }

    pub(super) async fn unthrottled(&self, request: Request) -> Result<Exchange, String> {
        let mut exchange = self.once(request).await;
        // A server may close a kept connection just as it is used again. Only a second drop is the request's doing.
        let was_dropped = matches!(exchange.reply.end, End::Lost(_)) && exchange.reply.status == 0;
        if was_dropped && self.url.is_some() && !exchange.request.writes {
            let again = Box::pin(self.once(exchange.request.clone())).await;
            exchange = if again.reply.status == 0 { exchange } else { again };
        }
        for attempt in 1.. {
            if exchange.reply.status != 429 || self.forged || matches!(exchange.request.action, Action::Http { .. }) {
                break;
            }
            let asked =
                exchange.reply.headers.get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.trim().parse().ok());
            let pause = asked.map_or(Duration::from_millis(25 << attempt), Duration::from_secs);
            if attempt == THROTTLED_TRIES || pause > LONGEST_PAUSE {
                return Err("the server goes on answering HTTP 429; try a lower --rate".into());
            }
            self.site.requests.slow_down(pause);
            exchange = Box::pin(self.once(exchange.request)).await;
        }
        Ok(exchange)
    }
}
