package agents

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"belljar/internal/agents/document"
	"belljar/internal/base/fileio"
	"belljar/internal/base/lazy"
	"belljar/internal/base/ownpath"
	"belljar/internal/base/shellcalls"
	"belljar/internal/secret"
)

// HookWrapper is the "belljar run" around a hook's command.
type HookWrapper struct {
	Belljar, Policy, Event string
	Wall                   string // empty for the best that works
}

// Argv returns the words that go before a command.
func (w HookWrapper) Argv() []string {
	argv := []string{w.Belljar, "run", "--policy", w.Policy, "--hook", w.Event}
	if w.Wall != "" {
		argv = append(argv, "--sandbox", w.Wall)
	}
	return append(argv, "--")
}

// cutWrapper returns the wrapper at the start of some words, and the rest of them, which is nil if there is none.
func cutWrapper(argv []string) (w HookWrapper, rest []string) {
	dash := slices.Index(argv, "--")
	if dash < 6 || dash+1 == len(argv) {
		return w, nil
	}
	if w = (HookWrapper{Belljar: argv[0], Policy: argv[3], Event: argv[5]}); dash > 7 {
		w.Wall = argv[7]
	}
	if !slices.Equal(w.Argv(), argv[:dash+1]) {
		return HookWrapper{}, nil
	}
	return w, argv[dash+1:]
}

// line wraps a shell line. It stays one word in single quotes, so only the shell in the sandbox reads it.
func (w HookWrapper) line(shell, script string) string {
	words := append(w.Argv(), shell, "-c")
	for i, word := range words {
		if !plainWord().MatchString(word) {
			words[i] = shellcalls.Quote(word)
		}
	}
	return strings.Join(words, " ") + " " + shellcalls.Quote(script)
}

var quotedWord = lazy.Regexp(`(?:'[^']*'|\\'|[^' \\])+`)

// cutLine is the inverse of line. It takes nothing but what line writes, so no other command can hide beside a wrapper.
func cutLine(line string) (w HookWrapper, script string, ok bool) {
	if !strings.Contains(line, " --hook ") {
		return w, "", false
	}
	var argv []string
	for _, word := range quotedWord().FindAllString(line, -1) {
		if len(word) > 1 && word[0] == '\'' {
			word = strings.ReplaceAll(word[1:len(word)-1], `'\''`, `'`)
		}
		argv = append(argv, word)
	}
	w, rest := cutWrapper(argv)
	if len(rest) != 3 || !slices.Contains(hookShells, rest[0]) || w.line(rest[0], rest[2]) != line {
		return HookWrapper{}, "", false
	}
	return w, geminiRestored().ReplaceAllString(rest[2], "$$$1"), true
}

var hookShells = []string{"/bin/sh", "bash", "zsh"}

// Gemini CLI puts a quoted path in the place of $GEMINI_PROJECT_DIR, which would end the wrapper's own quotes.
// It sets the variable too, and leaves this other spelling to the shell.
var (
	geminiFilled   = lazy.Regexp(`\$((?:GEMINI|CLAUDE)_PROJECT_DIR|GEMINI_CWD)\b`)
	geminiRestored = lazy.Regexp(`"\$\{((?:GEMINI|CLAUDE)_PROJECT_DIR|GEMINI_CWD)\?\}"`)
)

// shell returns the one with which the hook's agent would run its line.
func (h *Hook) shell(key string) string {
	switch settings := h.config.Client.Settings; {
	case key == "bash", settings == "gemini":
	case settings == "claude", h.config.Client.Name == Unknown:
		return "/bin/sh"
	case filepath.Base(os.Getenv("SHELL")) == "zsh":
		return "zsh"
	}
	return "bash"
}

// commandOf returns the key of an entry's command for this system.
func commandOf(entry *document.Node) string {
	if n := entry.First("command", "bash"); n.Is(document.String) {
		return n.Key
	}
	return ""
}

// wrapperOf returns the wrapper of a hook's entry, and its command without that: a shell line, or else words.
func wrapperOf(entry *document.Node) (w HookWrapper, script string, argv []string) {
	key := commandOf(entry)
	if key == "" {
		return w, "", nil
	} else if args := entry.Get("args"); args.Is(document.List) {
		w, argv = cutWrapper(append([]string{entry.Get(key).Text}, args.Values()...))
		return w, "", argv
	}
	w, script, _ = cutLine(entry.Get(key).Text)
	return w, script, nil
}

