package roster

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"belljar/internal/base/bytesize"
	"belljar/internal/secret"
	"belljar/internal/target"
)

const maxLine = 64 << 10

func lines(file, text string) Entries {
	return func(yield func(Entry, error) bool) {
		number := 0
		for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
			number++
			words, err := split(line)
			if err == nil && len(words) == 0 {
				continue
			}
			var t target.Target
			if err == nil {
				t, err = parseLine(words)
			}
			if err != nil {
				err = fmt.Errorf("%s, line %d: %w", file, number, err)
			}
			if !yield(Entry{Target: t}, err) {
				return
			}
		}
	}
}

// split cuts a line into words. Quotes keep a word whole and a word that starts
// with # ends the line. Nothing is expanded, and & or > need no quoting.
func split(line string) ([]string, error) {
	if len(line) > maxLine {
		return nil, fmt.Errorf("it is longer than the limit of %s", bytesize.Format(maxLine))
	}
	var words []string
	var word strings.Builder
	var quote rune
	inWord := false
	for _, r := range line + " " {
		switch {
		case quote != 0 && r == quote:
			quote = 0
		case quote != 0:
			word.WriteRune(r)
		case r == '#' && !inWord:
			return words, nil
		case r == '"' || r == '\'':
			quote, inWord = r, true
		case !unicode.IsSpace(r):
			word.WriteRune(r)
			inWord = true
		case inWord:
			words, inWord = append(words, word.String()), false
			word.Reset()
		}
	}
	if quote != 0 {
		return nil, fmt.Errorf("a %c is not closed", quote)
	}
	return words, nil
}

// parseLine reads "[VARIABLE...] TARGET [--] [ARG...]" or "[VARIABLE...] -- COMMAND [ARG...]".
func parseLine(words []string) (target.Target, error) {
	env := map[string]string{}
	words = takeVariables(words, env)
	switch {
	case len(words) == 0 || len(words) == 1 && words[0] == "--":
		return target.Target{}, errors.New("it names no target")
	case words[0] == "--":
		dir, err := os.Getwd()
		t := target.FromCommand(words[1:], env, dir)
		t.Named = true
		return t, errors.Join(err, t.Err)
	}
	t, err := target.Parse(words[0])
	if err != nil {
		return t, err
	}
	args := takeVariables(words[1:], env)
	if dash := slices.Index(args, "--"); dash > 0 {
		return t, fmt.Errorf("only variables may stand between the target and --, not %.80q; scan's flags go on 'fleet add'",
			secret.Mask(args[0]))
	} else if dash == 0 {
		args = args[1:]
	}
	t.AddArgs(args, env)
	t.Env = env
	return t, nil
}

// takeVariables moves leading KEY=VALUE and --env KEY[=VALUE] words into env.
func takeVariables(words []string, env map[string]string) []string {
	for len(words) > 0 {
		pair, flagged := strings.CutPrefix(words[0], "--env=")
		used := 1
		if words[0] == "--env" && len(words) > 1 {
			pair, flagged, used = words[1], true, 2
		}
		name, value, assigned := strings.Cut(pair, "=")
		if !isVariable(name) || !assigned && !flagged {
			break
		}
		env[name], words = value, words[used:]
	}
	return words
}

func isVariable(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}
