//! Adapts a persona to the SDK's handler.

use std::borrow::Cow;
use std::sync::Arc;

use axum::http::request::Parts;
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CustomRequest, CustomResult, DiscoverResult, ErrorCode,
    Implementation, InitializeRequestParams, InitializeResult, ListToolsResult, PaginatedRequestParams,
    ProtocolVersion, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::erased::{Admitted, AnyServer};
use super::{Call, Caller, REVISIONS};
use crate::control::Control;

type Context = RequestContext<RoleServer>;

#[derive(Clone)]
pub(super) struct Handler {
    pub server: Arc<dyn AnyServer>,
    control: Arc<Control>,
}

impl Handler {
    pub(super) fn new(server: Arc<dyn AnyServer>, control: Control) -> Self {
        Self { server, control: Arc::new(control) }
    }

    pub(super) async fn catch_up(&self) -> Result<(), String> {
        self.control.catch_up(|update| self.server.update(update)).await
    }

    /// Over HTTP the caller was admitted before the body was read.
    async fn admitted(&self, context: &Context) -> Result<Arc<dyn Admitted>, ErrorData> {
        if let Some(who) =
            context.extensions.get::<Parts>().and_then(|parts| parts.extensions.get::<Arc<dyn Admitted>>())
        {
            return Ok(who.clone());
        }
        self.catch_up().await.map_err(|error| ErrorData::internal_error(error, None))?;
        Arc::clone(&self.server)
            .admit(&Caller::of_this_process())
            .map_err(|denial| ErrorData::new(ErrorCode(denial.status.as_u16().into()), denial.message, None))
    }

    async fn introduction(&self, context: &Context) -> Result<ServerConfig, ErrorData> {
        let about = self.admitted(context).await?.about();
        let name = Implementation::new(about.name, env!("CARGO_PKG_VERSION"));
        Ok(self.get_info().with_server_info(name).with_instructions(about.instructions))
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")))
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        Cow::Borrowed(REVISIONS)
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: Context,
    ) -> Result<InitializeResult, ErrorData> {
        let mut result = self.introduction(&context).await?;
        result.protocol_version = self.negotiate_initialize(&request)?.protocol_version;
        context.peer.set_peer_info(request);
        Ok(result)
    }

    async fn discover(&self, context: Context) -> Result<DiscoverResult, ErrorData> {
        Ok(DiscoverResult::from_server_info(REVISIONS.to_vec(), self.introduction(&context).await?))
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        let who = self.admitted(&context).await?;
        if page.is_some_and(|page| page.cursor.is_some()) {
            return Err(ErrorData::invalid_params(
                "Unknown cursor. The list has one page: leave the cursor out.",
                None,
            ));
        }
        Ok(ListToolsResult { cache_scope: Some(CacheScope::Private), ..ListToolsResult::with_all_items(who.tools()) })
    }

    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> Result<CallToolResponse, ErrorData> {
        let who = self.admitted(&context).await?;
        let call = Call { name: request.name.into_owned(), arguments: request.arguments.unwrap_or_default() };
        who.call(call).await.map(Into::into)
    }

    /// The SDK takes a known method with malformed params for an unknown one.
    async fn on_custom_request(&self, request: CustomRequest, context: Context) -> Result<CustomResult, ErrorData> {
        // A request that names its own version belongs to a revision with no handshake.
        let is_stateless = context.meta.protocol_version().is_some();
        Err(match (request.method.as_str(), is_stateless) {
            (method @ "initialize", false) | (method @ ("tools/list" | "tools/call"), _) => {
                ErrorData::invalid_params(format!("The params of {method} are malformed."), None)
            }
            _ => ErrorData::new(ErrorCode::METHOD_NOT_FOUND, "Method not found", None),
        })
    }
}
