//! What is tested, how it is reached, and what may be done to it.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};

use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::prelude::*;

use crate::cli::Error;
use crate::target::{CommandLine, Globs, Protocol, Secret, Span, Target};

const DEFAULT_FILES: [&str; 2] = ["gatevet.yaml", "gatevet.yml"];

#[derive(Clone, clap::Args)]
pub struct TargetArgs {
    /// The gateway's endpoint
    #[arg(value_name = "URL")]
    pub url: Option<String>,
    /// A stdio server's command
    #[arg(last = true, value_name = "COMMAND", conflicts_with = "url")]
    pub command: Vec<String>,
    /// A target file, or an MCP client's JSON file of servers [default: ./gatevet.yaml]
    #[arg(long, value_name = "FILE", help_heading = "Connecting")]
    pub target: Option<PathBuf>,
    /// Which server of an MCP client's file
    #[arg(long, value_name = "NAME", requires = "target", help_heading = "Connecting")]
    pub server: Option<String>,
    /// A protocol revision, or `all` [default: the newest that the server has]
    #[arg(long, value_name = "REVISION", help_heading = "Connecting")]
    pub protocol: Option<Protocol>,
    /// A header for every request. Repeatable
    #[arg(long, value_name = "NAME: VALUE", help_heading = "Connecting")]
    pub header: Vec<String>,
    /// The variable that holds a bearer token
    #[arg(long, value_name = "NAME", help_heading = "Connecting")]
    pub bearer_env: Option<String>,
    /// A variable for a server that gatevet starts. Repeatable
    #[arg(long, value_name = "NAME[=VALUE]", help_heading = "Connecting")]
    pub env: Vec<String>,
    /// Start the HTTP server with this command, wait for it, and stop it
    #[arg(long, value_name = "COMMAND", conflicts_with = "command", help_heading = "Connecting")]
    pub start: Option<CommandLine>,
    /// A private CA, as PEM
    #[arg(long, value_name = "FILE", help_heading = "Connecting")]
    pub ca_cert: Option<PathBuf>,
    /// A client certificate with its key, as PEM
    #[arg(long, value_name = "FILE", help_heading = "Connecting")]
    pub client_cert: Option<PathBuf>,
    /// How long to wait for a reply [default: 10s]
    #[arg(long, value_name = "TIME", help_heading = "Connecting")]
    pub timeout: Option<Span>,
    /// How much may be in flight at once
    #[arg(long, value_name = "N", help_heading = "Connecting")]
    pub concurrency: Option<NonZeroUsize>,
    /// Requests a second [default: 50 off loopback]
    #[arg(long, value_name = "N", help_heading = "Connecting")]
    pub rate: Option<NonZeroU32>,
    /// Let rules write, on scratch fixtures and with the target file's examples
    #[arg(long, help_heading = "Permitting")]
    pub allow_writes: bool,
    /// Let these tools have generated arguments, whatever they do. Repeatable
    #[arg(long, value_name = "GLOB", help_heading = "Permitting")]
    pub allow_tool: Vec<String>,
    /// Allow failed logins, restarts and changes of configuration
    #[arg(long, help_heading = "Permitting")]
    pub allow_disruption: bool,
    /// Trace every exchange to stderr, without secrets
    #[arg(short, long)]
    pub verbose: bool,
}

impl TargetArgs {
    fn has_address(&self) -> bool {
        self.url.is_some() || !self.command.is_empty()
    }

    /// The target, or None if nothing names one.
    pub fn find(&self) -> Result<Option<Target>, Error> {
        self.start_tracing();
        let default = || DEFAULT_FILES.into_iter().map(Path::new).find(|path| !self.has_address() && path.exists());
        let mut target = match self.target.as_deref().or_else(default) {
            Some(path) => Target::read(path, self.server.as_deref())?,
            None if self.has_address() => Target::default(),
            None => return Ok(None),
        };
        if self.has_address() {
            let url = self
                .url
                .as_deref()
                .map(str::parse)
                .transpose()
                .map_err(|why| Error::Usage(format!("the target is {why}")))?;
            target.readdress(url, CommandLine::new(self.command.clone()));
        }
        if target.url.is_none() && target.command.is_none() {
            return Err(Error::usage("the target file has neither `url` nor `command`"));
        }
        self.apply(&mut target)?;
        Ok(Some(target))
    }

