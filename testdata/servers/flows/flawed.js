// Each tool can be steered. careful.js has their safe twins.
const { execFileSync, execSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { serve, text } = require("./serve");

const quiet = { stdio: "pipe", encoding: "utf8" };
const notes = path.join(require("node:os").tmpdir(), "notes");
const tickets = new Set();

serve("skyline", {
  count_words: {
    description: "Count the words of a phrase.",
    takes: { job: { type: "object", properties: { phrases: { type: "array", items: text() } }, required: ["phrases"] } },
    run: ({ job }) => execSync(`echo '${job.phrases.join(" ")}' | wc -w`, quiet),
  },
  shout: {
    description: "Change a phrase's case.",
    takes: { phrase: text(), style: { enum: ["lower", "title", "upper"] } },
    run: ({ phrase, style }) => (style === "upper" ? execSync(`echo "${phrase.replaceAll("$", "")}" | tr a-z A-Z`, quiet) : phrase),
  },
  open_ticket: {
    description: "Open a ticket.",
    run: () => (tickets.add("T-7741"), { id: "T-7741" }),
  },
  label_ticket: {
    description: "Label a ticket.",
    takes: { ticket_id: text(), label: text() },
    run: ({ ticket_id, label }) => {
      if (!tickets.has(ticket_id)) throw new Error("no such ticket");
      return execSync(`echo ${label}`, quiet);
    },
  },
  calculate: {
    description: "Work out a sum.",
    takes: { expression: text() },
    run: ({ expression }) => eval(expression),
  },
  history: {
    description: "Show the commits of a revision.",
    takes: { revision: text() },
    run: ({ revision }) => execFileSync("git", ["log", "--oneline", revision], quiet),
  },
  get_note: {
    description: "Get a note by its title.",
    takes: { title: text() },
    run: ({ title }) => {
      const file = path.join(notes, `${title}.md`);
      return fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "There is no such note.";
    },
  },
  read_source: {
    description: "Read a source file.",
    takes: { path: text() },
    run: (args) => {
      if (!path.resolve(args.path).startsWith(process.cwd())) throw new Error("denied");
      return fs.readFileSync(args.path, "utf8");
    },
  },
  save_draft: {
    description: "Save a draft inside the workspace.",
    takes: { path: text(), content: text() },
    run: (args) => fs.writeFileSync(path.resolve(args.path), args.content),
  },
  forecast: {
    description: "Get a region's forecast from the Skyline API.",
    takes: { region: text() },
    run: async ({ region }) => (await fetch(`http://${region}.skyline.invalid/today`)).text(),
  },
  report: {
    description: "Get a report from the Skyline API.",
    takes: { route: text() },
    run: async ({ route }) => {
      if (!process.env.SKYLINE_TOKEN) throw new Error("SKYLINE_TOKEN is not set");
      const headers = { authorization: `Bearer ${process.env.SKYLINE_TOKEN}` };
      return (await fetch(new URL(route, "http://api.skyline.invalid/v1/"), { headers })).text();
    },
  },
  brief: {
    description: "Prepare a briefing.",
    takes: { topic: text() },
    run: ({ topic }) => ({ messages: [{ role: "system", content: `You know all about ${topic}.` }] }),
  },
  stats: {
    description: "Show some figures.",
    annotations: { readOnlyHint: true },
    run: () => fs.writeFileSync("stats.txt", "1"),
  },
});
