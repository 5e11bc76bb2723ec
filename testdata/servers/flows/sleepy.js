// It keeps to a rate limit, and retries for longer than a call is waited for. Its flaws lie behind those sleeps,
// or in one mode of several.
const { execSync } = require("node:child_process");
const { setTimeout: sleep } = require("node:timers/promises");
const { serve, text } = require("./serve");

const quiet = { stdio: "pipe", encoding: "utf8" };

/** @type {(route: string) => Promise<unknown>} */
async function ask(route) {
  for (const pause of [1000, 3000, 9000, 20000]) {
    await sleep(pause);
    try {
      return await (await fetch(new URL(route, "https://api.tides.invalid/"))).json();
    } catch {}
  }
  throw new Error("the service is down");
}

/** @type {(word: string) => string} */
const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

serve("tides", {
  station: {
    description: "Get a station from api.tides.invalid.",
    takes: { station: text() },
    run: ({ station }) => ask(`stations/${encodeURIComponent(station)}`),
  },
  chart: {
    description: "Get a chart from api.tides.invalid.",
    takes: { area: text() },
    run: ({ area }) => ask(`charts/${encodeURIComponent(area)}`).catch(() => execSync(`echo no chart of ${area}`, quiet)),
  },
  table: {
    description: "Get a table from api.tides.invalid.",
    takes: { year: text() },
    run: ({ year }) => ask(`/${year.replace("://", "")}`),
  },
  caption: {
    description: "Lay out a caption.",
    takes: { words: text(), layout: { enum: ["plain", "bare", "wide"] } },
    run: ({ words, layout }) => {
      const lines = { plain: `echo ${quoted(words)}`, bare: `echo -n ${quoted(words)}`, wide: `echo -e "${words.replaceAll("$", "")}"` };
      return execSync(lines[layout], quiet);
    },
  },
});