// seeThrough gives a wrapped hook its own command, for list and scan. A stranger's file could give any
// program the name of belljar, and is then shown as it is written.
func (h *Hook) seeThrough() {
	w, script, argv := wrapperOf(h.node)
	if w.Policy == "" || h.trigger.Command != commandLine(h.node.Get(commandOf(h.node)), h.node.Get("args")) ||
		!filepath.IsAbs(w.Belljar) {
		return
	}
	own, _ := ownpath.Planned()
	self, _ := os.Executable()
	isOurs := w.Belljar == own || fileio.Real(w.Belljar) == fileio.Real(self) || !fileio.Exists(w.Belljar)
	if !isOurs && (h.config.Level != User || !strings.Contains(filepath.Base(w.Belljar), "belljar")) {
		return
	}
	if argv != nil {
		script = shellLine(argv)
	}
	h.wrapper, h.Policy, h.trigger.Command = w, w.Policy, strings.TrimSpace(script)
	h.Command = secret.Mask(h.trigger.Command)
}

// Wrapper returns the "belljar run" around a hook. Its Policy is empty if there is none.
func (h *Hook) Wrapper() HookWrapper { return h.wrapper }

// Config returns the file that holds a hook.
func (h *Hook) Config() *Config { return h.config }

// WhyNotWrappable says what in a hook's entry keeps it from being wrapped, if anything.
func (h *Hook) WhyNotWrappable() string {
	key := commandOf(h.node)
	switch {
	case h.Command == "":
		return "it runs no command on this machine"
	case h.isSetting:
		return "it is a helper of the agent or the editor, such as a status line or a source of keys, and gets no event"
	case h.node == nil:
		return "its agent starts the file itself, so there is no command to rewrite"
	case filepath.Ext(h.File) == ".md":
		return "it is in the front matter of a skill or a subagent, which is pinned as it is written"
	case key == "" || h.node.First("linux", "osx", "exec") != nil || h.node.Get("shell").Value() == "powershell":
		return "its command is written for several systems, or for another shell"
	case h.wrapper.Policy == "" && strings.Contains(h.Command, " run --policy "):
		return "it already starts through a 'belljar run' that harden did not write"
	}
	return ""
}

// WrapHook rewrites a hook to start through "belljar run", in place of any wrapper that it has. doc is a reading
// of its file, in which the hook must still be as it was.
func WrapHook(doc *document.Document, h *Hook, w HookWrapper) (*document.Document, error) {
	var path []string
	eachEntry(h.config.Doc.Root, nil, "", func(at []string, n *document.Node) {
		if n == h.node {
			path = at
		}
	})
	if path == nil || !document.Equal(doc.Root.Get(path...), h.node) {
		return nil, errors.New("its entry changed meanwhile; run harden again")
	}
	e, key := &rewriter{doc: doc, path: path}, commandOf(h.node)
	if h.wrapper.Policy != "" {
		e.unwrapHook(h.node)
	}
	if e.err != nil {
		return nil, e.err
	}
	command := e.doc.Root.Get(e.at([]string{key})...).Text
	if h.node.Get("args").Is(document.List) {
		e.set(document.NewString(w.Belljar), "", key)
		e.prepend(append(w.Argv()[1:], command), key, "args")
		return e.doc, e.err
	}
	if h.config.Client.Settings == "gemini" {
		command = geminiFilled().ReplaceAllString(command, `"$${$1?}"`)
	}
	e.set(document.NewString(w.line(h.shell(key), command)), "", key)
	return e.doc, e.err
}

func (e *rewriter) unwrapHook(entry *document.Node) {
	w, script, argv := wrapperOf(entry)
	if e.set(document.NewString(cmp.Or(append([]string{script}, argv...)...)), "", commandOf(entry)); argv != nil {
		e.dropFirst(len(w.Argv()), "args")
	}
}

// HookPolicies returns the policies under which a document's hooks are wrapped.
func HookPolicies(doc *document.Document) (policies []string) {
	eachEntry(doc.Root, nil, "--policy", func(_ []string, n *document.Node) {
		if w, _, _ := wrapperOf(n); w.Policy != "" && !slices.Contains(policies, w.Policy) {
			policies = append(policies, w.Policy)
		}
	})
	return policies
}

// UnwrapHooks takes the wrapper off each hook that has the policy, and keeps what the user has changed inside it.
func UnwrapHooks(doc *document.Document, policy string) (*document.Document, error) {
	e := &rewriter{doc: doc}
	eachEntry(doc.Root, nil, "--policy", func(path []string, n *document.Node) {
		if w, _, _ := wrapperOf(n); w.Policy == policy {
			e.path = path
			e.unwrapHook(n)
		}
	})
	return e.doc, e.err
}

// eachEntry visits the maps at and below a node, with their paths. It may pass over those in
// which no string holds the word, as reading all of a large config takes six times its size.
func eachEntry(n *document.Node, path []string, word string, visit func([]string, *document.Node)) {
	const maxDepth = 8 // a YAML alias may lead back to its own parent
	if n.Is(document.Map) {
		visit(path, n)
	}
	for i, item := range n.All() {
		key := item.Key
		if n.Is(document.List) {
			key = strconv.Itoa(i)
		}
		if len(path) < maxDepth && item.MayHold(word) && len(item.All()) > 0 {
			eachEntry(item, append(slices.Clip(path), key), word, visit)
		}
	}
}
