//! The farm behind its endpoints.

use std::sync::Arc;

use parking_lot::Mutex;

use super::catalog::Catalog;
use super::farm::Farm;
use super::mistakes::Mistakes;
use super::pages::Pages;
use super::tools::{Request, unknown_tool};
use super::visitor::Visitor;
use crate::control::Update;
use crate::sdk::{About, Call, CallToolResult, Caller, Denial, ErrorData, Tool, ToolServer};

pub(super) struct Server {
    pub catalog: Catalog,
    mistakes: Mistakes,
    /// As loaded, before any `configure`.
    first_farm: Farm,
    farm: Mutex<Arc<Farm>>,
    pages: Mutex<Pages>,
}

impl Server {
    pub(super) fn new(farm: Farm, catalog: Catalog, mistakes: Mistakes) -> Self {
        let pages = Mutex::new(Pages::first(&farm));
        Self { catalog, mistakes, farm: Mutex::new(Arc::new(farm.clone())), first_farm: farm, pages }
    }

    pub(super) fn farm(&self) -> Arc<Farm> {
        self.farm.lock().clone()
    }
}

impl ToolServer for Server {
    type Identity = Visitor;

    fn admit(&self, caller: &Caller) -> Result<Visitor, Denial> {
        self.mistakes.admit(&self.farm(), caller)
    }

    fn about(&self, who: &Visitor) -> About {
        let settings = &who.settings;
        let name = settings.server_name.as_deref().or(settings.display_name.as_deref()).unwrap_or("XWiki");
        let description = settings.server_description.as_deref().unwrap_or("XWiki MCP Server");
        About { name: name.into(), instructions: format!("{description}\n\nCall `man` for the catalog of tools.") }
    }

    fn tools(&self, who: &Visitor) -> Vec<Tool> {
        self.mistakes.listed(&self.catalog, &self.farm(), who).iter().map(|tool| tool.entry(who)).collect()
    }

    async fn call(&self, who: &Visitor, call: Call) -> Result<CallToolResult, ErrorData> {
        let (farm, pages) = (&self.farm(), &mut self.pages.lock());
        let mut request = Request { catalog: &self.catalog, farm, pages, who, mistakes: &self.mistakes };
        self.mistakes.call(&mut request, &call).ok_or_else(|| unknown_tool(&call.name))
    }

    async fn update(&self, update: Update) -> Result<(), String> {
        let farm = update.merged(&self.first_farm)?.checked()?;
        if update.restart {
            *self.pages.lock() = Pages::first(&farm);
        }
        *self.farm.lock() = Arc::new(farm);
        self.mistakes.forget();
        Ok(())
    }
}
