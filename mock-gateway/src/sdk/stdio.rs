//! One message a line, on stdin and stdout.

use std::path::PathBuf;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use super::handler::Handler;
use crate::control::{absolute, this_program};
use crate::{Error, Options};

const PIPE_BYTES: usize = 64 * 1024;

/// The command that serves what these options do, from any folder.
pub(super) fn command(options: &Options) -> Result<Vec<PathBuf>, Error> {
    let mut command = vec![this_program()?, "mock".into(), options.persona.name().into(), "--stdio".into()];
    if let Some(config) = &options.config {
        command.extend(["--config".into(), absolute(config)?]);
    }
    if let Some(fault) = &options.fault {
        command.extend(["--fault".into(), fault.into()]);
    }
    Ok(command)
}

pub(super) async fn serve(handler: Handler) -> Result<(), Error> {
    let server = handler.server.clone();
    let (replies_in, replies_out) = tokio::io::duplex(PIPE_BYTES);
    let answering = async {
        match handler.serve((tokio::io::stdin(), replies_in)).await {
            Ok(running) => running.waiting().await.map(drop).map_err(std::io::Error::other),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(std::io::Error::other(error)),
        }
    };
    let writing = async {
        let (mut replies, mut stdout) = (BufReader::new(replies_out), tokio::io::stdout());
        let mut line = Vec::new();
        while replies.read_until(b'\n', &mut line).await? > 0 {
            stdout.write_all(&server.rewrite_bytes(std::mem::take(&mut line).into())).await?;
            stdout.flush().await?;
        }
        Ok(())
    };
    tokio::try_join!(answering, writing).map(drop).map_err(Error::io("serve stdio"))
}
