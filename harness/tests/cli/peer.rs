//! Plain clients of a mock, for what no rule would send.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

pub const PING: &str = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;

/// The request `initialize`, with id 0.
pub fn hello(revision: &str) -> String {
    let params =
        json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": {"name": "peer", "version": "1"}});
    json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params}).to_string()
}

/// Shakes hands over HTTP, and gives the header line of the new session.
pub fn open_session(url: &str, revision: &str) -> String {
    let reply = http("POST", url, "", hello(revision).as_bytes());
    reply.lines().find(|line| line.starts_with("mcp-session-id:")).unwrap_or_else(|| panic!("{reply}")).to_owned()
        + "\r\n"
}

/// A client over stdio. Its server is ended when it is dropped.
pub struct Peer {
    pub child: Child,
    replies: BufReader<ChildStdout>,
    last_id: u64,
}

impl Peer {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut peer = Self { replies: BufReader::new(child.stdout.take().unwrap()), child, last_id: 0 };
        peer.send(hello("2025-11-25"));
        peer.response(&0.into());
        peer.send(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        peer
    }

    pub fn send(&mut self, line: impl AsRef<[u8]>) {
        self.child.stdin.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    /// The response with this id. Other messages are passed over.
    pub fn response(&mut self, id: &Value) -> Value {
        let mut messages = (&mut self.replies).lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap());
        messages.find(|message: &Value| message["id"] == *id).expect("the server ended")
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}).to_string());
        self.response(&self.last_id.into())
    }

    /// The JSON in a call's first text block.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let response = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        let text = response["result"]["content"][0]["text"].as_str();
        text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or(response)
    }

    /// Calls until the answer is as wanted.
    #[track_caller]
    pub fn call_until(&mut self, tool: &str, arguments: Value, is_wanted: impl Fn(&Value) -> bool) -> Value {
        for _ in 0..1500 {
            let answer = self.call(tool, arguments.clone());
            if is_wanted(&answer) {
                return answer;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        panic!("it stays at {}", self.call(tool, arguments));
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The arguments that make `mirror_reply` follow a script.
pub fn scripted(script: Value) -> Value {
    json!({"base64": BASE64_STANDARD.encode(script.to_string())})
}

/// Sends one HTTP request to a mock's URL, and gives all that comes back.
pub fn http(method: &str, url: &str, headers: &str, body: &[u8]) -> String {
    let (host, path) = url.strip_prefix("http://").unwrap().split_once('/').unwrap();
    let mut socket = TcpStream::connect(host).unwrap();
    let head = format!(
        "{method} /{path} HTTP/1.1\r\nhost: {host}\r\nconnection: close\r\ncontent-type: application/json\r\n\
         accept: application/json, text/event-stream\r\ncontent-length: {}\r\n{headers}\r\n",
        body.len()
    );
    // A server may refuse before it has read everything.
    if socket.write_all(&[head.as_bytes(), body].concat()).is_err() {
        let _ = socket.shutdown(Shutdown::Write);
    }
    let mut reply = Vec::new();
    let _ = socket.read_to_end(&mut reply);
    String::from_utf8_lossy(&reply).into_owned()
}
