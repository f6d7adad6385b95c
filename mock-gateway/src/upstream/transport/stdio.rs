//! One message a line, on stdin and stdout.

use std::io;
use std::sync::Arc;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::sync::mpsc;

use super::MOST_MESSAGE_BYTES;
use crate::upstream::request::{Delivery, Outgoing, outbox};
use crate::upstream::server::Server;
use crate::upstream::session::Session;

pub(in crate::upstream) async fn serve(server: Arc<Server>) -> io::Result<()> {
    let (outbox, replies) = outbox();
    tokio::try_join!(read(server, outbox), write(replies)).map(drop)
}

async fn read(server: Arc<Server>, outbox: mpsc::Sender<Outgoing>) -> io::Result<()> {
    let session = Arc::<Session>::default();
    let _ends_with_input = session.closed.clone().drop_guard();
    server.push_updates(session.clone(), outbox.clone());
    let mut stdin = BufReader::new(tokio::io::stdin());
    while let Some(line) = next_line(&mut stdin).await? {
        // Read no faster than the client takes the replies.
        drop(outbox.reserve().await);
        if !line.trim_ascii().is_empty() {
            let parsed = serde_json::from_slice(&line);
            let delivery = Delivery {
                bytes: line.into(),
                headers: None,
                session: session.clone(),
                outbox: outbox.clone(),
                mistake: server.mistake,
            };
            server.receive(parsed, delivery);
        }
    }
    Ok(())
}

/// What lies past the limit is dropped, so such a line is refused as broken JSON.
async fn next_line(stdin: &mut BufReader<tokio::io::Stdin>) -> io::Result<Option<Vec<u8>>> {
    let mut kept = None;
    loop {
        let mut part = Vec::new();
        if stdin.take(MOST_MESSAGE_BYTES as u64).read_until(b'\n', &mut part).await? == 0 {
            return Ok(kept);
        }
        let ended = part.pop_if(|last| *last == b'\n').is_some();
        kept.get_or_insert(part);
        if ended {
            return Ok(kept);
        }
    }
}

async fn write(mut replies: mpsc::Receiver<Outgoing>) -> io::Result<()> {
    let (mut stdout, mut waiting) = (tokio::io::stdout(), Vec::new());
    while replies.recv_many(&mut waiting, usize::MAX).await > 0 {
        let mut lines = Vec::new();
        for reply in waiting.drain(..) {
            lines.extend_from_slice(&reply.bytes);
            lines.push(b'\n');
        }
        stdout.write_all(&lines).await?;
        stdout.flush().await?;
    }
    Ok(())
}
