//! Arguments, terminal output and exit codes. One file per subcommand.

mod bundled;
mod check;
mod diff;
mod drive;
mod error;
mod fuzz;
mod generate;
mod init;
mod lint;
mod mock;
mod options;
mod replay;
mod report;
mod rules;
mod schema;
mod self_test;
pub mod terminal;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
pub use error::Error;

/// What the main thread has, so that a deep schema fits on any.
const STACK_BYTES: usize = 8 << 20;

/// Checks that an MCP gateway behaves as promised, and shows the smallest call that proves it when it does not.
#[derive(Parser)]
#[command(name = "gatevet", version)]
enum Command {
    /// Run rules against a gateway; with no target, against the bundled ones
    Check(check::Args),
    /// Call tools with generated arguments, and judge every reply
    Fuzz(fuzz::Args),
    /// Judge and grade tool definitions; calls no tool
    Lint(lint::Args),
    /// Print generated arguments for tools, or values for a schema
    Generate(generate::Args),
    /// Run saved cases again
    Replay(replay::Args),
    /// Write a commented gatevet.yaml from what a server lists
    Init(init::Args),
    /// List rules, or explain one
    Rules(rules::Args),
    /// Show what changed between two reports or tool lists, and what of it breaks callers
    Diff(diff::Args),
    /// Merge and convert reports
    Report(report::Args),
    /// Serve a reference gateway
    Mock(mock::Args),
    /// Show that each fault of the bundled gateways trips its rules, and no others
    SelfTest(self_test::Args),
    /// Print the JSON Schema of a kind of file
    Schema(schema::Args),
    /// Print a completion script for a shell
    Completions(schema::CompletionsArgs),
    #[command(hide = true)]
    MockControl(gatevet_mock::control::Options),
}

impl Command {
    async fn run(self) -> Result<u8, Error> {
        match self {
            Self::Check(args) => check::run(args).await,
            Self::Rules(args) => rules::run(args),
            Self::SelfTest(args) => self_test::run(args).await,
            Self::Fuzz(args) => fuzz::run(args).await,
            Self::Lint(args) => lint::run(args).await,
            Self::Generate(args) => generate::run(args).await,
            Self::Replay(args) => replay::run(args).await,
            Self::Init(args) => init::run(args).await,
            Self::Diff(args) => diff::run(args),
            Self::Report(args) => report::run(args),
            Self::Mock(args) => mock::run(args).await,
            Self::Schema(args) => schema::run(args),
            Self::Completions(args) => schema::completions(args, definition()),
            Self::MockControl(options) => Ok(gatevet_mock::control::run(options).await.map(|()| 0)?),
        }
    }
}

/// Every subcommand and option.
pub fn definition() -> clap::Command {
    Command::command()
}

/// The whole program.
pub fn main() -> ExitCode {
    let command = Command::parse();
    // The harness waits on one server, and a single thread wakes fastest. A gateway serves many clients.
    let mut runtime = match command {
        Command::Mock(_) => tokio::runtime::Builder::new_multi_thread(),
        _ => tokio::runtime::Builder::new_current_thread(),
    };
    let outcome =
        runtime.enable_all().thread_stack_size(STACK_BYTES).build().map_err(Error::usage).and_then(|runtime| {
            let outcome = runtime.block_on(command.run());
            // A blocked read of stdin must not hold up the exit.
            runtime.shutdown_background();
            outcome
        });
    ExitCode::from(outcome.unwrap_or_else(|error| {
        let lines: Vec<_> = error.to_string().lines().map(terminal::printable).collect();
        eprintln!("error: {}", lines.join("\n"));
        error.exit_code()
    }))
}
