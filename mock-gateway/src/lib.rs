//! Reference MCP gateways. Each persona is a working system, and each of its faults is one named, realistic mistake.
//!
//! Nothing here is shared with the harness, so that a misreading of the protocol cannot cancel out.

mod aggregator;
pub mod control;
mod fault;
mod launch;
mod relay;
mod scada;
mod sdk;
mod upstream;
mod wiki;

pub use fault::Fault;
use futures::future::LocalBoxFuture;
pub use launch::{Error, Options};

/// A bundled gateway.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Persona {
    /// An industrial gateway: tags, a historian, a database, projects and API keys
    Scada,
    /// Many servers behind a few search-and-invoke tools
    Aggregator,
    /// A wiki farm with tool policies per wiki and per caller
    Wiki,
    /// A plain server with every revision, transport and capability
    Upstream,
    /// A proxy that changes nothing it passes on
    Relay,
}

impl Persona {
    pub const ALL: [Self; 5] = [Self::Upstream, Self::Scada, Self::Aggregator, Self::Relay, Self::Wiki];

    pub fn name(self) -> &'static str {
        match self {
            Self::Scada => "scada",
            Self::Aggregator => "aggregator",
            Self::Wiki => "wiki",
            Self::Upstream => "upstream",
            Self::Relay => "relay",
        }
    }

    pub fn faults(self) -> Vec<Fault> {
        match self {
            Self::Scada => scada::faults(),
            Self::Aggregator => aggregator::faults(),
            Self::Wiki => wiki::faults(),
            Self::Upstream => upstream::faults(),
            Self::Relay => relay::faults(),
        }
    }
}

/// Serves one persona until its input ends or the process is told to stop.
///
/// The future is boxed so that it is compiled here, and not again with each build of the harness.
pub fn serve(options: Options) -> LocalBoxFuture<'static, Result<(), Error>> {
    Box::pin(async {
        options.check_persona()?;
        options.check_fault()?;
        match options.persona {
            Persona::Scada => Box::pin(scada::serve(options)).await,
            Persona::Aggregator => Box::pin(aggregator::serve(options)).await,
            Persona::Wiki => Box::pin(wiki::serve(options)).await,
            Persona::Upstream => Box::pin(upstream::serve(options)).await,
            Persona::Relay => Box::pin(relay::serve(options)).await,
        }
    })
}
