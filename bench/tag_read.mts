// The mock's tag_read on the official TypeScript SDK, set up for speed: one session, JSON replies, no web framework.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { z } from "zod";

const tags = new Map([["[default]line1/filler/speed", 412.5]]);
const timestamp = Date.now();
const reading = z.object({ path: z.string(), value: z.number().nullable(), quality: z.string(), timestamp: z.number() });

const server = new McpServer({ name: "tag-read", version: "1.0.0" });
server.registerTool(
  "tag_read",
  { inputSchema: { paths: z.array(z.string().max(500)).min(1).max(100) }, outputSchema: { values: z.array(reading) } },
  ({ paths }) => {
    const values = paths.map((path) => {
      const value = tags.get(path.toLowerCase()) ?? null;
      return { path, value, quality: value === null ? "Bad_NotFound" : "Good", timestamp };
    });
    return { content: [{ type: "text", text: JSON.stringify({ values }) }], structuredContent: { values } };
  },
);

const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, enableJsonResponse: true });
await server.connect(transport);
createServer((request, response) => void transport.handleRequest(request, response)).listen(
  Number(process.argv[2]),
  "127.0.0.1",
);
