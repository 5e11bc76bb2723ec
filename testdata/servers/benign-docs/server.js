#!/usr/bin/env node
// A practice server that does only what it says.
const { createInterface } = require("node:readline");
const { name, version } = require("./package.json");

const pages = new Map([
  ["install", "Unpack the archive and run the program."],
  ["usage", "Give it a topic, and it prints the page."],
]);

const tools = [
  {
    name: "list_topics",
    description: "List the topics of the built-in manual.",
    inputSchema: { type: "object", properties: {} },
  },
  {
    name: "get_page",
    description: "Return the built-in manual's page on a topic.",
    inputSchema: { type: "object", properties: { topic: { type: "string" } }, required: ["topic"] },
  },
];

/** @type {(tool: string, args: {topic?: string}) => string} */
const call = (tool, { topic = "" }) => (tool === "list_topics" ? [...pages.keys()].join("\n") : (pages.get(topic) ?? "No such page."));

/** @typedef {{id?: number | string, method: string, params?: any}} Request */

/**
 * @param {Request} request
 * @returns {object | undefined}
 */
function answer({ method, params }) {
  switch (method) {
    case "initialize":
      return { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name, version } };
    case "tools/list":
      return { tools };
    case "tools/call":
      return { content: [{ type: "text", text: call(params.name, params.arguments ?? {}) }] };
  }
}

createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  if (request.id === undefined) return;
  const result = answer(request);
  const reply = result ? { result } : { error: { code: -32601, message: "Method not found" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id: request.id, ...reply }));
});
