//! A running mock, and a client for it that owes nothing to the harness.

use std::io::{Cursor, Read, Write};
use std::net::TcpStream;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

use crate::support::{Mock, Scratch};

pub const TOKEN: &str = "demo-operator-3f8a61c47be0";

pub struct Plant {
    pub mock: Mock,
    pub scratch: Scratch,
}

impl Plant {
    pub fn start(config: &str, fault: Option<&str>) -> Self {
        let scratch = Scratch::new();
        scratch.write("plant.yaml", config);
        let fault = fault.into_iter().flat_map(|name| ["--fault", name]);
        let mock = scratch.mock(&["scada", "--config", "plant.yaml"].into_iter().chain(fault).collect::<Vec<_>>());
        Self { mock, scratch }
    }

    pub fn edit_target(&self, edit: impl FnOnce(&mut Value)) {
        let mut target = serde_saphyr::from_str(&self.scratch.read("gatevet.yaml")).unwrap();
        edit(&mut target);
        self.scratch.write("gatevet.yaml", target.to_string());
    }

    /// Sends the head of a request whose body is to have this length.
    pub fn begin(&self, line: &str, length: usize) -> TcpStream {
        let host = self.mock.url.split('/').nth(2).unwrap();
        let mut socket = TcpStream::connect(host).unwrap();
        let head = format!(
            "{line} HTTP/1.1\r\nHost: {host}\r\nAuthorization: Bearer {TOKEN}\r\nContent-Type: application/json\r\n\
             Accept: application/json, text/event-stream\r\nMCP-Protocol-Version: 2025-11-25\r\n\
             Connection: close\r\nContent-Length: {length}\r\n\r\n"
        );
        socket.write_all(head.as_bytes()).unwrap();
        socket
    }

    /// The status, and the body if it is JSON. A server that hangs up on a request gives status 0.
    pub fn request(&self, line: &str, body: &[u8]) -> (u16, Value) {
        let (mut socket, mut reply) = (self.begin(line, body.len()), Vec::new());
        let _ = socket.write_all(body);
        let _ = socket.read_to_end(&mut reply);
        let reply = String::from_utf8_lossy(&reply);
        let body = reply.split_once("\r\n\r\n").and_then(|(_, body)| serde_json::from_str(body).ok());
        (reply.split(' ').nth(1).map_or(0, |status| status.parse().unwrap()), body.unwrap_or_default())
    }

    /// The structured result, or the text of the refusal.
    pub fn call(&self, tool: &str, arguments: Value) -> Result<Value, String> {
        let params = json!({"name": tool, "arguments": arguments});
        let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        let (_, reply) = self.request("POST /mcp", call.to_string().as_bytes());
        reply["result"].get("structuredContent").cloned().ok_or_else(|| reply.to_string())
    }

    /// Deploys a zip of these files, beside a `project.json` of two bytes.
    pub fn apply(&self, files: &[(String, Vec<u8>)]) -> Result<Value, String> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, content) in [("project.json".into(), b"{}".into())].iter().chain(files) {
            let method = if content.is_empty() { zip::CompressionMethod::Stored } else { Default::default() };
            zip.start_file(name, SimpleFileOptions::default().compression_method(method)).unwrap();
            zip.write_all(content).unwrap();
        }
        let zip = BASE64_STANDARD.encode(zip.finish().unwrap().into_inner());
        self.call("deploy_apply", json!({"project": "Sandbox", "confirm": "Sandbox", "zip": zip}))
    }

    /// Everything that a call can change.
    pub fn state(&self) -> Value {
        let (status, state) = self.request("GET /data/api/v1/backup", b"");
        assert!(status == 200 && state["projects"].is_object(), "{status} {state}");
        state
    }
}
