//! Asks a server whether it is still there.

use std::sync::atomic::Ordering::Relaxed;

use serde_json::Value;

use super::Connection;
use crate::client::Request;
use crate::wire::End;

impl Connection {
    pub(super) fn liveness(&self) -> Request {
        let method = match self.ignores_ping.load(Relaxed) {
            true => "tools/list",
            false if self.revision().is_stateless() => "server/discover",
            false => "ping",
        };
        Request::rpc(method, Value::Null)
    }

    /// How a liveness request ends. A server that only ignores `ping` still lives.
    pub(super) async fn sound(&self) -> End {
        let timeout = self.site.target.timeout();
        let ask = async |request: Request| Box::pin(self.once(request)).await.reply.end;
        let second_opinion = async {
            tokio::time::sleep(timeout / 10).await;
            let end = ask(Request::rpc("tools/list", Value::Null)).await;
            self.ignores_ping.fetch_or(end == End::Complete, Relaxed);
            end
        };
        tokio::select! {
            biased;
            end = ask(self.liveness()) => end,
            end = second_opinion => end,
        }
    }

    /// Whether the server still answers. The error says how it does not.
    pub async fn probe(&self) -> Result<(), String> {
        match self.sound().await {
            End::Complete | End::Unreadable(_) => Ok(()),
            End::TimedOut => Err("the server no longer answers anything".into()),
            End::Lost(why) | End::OverLimit(why) => Err(why),
        }
    }
}
