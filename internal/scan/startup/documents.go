package startup

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/base/words"
)

// usage is how a document says to start the server.
type usage struct {
	args      []string
	variables []string
}

// readManifest reads what a server.json requires, in the registry's old and new spelling.
func readManifest(data []byte) usage {
	var manifest struct{ Packages []map[string]json.RawMessage }
	if json.Unmarshal(data, &manifest) != nil || len(manifest.Packages) == 0 {
		return usage{}
	}
	type input struct {
		Type, Name, Value, Default, ValueHint string
		IsRequired, IsSecret                  bool
	}
	inputs := func(fields ...string) (list []input) {
		for _, field := range fields {
			raw := strings.NewReplacer(`"is_`, `"is`, `"value_`, `"value`).Replace(string(manifest.Packages[0][field]))
			_ = json.Unmarshal([]byte(raw), &list)
		}
		return list
	}
	var u usage
	for _, v := range inputs("environmentVariables", "environment_variables") {
		if (v.IsRequired || v.IsSecret) && variableName().FindString(v.Name) == v.Name && v.Name != "" {
			u.variables = append(u.variables, v.Name)
		}
	}
	for _, a := range inputs("packageArguments", "package_arguments") {
		if !a.IsRequired && a.Value == "" {
			continue
		}
		if a.Type == "named" {
			u.args = append(u.args, a.Name)
		}
		u.args = append(u.args, cmp.Or(a.Value, a.Default, "<"+cmp.Or(a.ValueHint, a.Name)+">"))
	}
	return u
}

var (
	// An agent's config: the arguments, with the variables before or after them.
	argsList = lazy.Regexp(`(?:` + envObject + otherFields + `)?"args"\s*:\s*\[([^\]]*)\]` +
		`(?:` + otherFields + envObject + `)?`)
	quoted = lazy.Regexp(`"((?:[^"\\]|\\.)*)"`)
	envKey = lazy.Regexp(`"([A-Z][A-Z0-9_]+)"\s*:`)
	// A line for a terminal, up to a comment, a pipe or the end of its code span.
	runnerLine = lazy.Regexp(`(?m)\b(?:npx|bunx|uvx|pipx run|pnpm dlx) +((?:\\\n|[^\n#|&;\x60])+)`)
	shellWord  = lazy.Regexp(`(?:"[^"]*"|'[^']*'|<[^>]*>|[^\s"'\\])+`)
)

const (
	envObject   = `"env"\s*:\s*\{((?:[^{}]|\{[^{}]*\})*)\}`
	otherFields = `(?:\s*,\s*"\w+"\s*:\s*(?:"[^"]*"|\w+|\[\]))*\s*,\s*`
	maxExamples = 32
)

// setUpCommands do something else than serve, such as write to an agent's config.
const setUpCommands = "init install uninstall setup configure config login logout auth add update doctor help " +
	"--help -h --version -v -V"

// example returns the README's first way to start this server that adds something.
func (h *Helper) example() usage {
	if all := h.examples(); len(all) > 0 {
		return all[0]
	}
	return usage{}
}

// examples returns the README's ways to start this server that add something: agents' configs, then command lines.
func (h *Helper) examples() (all []usage) {
	add := func(command []string, env string) {
		args, ok := h.ownArguments(command)
		u := usage{args: args}
		for _, key := range envKey().FindAllStringSubmatch(env, maxSupplied) {
			u.variables = append(u.variables, key[1])
		}
		if ok && len(u.args)+len(u.variables) > 0 {
			all = append(all, u)
		}
	}
	for _, m := range argsList().FindAllStringSubmatch(h.clues.Readme, maxExamples) {
		var args []string
		for _, q := range quoted().FindAllStringSubmatch(m[2], maxExamples) {
			args = append(args, q[1])
		}
		add(args, m[1]+m[3])
	}
	for _, m := range runnerLine().FindAllStringSubmatch(h.clues.Readme, maxExamples) {
		args := shellWord().FindAllString(m[1], maxExamples)
		for i := range args {
			args[i] = strings.NewReplacer(`"`, "", "'", "").Replace(args[i])
		}
		add(args, "")
	}
	return all
}

// ownArguments returns those of a runner's arguments that are this server's. ok is
// false where they start something else, or do not start it as a stdio server.
func (h *Helper) ownArguments(args []string) (own []string, ok bool) {
	if run := slices.Index(args, "run"); run > 0 && (args[0] == "--directory" || args[0] == "--project") {
		args = args[run+1:] // uv's own, whose folder is named like the server too
	}
	at := slices.IndexFunc(args, func(arg string) bool {
		_, value, _ := strings.Cut(arg, "=")
		return h.namesServer(arg) || h.namesServer(value)
	})
	if at < 0 || slices.ContainsFunc(args, isNotStdio) {
		return nil, false
	}
	const packageFlags = "-p --package --from --spec"
	flag, _, _ := strings.Cut(args[at], "=")
	if own = args[at+1:]; words.Listed(packageFlags, flag) || at > 0 && words.Listed(packageFlags, args[at-1]) {
		// The runner's other flags follow, and then the program.
		for len(own) > 0 && strings.HasPrefix(own[0], "-") {
			if words.Listed(packageFlags+" --with --python", own[0]) && len(own) > 1 {
				own = own[1:]
			}
			own = own[1:]
		}
		own = own[min(1, len(own)):]
	}
	for len(own) > 0 && (own[0] == "--" || h.namesServer(own[0]) && strings.Contains(own[0], "-")) {
		own = own[1:]
	}
	return own, len(own) == 0 || !words.Listed(setUpCommands, own[0])
}

func (h *Helper) namesServer(word string) bool {
	return slices.ContainsFunc(h.clues.Names, func(name string) bool {
		rest, ok := strings.CutPrefix(word, name)
		return name != "" && (ok && (rest == "" || strings.ContainsAny(rest[:1], "@=[")) || strings.HasSuffix(word, "/"+name))
	})
}

// exampleOf returns the value that the README gives a variable, if any.
func (h *Helper) exampleOf(name string) string {
	assigned, err := regexp.Compile(`\b` + regexp.QuoteMeta(name) + `"?\s*[:=]\s*["']?([^"'\s` + "`" + `]+)`)
	if err != nil {
		return ""
	}
	if m := assigned.FindStringSubmatch(h.clues.Readme); m != nil {
		return m[1]
	}
	return ""
}

// isNotStdio matches an argument of an example that runs an image, or serves HTTP.
func isNotStdio(word string) bool {
	_, value, _ := strings.Cut(word, "=")
	return slices.Contains([]string{"--rm", "--port", "--sse", "--http", "http", "sse", "streamable-http"},
		cmp.Or(value, word))
}
