//! The side that faces the upstream.

mod bridge;
mod process;
mod remote;

pub(super) use bridge::Bridge;
pub(super) use process::spawn;
pub(crate) use process::{Process, Serves};
pub(crate) use remote::Remote;

use super::exchange::{Reply, Request};

pub(super) enum Upstream {
    Remote(Remote),
    Bridge(Bridge),
}

impl Upstream {
    pub async fn exchange(&self, request: Request) -> Reply {
        match self {
            Self::Remote(remote) => remote.exchange(request).await,
            Self::Bridge(bridge) => bridge.exchange(request).await,
        }
    }
}
