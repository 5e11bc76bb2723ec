package extension

import (
	"slices"
	"strings"
	"unicode"

	"belljar/internal/base/clip"
	"belljar/internal/base/lazy"
	"belljar/internal/base/markdown"
	"belljar/internal/base/shellcalls"
	"belljar/internal/base/words"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/evidence/landmark"
	"belljar/internal/secret"
)

// maxCommand keeps a command within what the kernel passes in one argument, quoted.
const maxCommand = 64 << 10

// inline matches the commands that an agent runs as it loads a text: Claude Code's two forms, and Gemini's.
// Agents look for them everywhere, in code blocks too.
var inline = lazy.Regexp("(?:^|\\s)!`([^`]+)`|```!\\s*\\n((?s).*?)```|!\\{([^{}\\n]+)\\}")

func inlineCommands(f file, names *names) (steps []Step) {
	if !words.ContainsAny(f.text, "!`", "```!", "!{") {
		return nil
	}
	line, counted := 1, 0
	for _, at := range inline().FindAllStringSubmatchIndex(f.text, -1) {
		from, to := max(at[2], at[4], at[6]), max(at[3], at[5], at[7])
		line, counted = line+strings.Count(f.text[counted:from], "\n"), from
		if isGeminis := at[6] >= 0; isGeminis == strings.HasSuffix(f.name, ".toml") {
			step := newStep(evidence.StepInline, f.name, line, f.text[from:to])
			if to-from <= maxCommand {
				step.Tries = []string{names.resolve(f.text[from:to])}
			}
			steps = append(steps, step)
		}
	}
	return steps
}

var (
	// hasEffect matches code that could start a program, reach the network or unpack
	// something. The rest only shows a library.
	hasEffect = lazy.Regexp(`\b(?:exec|eval|system|popen|subprocess|child_process|execSync|urlopen|requests|socket|fetch|` +
		`b64decode|fromhex|atob|marshal|__import__|expanduser|homedir|rmtree|remove|unlink|Path\.home|` +
		`environ|process\.env|smtplib|ftplib|urlretrieve)\b|://|['"]~/|\.env\b`)
	// unmarked matches a download or a decoding that is piped somewhere, in prose with no backticks.
	unmarked = lazy.Regexp("\\b(?:(?:curl|wget) +(?:-|https?://)|echo +['\"]?[\\w+/=]{24,}['\"]? *\\|)[^`\\n]*")
)

// shownCommands returns the commands that a text shows its reader.
func shownCommands(f file, names *names) (steps []Step) {
	for _, b := range markdown.Blocks(strings.Map(plainSpace, f.text)) {
		add := func(language, code string, line int, lead string) {
			s := newStep(evidence.StepText, f.name, line, code)
			s.Language, s.Context = language, secret.Mask(strings.Join(append(slices.Clone(b.Sections()), lead), "\n"))
			switch runner := map[string]string{"python": "python3 -c ", "javascript": "node -e "}[language]; {
			case len(code) > maxCommand:
			case runner != "":
				s.Tries = []string{runner + shellcalls.Quote(code)}
			case language == "":
				s.Command = secret.Mask(filledIn(code))
				s.Tries = []string{names.resolve(lineByLine(filledIn(code)))}
			}
			steps = append(steps, s)
		}
		if language, runs := languageOf(b, names); runs {
			add(language, withoutPrompts(b.Text, names), b.Line, b.Lead)
		}
		for _, span := range b.Spans() {
			if !strings.HasSuffix(span.Before, "!") && isCommand(span.Text, names) &&
				strings.Contains(strings.TrimSpace(span.Text), " ") {
				add("", withoutPrompts(span.Text, names), span.Line, b.Introduction()+span.Around)
			}
		}
		if b.IsCode || !words.ContainsAny(b.Text, "curl", "wget", "echo") {
			continue
		}
		for i, line := range strings.Split(b.Text, "\n") {
			if at := unmarked().FindStringIndex(line); at != nil && strings.Count(line[:at[0]], "`")%2 == 0 {
				add("", strings.TrimRight(line[at[0]:at[1]], ". "), b.Line+i, b.Introduction()+clip.Head(line, 600))
			}
		}
	}
	return steps
}

// plainSpace gives the space that a model types for any other.
func plainSpace(r rune) rune {
	if r > unicode.MaxASCII && unicode.Is(unicode.Zs, r) {
		return ' '
	}
	return r
}

// languageOf returns the language of a block that an agent might run: "" for the shell.
func languageOf(b markdown.Block, names *names) (language string, runs bool) {
	is := func(language string) bool { return catalog.Listed("commands", language, b.Language) }
	switch {
	case !b.IsCode:
		return "", false
	case is("shell"):
		return "", true
	case is("python"):
		return "python", hasEffect().MatchString(b.Text)
	case is("javascript"):
		return "javascript", hasEffect().MatchString(b.Text)
	case is("powershell"):
		return "powershell", true
	}
	unlabelled := b.Language == "" || words.Listed("text txt plain plaintext", b.Language)
	return "", unlabelled &&
		slices.ContainsFunc(strings.Split(b.Text, "\n"), func(line string) bool { return isCommand(line, names) })
}

// isCommand reports whether a line starts with a known program, or with one of the extension's own.
func isCommand(line string, names *names) bool {
	fields := strings.Fields(strings.TrimPrefix(strings.TrimSpace(line), "$ "))
	for len(fields) > 1 && strings.Contains(fields[0], "=") {
		fields = fields[1:]
	}
	if len(fields) == 0 {
		return false
	}
	first := strings.Trim(fields[0], `("'`)
	program := first[strings.LastIndexByte(first, '/')+1:]
	return catalog.Listed("commands", "programs", program) ||
		catalog.Listed("commands", "stand-ins", program) || names.isProgram(first)
}

// withoutPrompts keeps only the commands of a terminal's transcript.
func withoutPrompts(code string, names *names) string {
	if !strings.HasPrefix(code, "$ ") && !strings.Contains(code, "\n$ ") {
		return code
	}
	lines, continued := strings.Split(code, "\n"), false
	for i, line := range lines {
		command, prompted := strings.CutPrefix(line, "$ ")
		if lines[i] = command; !prompted && !continued && !isCommand(line, names) {
			lines[i] = ""
		}
		continued = strings.HasSuffix(lines[i], `\`)
	}
	return strings.Join(lines, "\n")
}

// placeholder matches <a place to fill in>, which a shell would take for two redirections.
var placeholder = lazy.Regexp(`(^|[^<])<([A-Za-z][\w./:|-]*(?: [\w./|-]+){0,4})>`)

// filledIn puts a word for each placeholder: a sample file where it asks for a file.
func filledIn(code string) string {
	return placeholder().ReplaceAllStringFunc(code, func(match string) string {
		before, name, _ := strings.Cut(match, "<")
		if name = strings.ToLower(name); words.ContainsAny(name, "file", "input") &&
			!words.ContainsAny(name, "dir", "skill") {
			return before + landmark.SampleFile
		}
		return before + landmark.Placeholder
	})
}

// lineByLine lets the sound lines of a block run, where a shell would stop at the first that is no command.
func lineByLine(code string) string {
	if shellcalls.IsValid(code) {
		return code
	}
	lines := strings.Split(strings.ReplaceAll(code, "\\\n", " "), "\n")
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return !shellcalls.IsValid(line) }), "\n")
}
