// The least MCP server that the flow fixtures need.
const readline = require("node:readline");

/**
 * @typedef {object} Tool
 * @property {string} description
 * @property {Record<string, object>} [takes] the parameters' schemas
 * @property {string[]} [optional]
 * @property {object} [annotations]
 * @property {(args: any) => unknown} run
 */

/** @type {(description?: string) => object} */
exports.text = (description) => ({ type: "string", description });

/** @type {Record<string, object>} what the client offers */
exports.client = {};

/** @type {(name: string, tools: Record<string, Tool>) => void} */
exports.serve = (name, tools) => {
  const list = () =>
    Object.entries(tools).map(([name, { description, takes = {}, optional = [], annotations }]) => ({
      name,
      description,
      annotations,
      inputSchema: { type: "object", properties: takes, required: Object.keys(takes).filter((key) => !optional.includes(key)) },
    }));

  /** @type {(params: {name: string, arguments: object}) => Promise<object>} */
  const call = async (params) => {
    try {
      const value = await tools[params.name].run(params.arguments);
      return { content: [{ type: "text", text: typeof value === "string" ? value : JSON.stringify(value ?? "done") }] };
    } catch (error) {
      return { isError: true, content: [{ type: "text", text: String(error) }] };
    }
  };

  readline.createInterface({ input: process.stdin }).on("line", async (line) => {
    const { id, method, params } = JSON.parse(line);
    if (id === undefined || !method) return;
    let result = {};
    if (method === "initialize") exports.client = params.capabilities;
    if (method === "initialize") result = { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name, version: "1.0.0" } };
    if (method === "tools/list") result = { tools: list() };
    if (method === "tools/call") result = await call(params);
    console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
  });
};
