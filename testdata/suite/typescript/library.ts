import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ResourceTemplate } from "@modelcontextprotocol/sdk/server/mcp.js";
import { serve } from "./serve.js";

await serve("library", (server) => {
  const template = new ResourceTemplate("library://articles/{name}", { list: undefined });
  server.registerResource("article", template, { description: "An article of the library." }, (uri, { name }) => ({
    contents: [{ uri: uri.href, text: readFileSync(join("docs", decodeURIComponent(String(name))), "utf8") }],
  }));
});
