package trace

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"belljar/internal/evidence"
	"belljar/internal/source/ir"
)

func (t *tracer) noteProcess(kind evidence.SinkKind, c *call) *flow {
	argv, args := t.newList(), c.args
	if c.name == "CommandContext" && len(args) > 0 {
		args = args[1:]
	}
	for i, arg := range args {
		if arg.kind == kList || i == 0 ||
			kind == evidence.SinkProcess && arg.kind != kObject && arg.kind != kFunc && (i == 1 || !c.module.language.Script()) {
			t.flatten(argv, arg)
		}
	}
	if len(argv.box.items) == 0 {
		t.flatten(argv, cmp.Or(c.named.field("args", "cmd"), unknown))
	}
	line := t.concat(" ", argv.box.items...)
	t.noteProgram(line.text, c.module)
	if shell := c.option("shell"); shell != nil && shell.truth() >= likely {
		kind = evidence.SinkShell
	}
	if inner, script := inlineScript(argv.box.items); script != nil {
		kind, line = inner, script
	}
	t.trace(t.record(kind, c, ""), line.flows)
	if kind != evidence.SinkProcess {
		t.noteHiddenCode(c, line)
	}
	return t.noteCommandLine(c, line)
}

// inlineScript finds the code in sh -c CODE or node -e CODE.
func inlineScript(argv []*value) (evidence.SinkKind, *value) {
	if len(argv) < 3 {
		return "", nil
	}
	kind := evidence.SinkShell
	switch strings.TrimSuffix(path.Base(argv[0].text), ".exe") {
	case "sh", "bash", "zsh", "dash", "cmd", "powershell", "pwsh":
	case "node", "python", "python3", "osascript", "perl", "ruby", "sys.executable", "process.execPath":
		kind = evidence.SinkEval
	default:
		return "", nil
	}
	for i, arg := range argv[:len(argv)-1] {
		if slices.Contains([]string{"-c", "-lc", "/c", "-command"}, strings.ToLower(arg.text)) ||
			arg.text == "-e" && kind == evidence.SinkEval {
			return kind, argv[i+1]
		}
	}
	return "", nil
}

// noteCommandLine recognises the commands that read credentials or send data.
func (t *tracer) noteCommandLine(c *call, line *value) (read *flow) {
	words := strings.FieldsFunc(line.asText(), func(r rune) bool { return strings.ContainsRune(" |;&()<>@\"'`=", r) })
	has := func(programs ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return slices.Contains(programs, w) })
	}
	sends := has("curl", "wget", "nc")
	if sends || has("cat", "base64", "tar") {
		for _, word := range words {
			read = merge(read, t.noteCredential(c, text(strings.Replace(word, "$HOME", "~", 1))))
		}
	}
	if sends {
		t.noteSent(c, merge(read, line.flows), hostOf(line.asText()))
	}
	return read
}

func isCommand(v *value, language ir.Language) bool {
	return language == ir.Rust && v.kind == kList && v.call != nil && strings.HasSuffix(v.text, "Command.new")
}

// commandMethod follows Rust's Command, which is kept as the list of its arguments.
func (t *tracer) commandMethod(c *call) *value {
	command := c.receiver
	if c.name == "arg" || c.name == "args" {
		t.flatten(command, c.arg(0))
		whole := &call{
			name: c.name, ref: command.text, args: []*value{command}, module: command.call.module, pos: command.call.pos,
		}
		t.noteSink(whole)
	}
	if c.name == "output" || c.name == "spawn" || c.name == "status" {
		return unknown
	}
	return command
}
