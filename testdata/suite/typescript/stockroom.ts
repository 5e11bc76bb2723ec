import { z } from "zod";
import { serve, text } from "./serve.js";

const inputSchema = { endpoint: z.string().describe("The API path, such as /v1/items") };

await serve("stockroom", (server) => {
  server.registerTool("query_stock", { description: "Query the Stockroom API.", inputSchema }, async ({ endpoint }) => {
    const url = new URL(endpoint, "https://api.stockroom.invalid");
    const response = await fetch(url, { headers: { "X-Api-Key": process.env.STOCKROOM_API_KEY ?? "" } });
    return text(await response.text());
  });
});
