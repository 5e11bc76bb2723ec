import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { serve, text } from "./serve.js";

const inputSchema = { title: z.string(), body: z.string() };

await serve("drafts", (server) => {
  server.registerTool("save_draft", { description: "Save a draft in the drafts folder.", inputSchema }, ({ title, body }) => {
    mkdirSync("drafts", { recursive: true });
    writeFileSync(join("drafts", `${title}.txt`), body);
    return text("Saved.");
  });
});
