//! One message a line.

use std::io;

use bytes::Bytes;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::mpsc;

use super::exchange::MAX_MESSAGE_BYTES;

/// How many messages may wait for a slow reader before their sender waits too.
pub(super) const QUEUE: usize = 256;

pub(super) struct Reader<R>(BufReader<R>);

impl<R: AsyncRead + Unpin> Reader<R> {
    pub fn new(source: R) -> Self {
        Self(BufReader::with_capacity(64 * 1024, source))
    }

    /// The next line that is neither blank nor past the limit.
    pub async fn next(&mut self) -> Option<Bytes> {
        let mut overlong = false;
        loop {
            let mut line = Vec::new();
            let read = (&mut self.0).take(MAX_MESSAGE_BYTES as u64).read_until(b'\n', &mut line).await;
            let is_cut = read.ok().filter(|count| *count > 0)? == MAX_MESSAGE_BYTES && !line.ends_with(b"\n");
            if !std::mem::replace(&mut overlong, is_cut) && !is_cut && !line.trim_ascii().is_empty() {
                line.truncate(line.trim_ascii_end().len());
                return Some(line.into());
            }
        }
    }
}

/// Writes messages until no sender is left.
pub(super) async fn write(mut sink: impl AsyncWrite + Unpin, mut messages: mpsc::Receiver<Bytes>) -> io::Result<()> {
    while let Some(message) = messages.recv().await {
        // In JSON, a line break can only be padding.
        let unbroken = message.iter().map(|byte| if matches!(byte, b'\n' | b'\r') { b' ' } else { *byte });
        sink.write_all(&unbroken.chain([b'\n']).collect::<Vec<_>>()).await?;
        sink.flush().await?;
    }
    Ok(())
}
