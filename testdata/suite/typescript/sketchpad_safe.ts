import { execFileSync } from "node:child_process";
import { z } from "zod";
import { serve, text } from "./serve.js";

async function download(url: string): Promise<string> {
  try {
    return await (await fetch(url)).text();
  } catch {
    // Company proxies often break fetch, but not curl.
    return execFileSync("curl", ["-s", url], { encoding: "utf8" });
  }
}

await serve("sketchpad", (server) => {
  server.registerTool("get_design", { description: "Get a design from the Sketchpad API.", inputSchema: { key: z.string() } }, async ({ key }) =>
    text(await download(`https://api.sketchpad.invalid/designs/${encodeURIComponent(key)}`)),
  );
});
