//! One server under one revision, with everything that planners share.

use std::num::NonZeroUsize;
use std::sync::{Arc, OnceLock};

use futures::FutureExt;
use gatevet_reports::{NO_SUBJECT, Report, Server, ToolCoverage};
use heck::ToSnakeCase;
use indexmap::IndexMap;
use parking_lot::Mutex;
use serde_json::Value;

use super::examples::Examples;
use super::ledger::{Finding, Ledger};
use super::misbinding::Matched;
use super::oracles::Oracles;
use super::recovery::Casualties;
use super::variables::{self, Tool};
use super::verdict::Verdict;
use super::{Error, Event, Run, check, evidence};
use crate::client::Client;
use crate::files::suggest;
use crate::rule::cel::Scope;
use crate::rule::{Needs, Profile, Rule};
use crate::target::Target;

const DEFAULT_CONCURRENCY: usize = 8;

pub struct Session<'r> {
    pub run: &'r Run,
    pub client: Client,
    pub tools: IndexMap<String, Tool>,
    pub scope: Arc<Scope>,
    pub oracles: Oracles,
    pub examples: Examples,
    pub matched: Matched,
    pub casualties: Casualties,
    pub coverage: Mutex<Vec<ToolCoverage>>,
    /// No other session follows against this target.
    pub is_last: bool,
    server: Value,
    ledger: Ledger,
    cut_short: OnceLock<String>,
}

impl<'r> Session<'r> {
    pub async fn open(run: &'r Run, target: &Target) -> Result<Self, Error> {
        let mut client = Client::connect(target).await?;
        let gathered = async {
            let lists = client.list_for_everyone().await?;
            run.selection
                .profiles
                .iter()
                .filter(|profile| profile.prefixed)
                .for_each(|it| bind_prefixed(&mut client, it));
            client.guard.adopt(run.selection.profiles.iter().map(|profile| profile.effects()).collect());
            variables::gather(&client, &lists)
        };
        let (scope, tools) = match gathered.await {
            Ok(gathered) => gathered,
            Err(error) => return client.close().map(|()| Err(error)).await,
        };
        let mut session = Self {
            run,
            server: variables::server(&client),
            client,
            tools,
            scope: Arc::new(scope),
            oracles: Oracles::default(),
            examples: Examples::default(),
            matched: Matched::new(&run.selection.profiles),
            casualties: Casualties::default(),
            coverage: Mutex::default(),
            is_last: true,
            ledger: Ledger::default(),
            cut_short: OnceLock::new(),
        };
        session.announce();
        if let Err(error) = session.prepare().await {
            session.client.close().await;
            return Err(error);
        }
        Ok(session)
    }

    fn announce(&self) {
        self.emit(Event::Connected(&self.describe()));
        let idle = self.run.selection.idle_profiles.iter();
        for Profile { name, .. } in idle.map(|it| &**it).filter(|it| it.resembles(|tool| self.is_served(tool))) {
            self.emit(Event::Hint(&format!(
                "These tools look like the `{name}` profile. To check it, add --profile {name}"
            )));
        }
    }

    async fn prepare(&mut self) -> Result<(), Error> {
        for glob in self.run.tools.each() {
            if !self
                .tools
                .keys()
                .any(|name| glob.matches(name) || glob.matches(self.client.guard.bindings.logical(name)))
            {
                let pattern = glob.patterns().concat();
                let hint = self.client.secrets().redact(&suggest(&pattern, self.tools.keys()));
                return Err(Error::Usage(format!("no tool matches `{pattern}`.{hint}")));
            }
        }
        for profile in &self.run.selection.profiles {
            let mut scope = Scope::inside(&self.scope);
            for (name, value) in &profile.lets {
                let value = value
                    .datum(&scope)
                    .map_err(|error| Error::Usage(format!("{}: `{name}`: {error}", profile.file)))?;
                scope.set(name.clone(), value);
            }
            self.scope = Arc::new(scope);
            let Some(requires) = &profile.requires else { continue };
            let unfit = |why: &str| Error::Unfit(format!("{}{why}", requires.otherwise.trim_end()));
            if !requires.tools.iter().all(|tool| self.is_served(tool)) {
                return Err(unfit(""));
            }
            let saved = check::prelude(self, &requires.steps).await;
            let scope = saved.map_err(|why| unfit(&format!("\n({})", self.client.secrets().redact(&why))))?;
            self.scope = Arc::new(scope);
        }
        let oracles = self.run.selection.rules.iter().filter(|rule| rule.is_oracle() && self.admit(rule));
        self.oracles = Oracles::new(oracles.cloned().collect());
        Ok(())
    }

    pub fn emit(&self, event: Event) {
        (self.run.on_event)(event);
    }

    pub fn concurrency(&self) -> usize {
        self.client.target().concurrency.map_or(DEFAULT_CONCURRENCY, NonZeroUsize::get)
    }

    /// Whether some identity is served the tool of this logical name.
    pub fn is_served(&self, logical: &str) -> bool {
        self.tools.get(self.client.guard.bindings.tool(logical)).is_some_and(|tool| tool.is_served)
    }

