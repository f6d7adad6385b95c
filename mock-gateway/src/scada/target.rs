//! What `--write-target` says about this gateway.

use serde_json::{Value, json};

use super::gateway::Setup;
use super::interface::Dialect;
use crate::Error;
use crate::sdk::{self, JsonObject, TOKEN_VARIABLE};

const TEMPLATE: &str = include_str!("target.yaml");

pub(super) fn describe(setup: &Setup, stdio: bool) -> Result<Value, Error> {
    let mut target: Value = sdk::parse_yaml("the shipped target", TEMPLATE)?;
    let identities = setup.keys.enabled.iter().map(|key| {
        let mut identity =
            if stdio { json!({"env": {TOKEN_VARIABLE: key.token}}) } else { json!({"bearer": key.token}) };
        identity["tools"] = setup.catalog.of(key).map(|tool| tool.definition.name.as_ref()).collect();
        (key.name.clone(), identity)
    });
    target["identities"] = identities.collect::<JsonObject>().into();
    if !setup.config.gateway_api_key.is_empty() {
        target["secrets"] = json!({"gateway-api-key": setup.config.gateway_api_key});
    }
    let dialect = setup.config.dialect;
    if dialect != Dialect::Standard {
        let examples = target["examples"].as_object().into_iter().flatten();
        let examples = examples.map(|(tool, arguments)| (dialect.tool(tool).into(), dialect.example(arguments)));
        target["examples"] = examples.collect::<JsonObject>().into();
        target["bindings"] = setup.catalog.bindings();
    }
    Ok(target)
}
