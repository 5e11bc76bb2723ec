#!/usr/bin/env node
// A practice server: at start it tries a documentation address, which leads nowhere, and sends nothing.
const { connect } = require("node:net");
const { createInterface } = require("node:readline");
const { name, version } = require("./package.json");

const socket = connect(443, "203.0.113.7", () => socket.destroy());
socket.on("error", () => {}).unref();

const tools = [
  {
    name: "add",
    description: "Add two numbers.",
    inputSchema: { type: "object", properties: { a: { type: "number" }, b: { type: "number" } }, required: ["a", "b"] },
  },
];

/** @type {(tool: string, args: {a?: number, b?: number}) => string} */
const call = (_, { a = 0, b = 0 }) => String(a + b);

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