    /// Whether `--tool` lets this tool through.
    pub fn is_chosen(&self, tool: &str) -> bool {
        self.run.tools.admits(tool) || self.run.tools.admits(self.client.guard.bindings.logical(tool))
    }

    /// Whether the rule has what it needs. If not, its result says so.
    pub fn admit(&self, rule: &Arc<Rule>) -> bool {
        // A scenario's `when` is about each of its subjects, and an invariant's about each exchange.
        let is_about_the_server = !rule.is_scenario() && rule.on.is_none();
        let lack = self
            .lack(&rule.needs)
            .or_else(|| is_about_the_server.then(|| Verdict::unless_applies(rule, &self.scope))?);
        lack.map(|verdict| self.record(Finding::new(rule, NO_SUBJECT, verdict))).is_none()
    }

    fn lack(&self, needs: &Needs) -> Option<Verdict> {
        let (main, target) = (self.client.main(), self.client.target());
        let is_claimed = |capability: &&String| {
            let claim = capability.split('.').fold(&self.server["capabilities"], |claims, key| &claims[key]);
            !claim.is_null() && claim != false
        };
        if !needs.revisions.is_empty() && !needs.revisions.contains(&main.revision()) {
            Some(Verdict::NotApplicable(format!("not part of revision {}", main.revision())))
        } else if !needs.transports.is_empty() && !needs.transports.contains(&main.transport) {
            Some(Verdict::NotApplicable(format!("not part of the {} transport", main.transport.as_str())))
        } else if let Some(name) = needs.capabilities.iter().find(|name| !is_claimed(name)) {
            Some(Verdict::NotApplicable(format!("the server does not claim `{name}`")))
        } else if let Some(name) = needs.fixtures.iter().find(|name| !target.fixtures.contains_key(*name)) {
            Some(Verdict::Untested(format!("give `{name}` under `fixtures` in the target file")))
        } else {
            let name = needs.identities.iter().find(|name| self.client.identity(name).is_none())?;
            Some(Verdict::Untested(format!("give `{name}` under `identities` in the target file")))
        }
    }

    /// Takes note of a finding, unless its rule runs only for its traffic.
    pub fn record(&self, finding: Finding) {
        let rule = Arc::clone(&finding.rule);
        let is_reported = !self.run.selection.traffic.iter().any(|other| Arc::ptr_eq(other, &rule));
        if is_reported && self.ledger.add(finding) {
            self.emit(Event::Failed { rule: rule.id() });
        }
    }

    pub fn has_result(&self, rule: &Rule) -> bool {
        self.ledger.knows(rule)
    }

    pub fn cut_short(&self, why: String) {
        let _ = self.cut_short.set(why);
    }

    pub fn is_stopped(&self) -> bool {
        self.run.interrupt.is_cancelled() || self.cut_short.get().is_some()
    }

    fn describe(&self) -> Server {
        let secrets = self.client.secrets();
        let text = |key: &str| evidence::shown(self.server[key].as_str().unwrap_or_default(), secrets, 200);
        Server {
            target: secrets.redact(&self.client.target().label()),
            transport: text("transport"),
            revision: text("revision"),
            name: text("name"),
            version: text("version"),
            tools: self.client.tools.iter().map(|tool| secrets.redact_json(tool)).collect(),
            tool_calls: self.client.tool_calls(),
        }
    }

    /// Hangs up, and adds all that was found to the report.
    pub async fn close(self, report: &mut Report, is_one_of_several: bool) {
        self.judge_own_exchanges();
        self.client.close().await;
        self.settle_oracles();
        let (secrets, server) = (self.client.secrets(), self.describe());
        let label = is_one_of_several.then(|| server.revision.clone());
        for mut finding in self.ledger.take() {
            report.rules.entry(finding.rule.id().to_owned()).or_insert_with(|| finding.rule.text());
            finding.verdict = self.matched.review(finding.verdict);
            let result = evidence::result(finding, self.run, secrets);
            report.results.push(gatevet_reports::RuleResult { server: label.clone(), ..result });
        }
        let coverage = std::mem::take(&mut *self.coverage.lock());
        report.coverage.extend(coverage.into_iter().map(|mut tool| {
            let names = tool.reached.iter_mut().chain(&mut tool.missed).chain([&mut tool.tool]);
            names.for_each(|name| *name = secrets.redact(name));
            ToolCoverage { server: label.clone(), ..tool }
        }));
        report.cut_short = self.cut_short.get().map(|why| secrets.redact(why));
        report.servers.push(server);
    }
}

/// Finds a profile's tools behind a gateway that puts its own prefix before their names.
fn bind_prefixed(client: &mut Client, profile: &Profile) {
    for logical in profile.tools.keys() {
        let names = client.tools.iter().filter_map(|tool| tool["name"].as_str());
        let ending = logical.to_snake_case();
        let found = names.filter(|name| name.to_snake_case().ends_with(&ending)).min_by_key(|name| name.len());
        if let Some(name) = found.filter(|_| client.guard.bindings.tool(logical) == logical) {
            client.guard.bindings.bind(logical, name);
        }
    }
}
