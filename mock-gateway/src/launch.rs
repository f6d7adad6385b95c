//! What every persona takes, and how it comes up.

use std::io::Write;
use std::net::Ipv4Addr;
use std::path::PathBuf;

use serde_json::Value;
use tokio::net::TcpListener;

use crate::Persona;

/// The options of `gatevet mock`.
#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    pub persona: Persona,
    /// Port on 127.0.0.1; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub port: u16,
    /// Serve on stdin and stdout instead of HTTP
    #[arg(long, conflicts_with = "port")]
    pub stdio: bool,
    /// The persona's own configuration
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Make one named mistake
    #[arg(long, value_name = "NAME")]
    pub fault: Option<String>,
    /// First write a complete target file for this gateway
    #[arg(long, value_name = "FILE")]
    pub write_target: Option<PathBuf>,
    /// For the upstream: list this many more tools, on pages of half as many
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u16).range(..=50_000))]
    pub extra_tools: u16,
    /// The relay's upstream, as a URL
    #[arg(value_name = "URL")]
    pub upstream_url: Option<url::Url>,
    /// The relay's upstream, as a command
    #[arg(last = true, value_name = "COMMAND", conflicts_with = "upstream_url")]
    pub upstream_command: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The options or the configuration file are wrong.
    #[error("{0}")]
    Usage(String),
    #[error("cannot {action}: {source}")]
    Io { action: String, source: std::io::Error },
}

impl Error {
    pub(crate) fn io(action: impl Into<String>) -> impl FnOnce(std::io::Error) -> Self {
        move |source| Self::Io { action: action.into(), source }
    }
}

impl Options {
    /// Refuses what is meant for another persona, which would otherwise be ignored.
    pub(crate) fn check_persona(&self) -> Result<(), Error> {
        let has_upstream = self.upstream_url.is_some() || !self.upstream_command.is_empty();
        if has_upstream && self.persona != Persona::Relay {
            Err(Error::Usage("only the relay takes a URL or a command; the aggregator's servers go in --config".into()))
        } else if self.extra_tools > 0 && self.persona != Persona::Upstream {
            Err(Error::Usage("only the upstream takes --extra-tools".into()))
        } else {
            Ok(())
        }
    }

    pub(crate) fn check_fault(&self) -> Result<(), Error> {
        let faults = self.persona.faults();
        match &self.fault {
            Some(name) if !faults.iter().any(|fault| fault.name == name) => {
                let nearest =
                    faults.iter().map(|fault| fault.name).min_by_key(|known| strsim::levenshtein(known, name));
                let hint = nearest.map(|known| format!(" Did you mean `{known}`?")).unwrap_or_default();
                let persona = self.persona.name();
                Err(Error::Usage(format!("{persona} has no fault `{name}`.{hint} --list-faults shows them all.")))
            }
            _ => Ok(()),
        }
    }

    /// Binds the port, and gives the listener with its origin (`http://127.0.0.1:N`).
    pub(crate) async fn bind(&self) -> Result<(TcpListener, String), Error> {
        let failed = || Error::io(format!("listen on 127.0.0.1:{}", self.port));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, self.port)).await.map_err(failed())?;
        let origin = format!("http://{}", listener.local_addr().map_err(failed())?);
        Ok((listener, origin))
    }

    /// Writes the target file, if one was asked for.
    pub(crate) fn write_target(&self, target: &Value) -> Result<(), Error> {
        let Some(path) = &self.write_target else { return Ok(()) };
        let yaml = serde_saphyr::to_string(target).map_err(std::io::Error::other);
        yaml.and_then(|yaml| std::fs::write(path, yaml)).map_err(Error::io(format!("write {}", path.display())))
    }
}

/// Prints the URL, which tells whoever started the gateway that it is ready.
pub(crate) fn announce(url: &str) -> Result<(), Error> {
    writeln!(std::io::stdout(), "{url}").map_err(Error::io("print the URL"))
}
