//! What the seven tools do.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::FutureExt;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::Outcome;
use super::catalog::Tool;
use super::config::SEPARATOR;
use super::failure::Failure;
use super::faults::Mistake;
use super::fleet::{Fleet, Source, Upstream};
use super::jobs::Jobs;
use super::results::Results;

const DEFAULT_HITS: f64 = 10.0;
const CALL_TIMEOUT_MS: u64 = 60_000;
const JOB_TIMEOUT_MS: u64 = 600_000;

pub(super) struct Gateway {
    pub fleet: Arc<Fleet>,
    results: Results,
    jobs: Arc<Jobs>,
    started: Instant,
}

// Numbers are read as floats, since to JSON Schema `5.0` is an integer.

#[derive(Deserialize)]
struct Search {
    query: String,
    server: Option<String>,
    limit: Option<f64>,
    #[serde(default)]
    offset: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Invocation {
    id: String,
    args: Map<String, Value>,
    timeout_ms: Option<f64>,
    #[serde(default)]
    priority: f64,
}

impl Gateway {
    pub(super) fn start(source: Source, mistake: Mistake) -> Arc<Self> {
        let results = Results::new(mistake.limits());
        Arc::new(Self { fleet: Fleet::start(source, mistake), results, jobs: Arc::default(), started: Instant::now() })
    }

    /// Runs one of the gateway's own tools, on arguments that fit its schema.
    pub(super) async fn call(self: &Arc<Self>, tool: &str, arguments: &Value) -> Outcome {
        let text = |key: &str| arguments[key].as_str().unwrap_or_default();
        let answer = async {
            match tool {
                "gateway.search" => self.search(read(arguments)?).await,
                "gateway.describe" => Ok(self.find(text("id")).await?.1.described().into()),
                "gateway.invoke" => self.invoke(read(arguments)?, CALL_TIMEOUT_MS).await,
                "gateway.invoke_async" => self.submit(read(arguments)?),
                "gateway.invoke_status" => self.jobs.status(text("jobId")),
                "gateway.get_result" => self.results.page(&read(arguments)?),
                "gateway.status" => Ok(self.status().await),
                _ => Err(Failure::UnknownTool(tool.into())),
            }
        };
        answer.await.map_err(|failure| self.report(failure))
    }

    pub(super) fn report(&self, failure: Failure) -> Value {
        self.results.shield(failure.report())
    }

    async fn search(&self, Search { query, server, limit, offset }: Search) -> Result<Value, Failure> {
        let server = server.filter(|server| !server.is_empty());
        if let Some(unknown) = server.as_ref().filter(|server| self.fleet.find(server).is_none()) {
            return Err(Failure::UnknownServer(unknown.clone()));
        }
        self.fleet.settled().await;
        let (catalog, upstreams) = (self.fleet.catalog(), self.fleet.enabled());
        let connected: Vec<_> = upstreams.iter().filter(|each| each.is_connected()).map(|each| &each.key).collect();
        let ranks = offset as usize..(offset + limit.unwrap_or(DEFAULT_HITS)) as usize;
        let found = catalog.search(&query, server.as_deref(), ranks.clone());
        let hits = found.hits.iter().map(|(tool, score)| tool.hit(*score, connected.contains(&&tool.server)));
        let mut reply = json!({
            "query": query, "found": found.hits.len(), "total": found.total, "hasMore": ranks.end < found.total,
            "connectedServers": connected,
        });
        reply["results"] = hits.collect();
        Ok(reply)
    }

    /// An id's server, and the name of the tool there.
    fn server_of<'a>(&self, id: &'a str) -> Result<(Arc<Upstream>, &'a str), Failure> {
        let parts = id.split_once(SEPARATOR).and_then(|(key, name)| Some((self.fleet.find(key)?, name)));
        let is_unlisted = |upstream: &Upstream, name| upstream.listing().is_some_and(|tools| !tools.contains_key(name));
        parts.filter(|(upstream, name)| !is_unlisted(upstream, *name)).ok_or_else(|| Failure::UnknownTool(id.into()))
    }

    async fn find(&self, id: &str) -> Result<(Arc<Upstream>, Arc<Tool>), Failure> {
        let (upstream, name) = self.server_of(id)?;
        let tool = upstream.tool(name).await?.ok_or_else(|| Failure::UnknownTool(id.into()))?;
        Ok((upstream, tool))
    }