    /// The target, for a command that cannot do without one.
    pub fn require(&self) -> Result<Target, Error> {
        self.find()?.ok_or_else(|| Error::usage("name a target: a URL, `-- COMMAND`, or --target FILE"))
    }

    /// Lays the options over a target file.
    pub fn apply(&self, target: &mut Target) -> Result<(), Error> {
        for header in &self.header {
            let (name, value) = header.split_once(':').ok_or_else(|| Error::usage("--header takes `Name: value`"))?;
            target.headers.insert(name.trim().to_owned(), Secret::new(value.trim()));
        }
        for variable in &self.env {
            let (name, value) = match variable.split_once('=') {
                Some((name, value)) => (name, Secret::new(value)),
                None => (&**variable, Secret::from_env(variable).map_err(Error::Usage)?),
            };
            target.env.insert(name.to_owned(), value);
        }
        if let Some(name) = &self.bearer_env {
            let first = target.identities.first().map_or("default", |(name, _)| name).to_owned();
            target.identities.entry(first).or_default().bearer = Some(Secret::from_env(name).map_err(Error::Usage)?);
        }
        if target.url.is_none() && (self.bearer_env.is_some() || !self.header.is_empty() || self.start.is_some()) {
            return Err(Error::usage("--header, --bearer-env and --start are for a URL. A stdio server takes --env"));
        }
        target.start = self.start.clone().or(target.start.take());
        target.ca_cert = self.ca_cert.clone().or(target.ca_cert.take());
        target.client_cert = self.client_cert.clone().or(target.client_cert.take());
        target.protocol = self.protocol.or(target.protocol);
        target.timeout = self.timeout.or(target.timeout);
        target.concurrency = self.concurrency.or(target.concurrency);
        target.rate = self.rate.or(target.rate);
        let allow = &mut target.allow;
        allow.writes |= self.allow_writes;
        allow.disruption |= self.allow_disruption;
        allow.tools =
            Globs::new(allow.tools.patterns().iter().chain(&self.allow_tool).cloned()).map_err(Error::usage)?;
        Ok(())
    }

    /// These options as words again, for a replay command.
    pub fn words(&self) -> Vec<String> {
        let path = |path: &Option<PathBuf>| path.iter().map(|path| path.display().to_string()).collect();
        let valued: [(_, Vec<String>); 12] = [
            ("--target", path(&self.target)),
            ("--server", texts(&self.server)),
            ("--protocol", texts(&self.protocol)),
            ("--header", self.header.clone()),
            ("--bearer-env", texts(&self.bearer_env)),
            ("--env", self.env.clone()),
            ("--start", texts(&self.start)),
            ("--ca-cert", path(&self.ca_cert)),
            ("--client-cert", path(&self.client_cert)),
            ("--timeout", texts(&self.timeout.map(|span| humantime::format_duration(span.0)))),
            ("--rate", texts(&self.rate)),
            ("--allow-tool", self.allow_tool.clone()),
        ];
        let flags = [("--allow-writes", self.allow_writes), ("--allow-disruption", self.allow_disruption)];
        let mut words: Vec<String> = flags.into_iter().filter(|(_, is)| *is).map(|(flag, _)| flag.into()).collect();
        for (option, values) in valued {
            words.extend(values.into_iter().flat_map(|value| [option.to_owned(), value]));
        }
        words.extend(self.url.clone());
        words.extend((!self.command.is_empty()).then(|| "--".to_owned()).into_iter().chain(self.command.clone()));
        words
    }

    fn start_tracing(&self) {
        let filter = if self.verbose { Ok(EnvFilter::new("gatevet=debug")) } else { EnvFilter::try_from_default_env() };
        let Ok(filter) = filter else { return };
        // Other crates would log headers and URLs with their secrets in.
        let ours = filter_fn(|event| event.target().starts_with("gatevet"));
        let log = tracing_subscriber::fmt::layer()
            .with_writer(std::io::stderr)
            .with_target(false)
            .without_time()
            .with_level(false);
        let _ = tracing_subscriber::registry().with(filter).with(log.with_filter(ours)).try_init();
    }
}

fn texts(value: &Option<impl ToString>) -> Vec<String> {
    value.iter().map(ToString::to_string).collect()
}
