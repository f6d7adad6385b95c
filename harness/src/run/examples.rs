//! Arguments that a tool accepts. A rule changes one thing in them, so that a refusal proves what it is taken to prove.

use std::collections::HashMap;
use std::iter::once_with;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::session::Session;
use super::variables::Tool;
use super::verdict::Halt;
use crate::client::{Connection, Effect, Origin, Outcome, Request, Unopened};
use crate::generate::Generator;

const MOST_TRIES: usize = 12;
/// A tool that takes longer may be meant to, and a rule would call it many times.
pub const PATIENCE: Duration = Duration::from_secs(2);
const GIVE_ONE: &str = "give it one under `examples` in the target file";

/// Rules and the fuzzer give this one reason, so that a report groups what it holds back.
pub fn none_accepted() -> String {
    format!("the tool accepted no made-up call: {GIVE_ONE}")
}

type Search = Arc<OnceCell<Result<Value, String>>>;

#[derive(Default)]
pub struct Examples(Mutex<HashMap<String, Search>>);

impl Session<'_> {
    /// The target file's example, or else one that is found by trying.
    pub async fn example(&self, tool: &Tool) -> Result<Value, Halt> {
        if let Some(given) = self.client.target().examples.get(&tool.name) {
            return Ok(given.clone().into());
        }
        if let Err(held) = self.client.guard.clear_call(&tool.name, None, Origin::Generated) {
            return Err(Halt::untested(format!(
                "{held}; or give it `examples` in the target file and pass --allow-writes"
            )));
        }
        if !tool.is_served {
            return Ok(json!({}));
        }
        let search = Arc::clone(self.examples.0.lock().entry(tool.name.clone()).or_default());
        search.get_or_try_init(|| self.search(tool)).await?.clone().map_err(Halt::untested)
    }

    /// Arguments that the tool is likely to accept, the likeliest first.
    pub fn seeds(&self, tool: &Tool, generator: &Generator) -> Vec<Value> {
        let examples = &self.client.target().examples;
        if let Some(given) = examples.get(&tool.name) {
            return generator.seeds(&[given.clone().into()]);
        }
        let seeds = generator.seeds(&[]);
        // A read borrows from other tools' examples. A write could destroy the very thing that they name.
        let borrowed = seeds.first().filter(|_| self.client.guard.effect(&tool.name) == Effect::Read).map(|seed| {
            let mut seed = seed.clone();
            for (name, value) in seed.as_object_mut().into_iter().flatten() {
                examples.values().find_map(|example| example.get(name)).inspect(|given| value.clone_from(given));
            }
            seed
        });
        borrowed.filter(|it| !seeds.contains(it) && generator.is_valid(it)).into_iter().chain(seeds).collect()
    }

    /// The connection of an identity that is served the tool.
    pub async fn connection_to(&self, tool: &Tool) -> Result<Arc<Connection>, Unopened> {
        match tool.holder.as_ref().and_then(|name| Some((name, self.client.identity(name)?))) {
            Some((name, identity)) => Box::pin(self.client.connection(name, &identity)).await,
            None => Ok(self.client.main()),
        }
    }

    async fn search(&self, tool: &Tool) -> Result<Result<Value, String>, Halt> {
        let generator = match Generator::for_arguments(&tool.definition["inputSchema"]) {
            Ok(generator) => generator,
            Err(error) => return Ok(Err(format!("no call can be made from its schema ({error}): {GIVE_ONE}"))),
        };
        let connection = self.connection_to(tool).await.map_err(Halt::error)?;
        let patience = Some(PATIENCE.min(self.client.target().timeout()));
        let seeds = self.seeds(tool, &generator);
        // A tool may need an argument that its schema calls optional.
        let fullest = once_with(|| generator.fullest(seeds.last()?)).flatten();
        for arguments in seeds.iter().take(MOST_TRIES).cloned().chain(fullest) {
            let request = Request { patience, may_give_up: true, ..Request::call(&tool.name, arguments) };
            let exchange = self.send(&connection, request, None).await?;
            self.ensure_answered(&exchange, None).await?;
            match exchange.outcome {
                Outcome::Ok => return Ok(Ok(exchange.arguments().clone())),
                Outcome::Silent => {
                    self.ensure_alive(Some(&exchange)).await.map_err(Halt::Died)?;
                    return Ok(Err(format!("the tool is slow, and needs a quick call: {GIVE_ONE}")));
                }
                Outcome::Refused | Outcome::Broken => {}
            }
        }
        Ok(Err(none_accepted()))
    }
}
