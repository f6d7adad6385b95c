//! Carries out a step's action.

use std::sync::Arc;

use futures::FutureExt;
use reqwest::Method;
use reqwest::header::{HeaderName, HeaderValue};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::case::{Case, Phase};
use super::clearance::{self, Callee};
use crate::client::{self, Exchange, Origin, Request};
use crate::rule::cel::{Record, Reply, Scope};
use crate::rule::{Action, HttpAction, Step, Template};
use crate::run::verdict::{Halt, Verdict};
use crate::wire::run_command;

/// Works out a step's values.
struct Values<'a> {
    case: &'a Case<'a>,
    phase: Phase,
    scope: &'a Scope,
}

impl Values<'_> {
    fn json(&self, template: &Template) -> Result<Value, Halt> {
        template.json(self.scope).map_err(|error| self.case.unworkable(&error, self.phase, self.scope))
    }

    fn optional(&self, template: &Option<Template>) -> Result<Option<Value>, Halt> {
        template.as_ref().map(|template| self.json(template)).transpose()
    }

    fn typed<T: DeserializeOwned>(&self, key: &str, template: &Template) -> Result<T, Halt> {
        serde_json::from_value(self.json(template)?).map_err(|error| Halt::error(format!("`{key}` is wrong: {error}")))
    }

    fn given<T: DeserializeOwned>(&self, key: &str, template: &Option<Template>) -> Result<Option<T>, Halt> {
        template.as_ref().map_or(Ok(None), |template| self.typed(key, template))
    }

    fn bytes(&self, template: &Template) -> Result<bytes::Bytes, Halt> {
        let value = template.datum(self.scope).map_err(|error| self.case.unworkable(&error, self.phase, self.scope))?;
        Ok(value.bytes().map_err(Halt::error)?.into())
    }

    /// The options that every request takes.
    fn request(&self, step: &Step) -> Result<Request, Halt> {
        let header = |(name, value): (String, Value)| {
            let text = (!value.is_null()).then(|| value.as_str().map_or(value.to_string(), str::to_owned));
            let value = text.map(|text| HeaderValue::from_bytes(text.as_bytes())).transpose().ok();
            HeaderName::try_from(&name)
                .ok()
                .zip(value)
                .ok_or_else(|| Halt::error(format!("`{name}` cannot be sent as a header")))
        };
        let headers: Map<_, _> = self.given("headers", &step.headers)?.unwrap_or_default();
        Ok(Request {
            id: self.optional(&step.id)?,
            meta: self.given("meta", &step.meta)?.unwrap_or_default(),
            headers: headers.into_iter().map(header).collect::<Result<_, _>>()?,
            patience: step.give_up.map(|span| span.0),
            may_give_up: step.give_up.is_some(),
            stop_after: step.stop_after,
            params: self.optional(&step.params)?.unwrap_or_default(),
            origin: self.case.unit.map_or(Origin::Rule, |unit| clearance::origin(self.case.session, unit, "")),
            ..Request::default()
        })
    }

    fn http(&self, http: &HttpAction) -> Result<client::Action, Halt> {
        let body = http.body.as_ref().map(|body| self.bytes(body)).transpose()?;
        let method = match self.given::<String>("method", &http.method)? {
            Some(method) => {
                method.to_uppercase().parse().map_err(|_| Halt::error(format!("`{method}` is no HTTP method")))?
            }
            None if body.is_some() => Method::POST,
            None => Method::GET,
        };
        let main = self.case.session.client.main();
        let endpoint =
            main.url().ok_or_else(|| Halt::Decided(Verdict::NotApplicable("the target has no URL".into())))?;
        let path = self.given::<String>("path", &http.path)?;
        let url =
            path.map(|path| endpoint.join(&path).map_err(|error| Halt::error(format!("`{path}` is no path: {error}"))));
        Ok(client::Action::Http { method, url: url.transpose()?, body: body.unwrap_or_default() })
    }
}