    async fn invoke(
        &self,
        Invocation { id, args, timeout_ms, .. }: Invocation,
        usual_ms: u64,
    ) -> Result<Value, Failure> {
        let call = async {
            let (upstream, tool) = self.find(&id).await?;
            upstream.call(&tool.name, &args).await
        };
        let ms = timeout_ms.map_or(usual_ms, |ms| ms as u64);
        match tokio::time::timeout(Duration::from_millis(ms), call).await {
            Ok(Ok(result)) if result.get("isError") == Some(&json!(true)) => Err(Failure::Failed(result)),
            Ok(outcome) => outcome.map(|result| self.results.shield(result)),
            Err(_) => Err(Failure::Timeout { id, ms }),
        }
    }

    fn submit(self: &Arc<Self>, invocation: Invocation) -> Result<Value, Failure> {
        let (id, priority, gateway) = (invocation.id.clone(), invocation.priority as i64, self.clone());
        self.server_of(&id)?;
        let work =
            async move { gateway.invoke(invocation, JOB_TIMEOUT_MS).await.map_err(|failure| gateway.report(failure)) };
        self.jobs.submit(&id, priority, work.boxed())
    }

    /// Counts for a monitor, which must not be kept waiting.
    pub(super) fn health(&self) -> Value {
        let upstreams = self.fleet.enabled();
        json!({
            "status": "ok",
            "servers": upstreams.iter().filter(|upstream| upstream.is_connected()).count(),
            "tools": upstreams.iter().map(|upstream| upstream.tool_count()).sum::<usize>(),
            "uptime": self.started.elapsed().as_secs(),
            "timestamp": jiff::Timestamp::now(),
        })
    }

    async fn status(&self) -> Value {
        self.fleet.settled().await;
        let (reload, upstreams) = (self.fleet.reload(), self.fleet.enabled());
        let (up, down): (Vec<_>, Vec<_>) = upstreams.iter().partition(|upstream| upstream.is_connected());
        let up = up.into_iter().map(|each| json!({"name": each.key, "toolCount": each.tool_count()}));
        let down = down
            .into_iter()
            .map(|each| json!({"name": each.key, "toolCount": each.tool_count(), "reason": each.absence()}));
        json!({
            "connectedServers": up.collect::<Value>(),
            "disconnectedServers": down.collect::<Value>(),
            "totalTools": upstreams.iter().map(|upstream| upstream.tool_count()).sum::<usize>(),
            "configPath": reload.path.as_ref().map(|path| path.to_string_lossy()),
            "configError": reload.problem,
            "lastReloadTimestamp": reload.loaded_at,
            "pendingReload": reload.is_pending,
            "codegraphProjects": [],
            "defaultProject": null,
        })
    }
}

fn read<T: DeserializeOwned>(arguments: &Value) -> Result<T, Failure> {
    T::deserialize(arguments).map_err(|error| Failure::Arguments(error.to_string()))
}

#[cfg(all(test, unix))]
mod tests {
    use super::super::config::{Config, Entry};
    use super::*;

    /// In front of a shell script that answers so many requests, and then no more.
    fn answering(requests: usize) -> Arc<Gateway> {
        let script = r#"grep --line-buffered -m "$0" -o '"id":[^,]*' |
            sed -u 's/.*/{"jsonrpc":"2.0",&,"result":{"tools":[{"name":"t"}]}}/'; cat >/dev/null"#;
        let entry = Entry::local(["sh", "-c", script, &requests.to_string()].map(String::from).into(), true);
        Gateway::start(Source::fixed(Config([("a".into(), entry)].into())), Mistake::named(None))
    }

    #[tokio::test(start_paused = true)]
    async fn connecting_may_take_30_seconds() {
        let upstream = answering(0).fleet.find("a").unwrap();
        tokio::time::sleep(Duration::from_secs(29)).await;
        assert_eq!(upstream.absence(), "it is starting");
        tokio::time::sleep(Duration::from_secs(2)).await;
        assert_eq!(upstream.absence(), "it gave no answer in 30s");
    }

    #[tokio::test]
    async fn a_job_may_take_ten_minutes() {
        let gateway = answering(2);
        gateway.call("gateway.describe", &json!({"id": "a::t"})).await.unwrap();
        tokio::time::pause();
        let job = gateway.call("gateway.invoke_async", &json!({"id": "a::t", "args": {}})).await.unwrap();
        for (seconds, status) in [(599, "running"), (2, "failed")] {
            tokio::time::sleep(Duration::from_secs(seconds)).await;
            assert_eq!(gateway.call("gateway.invoke_status", &job).await.unwrap()["status"], status);
        }
    }
}
