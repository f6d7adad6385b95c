//! A [`ToolServer`] without its types, so that the SDK is compiled once and not for each persona.

use std::sync::Arc;

use bytes::Bytes;
use futures::future::BoxFuture;

use super::{About, Call, CallToolResult, Caller, Denial, ErrorData, Tool, ToolServer};
use crate::control::Update;

pub(super) trait AnyServer: Send + Sync {
    fn admit(self: Arc<Self>, caller: &Caller) -> Result<Arc<dyn Admitted>, Denial>;

    fn update(&self, update: Update) -> BoxFuture<'_, Result<(), String>>;

    fn rewrite_bytes(&self, reply: Bytes) -> Bytes;
}

/// The server as one identity meets it.
pub(super) trait Admitted: Send + Sync {
    fn about(&self) -> About;

    fn tools(&self) -> Vec<Tool>;

    fn call(&self, call: Call) -> BoxFuture<'_, Result<CallToolResult, ErrorData>>;
}

impl<S: ToolServer> AnyServer for S {
    fn admit(self: Arc<Self>, caller: &Caller) -> Result<Arc<dyn Admitted>, Denial> {
        let who = ToolServer::admit(&*self, caller)?;
        Ok(Arc::new((self, who)))
    }

    fn update(&self, update: Update) -> BoxFuture<'_, Result<(), String>> {
        Box::pin(ToolServer::update(self, update))
    }

    fn rewrite_bytes(&self, reply: Bytes) -> Bytes {
        ToolServer::rewrite_bytes(self, reply)
    }
}

impl<S: ToolServer> Admitted for (Arc<S>, S::Identity) {
    fn about(&self) -> About {
        self.0.about(&self.1)
    }

    fn tools(&self) -> Vec<Tool> {
        self.0.tools(&self.1)
    }

    fn call(&self, call: Call) -> BoxFuture<'_, Result<CallToolResult, ErrorData>> {
        Box::pin(self.0.call(&self.1, call))
    }
}
