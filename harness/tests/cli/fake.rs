//! A server that does as a test tells it, byte for byte, over HTTP, HTTPS or stdio.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

/// Deals with a message, and says whether it did. An error closes the connection.
type Script = dyn Fn(&mut Turn) -> io::Result<bool> + Send + Sync;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Over {
    Http,
    Stdio,
}

pub struct Fake {
    /// The words that name it on a command line.
    pub address: Vec<String>,
    received: Arc<Mutex<Vec<(String, Value)>>>,
}

pub struct Turn<'a> {
    pub request: Value,
    /// The request line and headers in lower case. Empty over stdio.
    pub head: String,
    pub out: &'a mut dyn Write,
}

/// A tool with no arguments that the guard lets pass.
pub fn reader(name: &str) -> Value {
    json!({"name": name, "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": true, "openWorldHint": false}})
}

pub fn hang_up() -> io::Result<bool> {
    Err(io::ErrorKind::ConnectionAborted.into())
}

impl Fake {
    /// A correct server, whose tools return their arguments.
    pub fn plain(over: Over, tools: Vec<Value>) -> Self {
        Self::new(over, tools, |_| Ok(false))
    }

    pub fn new(
        over: Over,
        tools: Vec<Value>,
        script: impl Fn(&mut Turn) -> io::Result<bool> + Send + Sync + 'static,
    ) -> Self {
        Self::start(over, None, tools, Arc::new(script))
    }

    pub fn secure(config: rustls::ServerConfig, tools: Vec<Value>) -> Self {
        Self::start(Over::Http, Some(Arc::new(config)), tools, Arc::new(|_: &mut Turn| Ok(false)))
    }

    fn start(over: Over, tls: Option<Arc<rustls::ServerConfig>>, tools: Vec<Value>, script: Arc<Script>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let address = match over {
            Over::Http => vec![format!("http{}://127.0.0.1:{port}/mcp", if tls.is_some() { "s" } else { "" })],
            // The child only joins its stdin and stdout to the test's socket.
            Over::Stdio => {
                let bridge = format!("exec 3<>/dev/tcp/127.0.0.1/{port}; (cat >&3; kill $$ 2>&-) <&0 & exec cat <&3");
                ["--", "bash", "-c", &bridge].map(String::from).to_vec()
            }
        };
        let fake = Self { address, received: Arc::default() };
        let server = Arc::new(Server { over, tools, script, received: Arc::clone(&fake.received) });
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let (server, tls) = (Arc::clone(&server), tls.clone());
                socket.set_nodelay(true).unwrap();
                thread::spawn(move || match tls {
                    Some(tls) => {
                        server.serve(rustls::StreamOwned::new(rustls::ServerConnection::new(tls).unwrap(), socket))
                    }
                    None => server.serve(socket),
                });
            }
        });
        fake
    }

    /// A command line aimed at this server.
    pub fn aim<'a>(&'a self, words: &[&'a str]) -> Vec<&'a str> {
        words.iter().copied().chain(self.address.iter().map(String::as_str)).collect()
    }

    pub fn url(&self) -> &str {
        &self.address[0]
    }

    /// The head and body of everything that came.
    pub fn received(&self) -> Vec<(String, Value)> {
        self.received.lock().unwrap().clone()
    }

    /// The arguments of each call to a tool.
    pub fn calls(&self, tool: &str) -> Vec<Value> {
        let messages = self.received().into_iter().flat_map(|(_, body)| body.as_array().cloned().unwrap_or(vec![body]));
        messages.filter(|it| it["params"]["name"] == tool).map(|it| it["params"]["arguments"].clone()).collect()
    }
}

struct Server {
    over: Over,
    tools: Vec<Value>,
    script: Arc<Script>,
    received: Arc<Mutex<Vec<(String, Value)>>>,
}