impl Case<'_> {
    /// Sets `res`, and gives the exchange behind it.
    pub async fn act(
        &self,
        step: &Step,
        action: Action<'_>,
        phase: Phase,
        scope: &mut Scope,
    ) -> Result<Option<Arc<Exchange>>, Halt> {
        let values = Values { case: self, phase, scope };
        let replied = match action {
            Action::Wait(time) => tokio::time::sleep(time).map(|()| None).await,
            Action::Configure(change) => self.configure(&values.json(change)?).await.map(|()| None)?,
            Action::Restart => self.restart().await.map(|()| None)?,
            Action::Connect(name) => self.connect(step, name, &values).await?.map(|refusal| (refusal, None)),
            _ => Some(self.exchange(step, action, &values).await?),
        };
        let Some((exchange, data)) = replied else { return Ok(None) };
        let secrets = Arc::clone(self.session.client.secrets());
        scope.set("res", Record::new(Reply { exchange: Arc::clone(&exchange), data, secrets }));
        Ok(Some(exchange))
    }

    /// Gives the exchange, and its data where that is not the reply's own.
    async fn exchange(
        &self,
        step: &Step,
        action: Action<'_>,
        values: &Values<'_>,
    ) -> Result<(Arc<Exchange>, Option<Value>), Halt> {
        let (session, during) = (self.session, self.unit.map(|unit| unit.rule.id()));
        let (mut request, mut logical) = (values.request(step)?, None);
        match action {
            Action::Call(name) => logical = self.address(name, step, values, &mut request)?,
            Action::Rpc(method) => request.method = values.typed("rpc", method)?,
            Action::Notify(method) => {
                (request.action, request.method) = (client::Action::Notify, values.typed("notify", method)?)
            }
            Action::Send(body) => request.action = client::Action::Send(values.bytes(body)?),
            Action::Http(http) => request.action = values.http(http)?,
            _ => {}
        }
        let caller = values.optional(&step.caller)?.map(|given| self.caller(given)).transpose()?;
        let routed = self.route(caller.as_ref(), values.given("via", &step.via)?, &mut request).await?;
        let (exchange, mut data) = match (&routed, action) {
            (Err(refusal), _) => (Arc::clone(refusal), None),
            (Ok(connection), Action::List(kind)) => {
                let listing = connection.list(kind, &request).await.map_err(Halt::error)?;
                if !listing.last.is_ok() {
                    session.observe(&listing.last, during);
                }
                (listing.last, Some(listing.entries.into()))
            }
            (Ok(connection), _) => (session.send(connection, request, during).await?, None),
        };
        self.trace.borrow_mut().exchanges.push(Arc::clone(&exchange));
        match routed {
            Ok(connection) if exchange.is_unanswered() && !Arc::ptr_eq(&connection, &session.client.main()) => {
                // The rule has its own connection, and judges what becomes of it.
                session.ensure_alive(Some(&exchange)).await.map_err(Halt::Died)?;
            }
            Ok(_) => session.ensure_answered(&exchange, during).await?,
            Err(_) => {}
        }
        if let Some(logical) = logical {
            let (bound, doubts) = session.matched.read(&session.client.guard.bindings, &logical, &exchange);
            self.trace.borrow_mut().doubts.extend(doubts);
            data = bound;
        }
        Ok((exchange, data))
    }

    /// Makes the request a call. Gives the logical name whose bindings apply.
    fn address(
        &self,
        name: &Template,
        step: &Step,
        values: &Values,
        request: &mut Request,
    ) -> Result<Option<String>, Halt> {
        let session = self.session;
        let Callee { tool, logical, origin } = match name.as_text() {
            Some(name) => Callee::written(session, name),
            None => Callee::computed(session, self.unit, &values.typed::<String>("call", name)?),
        };
        let mut arguments = values.optional(&step.args)?.unwrap_or(json!({}));
        if let Some(logical) = &logical {
            if !self.configured.get() {
                clearance::is_listed(session, logical).map_err(Halt::Decided)?;
            }
            arguments = session.client.guard.bindings.of(logical).arguments(arguments);
        }
        let call = Request::call(&tool, arguments);
        (request.method, request.params, request.origin) = (call.method, call.params, origin);
        Ok(logical)
    }

    /// Gives the refusal, if there is one for the step's checks to judge.
    async fn connect(&self, step: &Step, name: &Template, values: &Values<'_>) -> Result<Option<Arc<Exchange>>, Halt> {
        let caller = values.optional(&step.caller)?.map(|given| self.caller(given)).transpose()?;
        let (name, revision) = (values.typed("connect", name)?, values.given("revision", &step.revision)?);
        let hello = match self.open(caller.as_ref(), revision, step.handshake.unwrap_or(true)).await? {
            Ok(connection) => {
                self.connections.borrow_mut().insert(name, Arc::clone(&connection));
                return Ok(connection.greeting());
            }
            Err(refusal) if step.has_checks() => refusal,
            Err(refusal) => return Err(Halt::untested(format!("a further connection failed: {}", refusal.message()))),
        };
        self.trace.borrow_mut().exchanges.push(Arc::clone(&hello));
        Ok(Some(hello))
    }

    async fn configure(&self, change: &Value) -> Result<(), Halt> {
        clearance::may_configure(self.session).map_err(Halt::Decided)?;
        self.configured.set(true);
        self.hand_over(change).await.map_err(Halt::error)
    }

    async fn hand_over(&self, change: &Value) -> Result<(), String> {
        let Some(command) = &self.session.client.target().commands.configure else { return Ok(()) };
        run_command(command, change.to_string().as_bytes()).await
    }

    async fn restart(&self) -> Result<(), Halt> {
        clearance::may_restart(self.session).map_err(Halt::Decided)?;
        self.restarted.set(true);
        self.hang_up().await;
        self.session.client.restart().await.map_err(|why| Halt::error(format!("the restart failed: {why}")))
    }

    /// Closes the case's connections and undoes its configuration. If that fails, nothing later can be believed.
    pub async fn finish(&self) {
        self.hang_up().await;
        let undo = async {
            self.hand_over(&Value::Null).await?;
            if self.restarted.get() { self.session.client.restart().await } else { Ok(()) }
        };
        if self.configured.get()
            && let Err(why) = undo.await
        {
            self.session.cut_short(format!("a change of configuration could not be undone: {why}"));
        }
    }
}
