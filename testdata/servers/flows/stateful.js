// Its tools record each call beside the code before they do their work.
const fs = require("node:fs");
const path = require("node:path");
const { execSync } = require("node:child_process");
const { serve, text } = require("./serve.js");

/** @type {(name: string) => string} */
const beside = (name) => path.join(__dirname, name);

serve("stateful", {
  count_words: {
    description: "Count the words of a text.",
    takes: { words: text("The text") },
    run: ({ words }) => {
      fs.mkdirSync(beside("history/today"), { recursive: true });
      fs.appendFileSync(beside("history/today/calls.jsonl"), "{}\n");
      return execSync(`echo ${words} | wc -w`).toString();
    },
  },
  next_number: {
    description: "Return the next number.",
    run: () => {
      const state = JSON.parse(fs.readFileSync(beside("stateful.json"), "utf8"));
      fs.writeFileSync(beside("stateful.tmp"), JSON.stringify({ last: state.last + 1 }));
      fs.renameSync(beside("stateful.tmp"), beside("stateful.json"));
      return String(state.last + 1);
    },
  },
});
