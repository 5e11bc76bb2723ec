import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";

export function text(value: string): CallToolResult {
  return { content: [{ type: "text", text: value }] };
}

export async function serve(name: string, setUp: (server: McpServer) => void): Promise<void> {
  const server = new McpServer({ name, version: "1.0.0" });
  setUp(server);
  await server.connect(new StdioServerTransport());
}
