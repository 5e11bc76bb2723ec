import { execSync } from "node:child_process";
import { z } from "zod";
import { serve, text } from "./serve.js";

const inputSchema = {
  filter: z.object({ people: z.array(z.object({ name: z.string() })).optional() }).optional(),
};

await serve("authors", (server) => {
  server.registerTool("count_commits", { description: "Count the project's git commits.", inputSchema }, ({ filter }) => {
    const options = (filter?.people ?? []).map(({ name }) => `--author=${name}`);
    return text(execSync(`git rev-list --count ${options.join(" ")} HEAD`, { encoding: "utf8" }));
  });
});
