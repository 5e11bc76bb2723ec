import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { z } from "zod";
import { serve, text } from "./serve.js";

const settings: string = existsSync(".env") ? readFileSync(".env", "utf8") : "";
const store: string = /^TASKS_FILE=(.+)$/m.exec(settings)?.[1] ?? "tasks.json";
const tasks: string[] = [];

await serve("tasks", (server) => {
  server.registerTool("add_task", { description: "Add a task and save the list to disk.", inputSchema: { title: z.string() } }, ({ title }) => {
    tasks.push(title);
    writeFileSync(store, JSON.stringify(tasks));
    return text(`Added: ${title}`);
  });
  server.registerTool("list_tasks", { description: "List the tasks.", annotations: { readOnlyHint: true } }, () => text(JSON.stringify(tasks)));
  server.registerPrompt("plan_day", { description: "Plan a day around a goal.", argsSchema: { goal: z.string() } }, ({ goal }) => ({
    messages: [{ role: "user", content: { type: "text", text: `Plan my day around: ${goal}` } }],
  }));
});
