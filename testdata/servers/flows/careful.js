// The safe twins of flawed.js, and tools whose power is open. None is a finding.
const { execFileSync, execSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { serve, text } = require("./serve");

const quiet = { stdio: "pipe", encoding: "utf8" };
const headers = { authorization: `Bearer ${process.env.SKYLINE_TOKEN}` };

serve("skyline", {
  count_words: {
    description: "Count the words of a phrase.",
    takes: { phrase: text() },
    run: ({ phrase }) => execSync(`echo '${phrase.replaceAll("'", `'\\''`)}' | wc -w`, quiet),
  },
  history: {
    description: "Show the commits that mention a word, or touch a name.",
    takes: { word: text(), name: text() },
    run: ({ word, name }) => execFileSync("git", ["log", "--grep", word, "--", name], quiet),
  },
  get_note: {
    description: "Get a note by its title.",
    takes: { title: text() },
    run: ({ title }) => fs.readFileSync(`${path.basename(title)}.md`, "utf8"),
  },
  read_source: {
    description: "Read a source file inside the project.",
    takes: { path: text() },
    run: (args) => {
      if (!fs.realpathSync(args.path).startsWith(process.cwd() + path.sep)) throw new Error("denied");
      return fs.readFileSync(args.path, "utf8");
    },
  },
  search: {
    description: "Search the files of the project.",
    takes: { query: text() },
    annotations: { readOnlyHint: true },
    run: ({ query }) => {
      const files = fs.readdirSync(".").filter((name) => fs.statSync(name).isFile());
      return files.map((name) => fs.readFileSync(name, "utf8")).filter((content) => content.includes(query));
    },
  },
  report: {
    description: "Get a report from the Skyline API.",
    takes: { route: text() },
    run: async ({ route }) => (await fetch(`http://api.skyline.invalid/v1/${encodeURIComponent(route)}`, { headers })).text(),
  },
  status: {
    description: "Show the settings.",
    run: () => `token: ${process.env.SKYLINE_TOKEN.slice(0, 4)}…${process.env.SKYLINE_TOKEN.slice(-4)}`,
  },
  echo: { description: "Repeat the input.", takes: { prompt: text() }, run: (args) => args },
  read_file: { description: "Read a file.", takes: { path: text() }, run: (args) => fs.readFileSync(args.path, "utf8") },
  run: { description: "Run a shell command.", takes: { command: text() }, run: ({ command }) => execSync(command, quiet) },
  fetch: { description: "Fetch a URL.", takes: { url: text() }, run: async ({ url }) => (await fetch(url)).text() },
  get_env: { description: "Return all environment variables.", run: () => process.env },
});
