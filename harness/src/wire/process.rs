//! Child processes, each in a group of its own that ends with it.

use std::collections::VecDeque;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStdin, ChildStdout, Command};
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::limits::STDERR_BYTES;
use crate::target::CommandLine;

/// All that a server inherits: what programs need in order to run, and nothing that says who the user is.
const INHERITED: &str = "PATH HOME LANG LC_ALL TZ TMPDIR TEMP TMP APPDATA LOCALAPPDATA USERPROFILE SYSTEMROOT \
    SYSTEMDRIVE PATHEXT COMSPEC PROGRAMFILES";
/// How long a server has to end by itself, and then after SIGTERM.
const GRACE: [Duration; 2] = [Duration::from_millis(100), Duration::from_secs(1)];
const COMMAND_TIME: Duration = Duration::from_secs(120);

/// A running program. Dropping it ends its whole group.
pub struct Process {
    exit: watch::Receiver<Option<String>>,
    stderr: Arc<Mutex<VecDeque<u8>>>,
    stop: CancellationToken,
    _stop_when_dropped: DropGuard,
}

/// Kills the group on every path, also when the runtime is torn down.
struct Group(Box<dyn ChildWrapper>);

impl Drop for Group {
    fn drop(&mut self) {
        let _ = self.0.start_kill();
    }
}

impl Process {
    /// Starts a server with a minimal environment plus `env`.
    pub fn server(line: &CommandLine, env: &[(&str, &str)]) -> Result<(Self, ChildStdin, ChildStdout), String> {
        let mut command = command(line);
        let inherited = INHERITED.split(' ').filter_map(|name| Some((name, std::env::var_os(name)?)));
        command.env_clear().envs(inherited).envs(env.iter().copied());
        Self::spawn(command, line)
    }

    fn spawn(command: Command, line: &CommandLine) -> Result<(Self, ChildStdin, ChildStdout), String> {
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::JobObject);
        let mut group = Group(command.spawn().map_err(|error| format!("cannot start `{}`: {error}", line.program))?);
        let pipes = (group.0.stdin().take(), group.0.stdout().take(), group.0.stderr().take());
        let (Some(stdin), Some(stdout), Some(errors)) = pipes else { return Err("the process has no pipes".into()) };
        let (stop, stderr) = (CancellationToken::new(), Arc::default());
        let (exited, exit) = watch::channel(None);
        let mut tail = tokio::spawn(keep_tail(errors, Arc::clone(&stderr)));
        let stopped = stop.clone();
        tokio::spawn(async move {
            let status = supervise(group, stopped).await;
            let _ = timeout(GRACE[0], &mut tail).await;
            tail.abort();
            exited.send_replace(Some(status));
        });
        Ok((Self { exit, stderr, _stop_when_dropped: stop.clone().drop_guard(), stop }, stdin, stdout))
    }

    /// Waits for the end, and says how it came, with the last of stderr.
    pub fn ended(&self) -> impl Future<Output = String> + use<> {
        let (mut exit, stderr) = (self.exit.clone(), Arc::clone(&self.stderr));
        async move {
            let status = exit.wait_for(Option::is_some).await.ok().and_then(|status| status.clone());
            let mut tail = stderr.lock();
            let cut = tail.len() == STDERR_BYTES;
            let text = String::from_utf8_lossy(tail.make_contiguous());
            // Half a secret would get past redaction, so half a line is dropped.
            let whole = if cut { text.split_once('\n').map_or("", |(_, rest)| rest) } else { &text }.trim();
            let said = if whole.is_empty() { String::new() } else { format!("; its stderr ends:\n{whole}") };
            format!("the process ended ({}){said}", status.unwrap_or_default())
        }
    }

    pub async fn stop(&self) {
        self.stop.cancel();
        self.ended().await;
    }
}

fn command(line: &CommandLine) -> Command {
    let in_folder = line.folder.as_ref().filter(|_| line.program.contains(['/', '\\']));
    let mut command = Command::new(in_folder.map_or_else(|| (&line.program).into(), |at| at.join(&line.program)));
    command.args(&line.arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    if let Some(folder) = &line.folder {
        command.current_dir(folder);
    }
    command
}

async fn supervise(mut group: Group, stop: CancellationToken) -> String {
    let mut status = stop.run_until_cancelled(group.0.wait()).await;
    for grace in GRACE {
        if status.is_none() {
            status = timeout(grace, group.0.wait()).await.ok();
            #[cfg(unix)]
            let _ = group.0.signal(15);
        }
    }
    let _ = group.0.start_kill();
    let status = match status {
        Some(status) => status,
        None => group.0.wait().await,
    };
    status.map_or_else(|error| error.to_string(), |status| status.to_string())
}

async fn keep_tail(mut stream: impl AsyncRead + Unpin, tail: Arc<Mutex<VecDeque<u8>>>) {
    let mut chunk = vec![0; 1 << 16];
    while let Ok(read @ 1..) = stream.read(&mut chunk).await {
        let mut tail = tail.lock();
        tail.extend(&chunk[read.saturating_sub(STDERR_BYTES)..read]);
        let excess = tail.len().saturating_sub(STDERR_BYTES);
        tail.drain(..excess);
    }
}

/// Runs one of the target file's commands to its end. It is the user's own, so it has their environment, and what it
/// starts may outlive it.
pub async fn run_command(line: &CommandLine, input: &[u8]) -> Result<(), String> {
    let failed = |error: std::io::Error| format!("cannot run `{line}`: {error}");
    // A file, since a server that the command leaves running would hold a pipe open.
    let errors = tempfile::NamedTempFile::new().map_err(failed)?;
    let mut command = command(line);
    command.stdout(Stdio::null()).stderr(errors.reopen().map_err(failed)?).kill_on_drop(true);
    // Ctrl-C must not cut short a command that undoes a change.
    #[cfg(unix)]
    command.process_group(0);
    let mut child = command.spawn().map_err(failed)?;
    let run = async {
        if let Some(mut stdin) = child.stdin.take() {
            // A command may ignore its input.
            let _ = stdin.write_all(input).await;
        }
        child.wait().await
    };
    let late = |_| format!("`{line}` did not end within {}", humantime::format_duration(COMMAND_TIME));
    let status = timeout(COMMAND_TIME, run).await.map_err(late)?.map_err(failed)?;
    if status.success() {
        return Ok(());
    }
    let said = std::fs::read(errors.path()).map_err(failed)?;
    Err(format!("`{line}` failed ({status}): {}", String::from_utf8_lossy(&said).trim()))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_command_may_take_120_seconds() {
        let line = CommandLine { program: "sleep".into(), arguments: vec!["600".into()], folder: None };
        let mut running = std::pin::pin!(run_command(&line, b""));
        assert!(timeout(Duration::from_secs(119), &mut running).await.is_err());
        let ended = timeout(Duration::from_secs(2), running).await.unwrap();
        assert_eq!(ended.unwrap_err(), "`sleep 600` did not end within 2m");
    }
}