impl Server {
    fn serve(&self, stream: impl Read + Write) -> io::Result<()> {
        let mut stream = BufReader::new(stream);
        loop {
            let (mut head, mut body) = (String::new(), Vec::new());
            if self.over == Over::Http {
                while stream.read_line(&mut head)? > 2 {}
                head.make_ascii_lowercase();
                let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
                stream.by_ref().take(length.unwrap_or(0)).read_to_end(&mut body)?;
            } else {
                stream.read_until(b'\n', &mut body)?;
            }
            if head.is_empty() && body.is_empty() {
                return Ok(());
            }
            let request: Value = serde_json::from_slice(&body).unwrap_or_default();
            self.received.lock().unwrap().push((head.clone(), request.clone()));
            let mut turn = Turn { request, head, out: stream.get_mut() };
            if !(self.script)(&mut turn)? {
                self.answer(&mut turn)?;
            }
        }
    }

    fn answer(&self, turn: &mut Turn) -> io::Result<bool> {
        let is_listed = self.tools.iter().any(|tool| turn.request["params"]["name"] == tool["name"]);
        match turn.request["method"].as_str() {
            _ if turn.head.contains("\norigin:") => turn.http(403, "", b""),
            _ if self.over == Over::Http && !turn.head.starts_with("post /mcp") => turn.http(405, "", b""),
            None => turn.error(-32600),
            Some(_) if turn.request.get("id").is_none() => turn.http(202, "", b""),
            Some("initialize") => turn.result(json!({
                "protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "fake", "version": "1"}
            })),
            Some("ping") => turn.result(json!({})),
            Some("tools/list") => turn.result(json!({"tools": self.tools})),
            Some("tools/call") if is_listed => turn.data(turn.arguments().clone()),
            Some("tools/call") => turn.error(-32602),
            Some(_) => turn.error(-32601),
        }
    }
}

impl Turn<'_> {
    pub fn calls(&self, tool: &str) -> bool {
        self.request["method"] == "tools/call" && self.request["params"]["name"] == tool
    }

    pub fn arguments(&self) -> &Value {
        &self.request["params"]["arguments"]
    }

    pub fn data(&mut self, data: Value) -> io::Result<bool> {
        self.result(json!({"content": [{"type": "text", "text": data.to_string()}]}))
    }

    pub fn refuse(&mut self, text: &str) -> io::Result<bool> {
        self.result(json!({"content": [{"type": "text", "text": text}], "isError": true}))
    }

    pub fn result(&mut self, result: Value) -> io::Result<bool> {
        self.result_bytes(result.to_string().as_bytes())
    }

    pub fn result_bytes(&mut self, result: &[u8]) -> io::Result<bool> {
        let start = format!(r#"{{"jsonrpc":"2.0","id":{},"result":"#, self.request["id"]);
        self.message(&[start.as_bytes(), result, b"}"].concat())
    }

    pub fn error(&mut self, code: i64) -> io::Result<bool> {
        let error = json!({"jsonrpc": "2.0", "id": self.request["id"], "error": {"code": code, "message": "no"}});
        self.message(error.to_string().as_bytes())
    }

    fn message(&mut self, message: &[u8]) -> io::Result<bool> {
        if self.head.is_empty() {
            self.out.write_all(&[message, b"\n"].concat()).map(|()| true)
        } else {
            self.http(200, "content-type: application/json\r\n", message)
        }
    }

    /// A whole HTTP response. Over stdio it sends nothing.
    pub fn http(&mut self, status: u16, headers: &str, body: &[u8]) -> io::Result<bool> {
        let head = format!("HTTP/1.1 {status} -\r\n{headers}content-length: {}\r\n\r\n", body.len());
        if self.head.is_empty() {
            Ok(true)
        } else {
            self.out.write_all(&[head.as_bytes(), body].concat()).map(|()| true)
        }
    }

    /// Starts a response that lasts as long as the connection.
    pub fn begin(&mut self, media: &str) -> io::Result<()> {
        let head = format!("HTTP/1.1 200 -\r\ncontent-type: {media}\r\nconnection: close\r\n\r\n");
        if self.head.is_empty() { Ok(()) } else { self.out.write_all(head.as_bytes()) }
    }

    pub fn for_ever(&mut self, piece: &str) -> io::Result<bool> {
        let block = piece.repeat(1 + (1 << 16) / piece.len());
        loop {
            self.out.write_all(block.as_bytes())?;
        }
    }
}
