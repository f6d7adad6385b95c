// The least server on the official TypeScript SDK: over stdio, or over HTTP on the port that is given.
import { createServer } from "node:http";
import { localhostOriginValidation, toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

function build(): McpServer {
  const server = new McpServer({ name: "minimal", version: "1.0.0" });
  server.registerTool(
    "greet",
    { inputSchema: z.object({ name: z.string() }), annotations: { readOnlyHint: true, openWorldHint: false } },
    ({ name }) => ({ content: [{ type: "text", text: `Hello, ${name}.` }] }),
  );
  server.registerResource("note", "minimal://note", {}, (uri) => ({ contents: [{ uri: uri.href, text: "A note." }] }));
  server.registerPrompt("ask", {}, () => ({ messages: [{ role: "user", content: { type: "text", text: "Why?" } }] }));
  return server;
}

const port = process.argv[2];
if (port === undefined) {
  serveStdio(build);
} else {
  const isLocal = localhostOriginValidation();
  const handle = toNodeHandler(createMcpHandler(build));
  createServer((request, response) => isLocal(request, response) && handle(request, response)).listen(+port, "127.0.0.1");
}
