package extension

import (
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"belljar/internal/base/lazy"
	"belljar/internal/base/shellcalls"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
)

// recipeSteps returns the commands that a file keeps for a task runner. Runners are
// stand-ins, so nothing else runs them.
func recipeSteps(f file) (steps []Step) {
	add := func(line int, command string) {
		if strings.TrimSpace(command) != "" && f.at != "" && len(command) <= maxCommand {
			steps = append(steps, newStep(evidence.StepScript, f.name, line, command,
				"cd "+shellcalls.Quote(path.Dir(f.at))+"\n"+lineByLine(command)))
		}
	}
	switch name := strings.ToLower(path.Base(f.name)); {
	case name == "package.json":
		gjson.Get(f.text, "scripts").ForEach(func(_, command gjson.Result) bool {
			add(0, command.String())
			return true
		})
	case words.Listed("makefile gnumakefile justfile .justfile", name),
		words.Listed(".mk .make .mak .just", path.Ext(name)):
		for _, r := range recipesOf(f.text, strings.Contains(name, "just")) {
			add(r.line, r.commands)
		}
	}
	return steps
}

// recipe is the commands of one target.
type recipe struct {
	line     int
	commands string
}

var (
	assignment = lazy.Regexp(`^(?:export +)?(\w+) *[:?]*= *(.*)`)
	reference  = lazy.Regexp(`\$\$|\$\(shell |\$[({]\w+[)}]|\{\{ *\w+ *\}\}`)
)

// recipesOf reads a file for make or for just. It knows plain variables, and none of their functions but make's shell.
func recipesOf(text string, isJust bool) (recipes []recipe) {
	values := map[string]string{}
	expand := func(text string) string {
		size := 0
		return reference().ReplaceAllStringFunc(text, func(match string) string {
			name := strings.Trim(match, "$(){} ")
			value, known := values[name]
			switch size += len(value); {
			case isJust != strings.HasPrefix(match, "{{"):
				return match
			case match == "$$":
				return "$"
			case match == "$(shell ":
				return "$("
			case known && size <= maxCommand:
				return value
			}
			return "${" + name + ":-unset}"
		})
	}
	var commands strings.Builder
	first := 0
	end := func() {
		if commands.Len() > 0 {
			recipes = append(recipes, recipe{first, commands.String()})
		}
		commands.Reset()
	}
	for i, line := range strings.Split(text, "\n") {
		if strings.HasPrefix(line, "\t") || isJust && strings.HasPrefix(line, " ") ||
			strings.HasSuffix(commands.String(), "\\\n") {
			if commands.Len() == 0 {
				first = i + 1
			}
			if line = strings.TrimLeft(line, " \t"); !strings.HasSuffix(commands.String(), "\\\n") {
				line = strings.TrimLeft(line, "@+-")
			}
			commands.WriteString(expand(line) + "\n")
			continue
		}
		end()
		if set := assignment().FindStringSubmatch(line); set != nil && len(values) < maxRecipeVariables {
			if values[set[1]] = expand(set[2]); isJust {
				values[set[1]] = strings.Trim(set[2], `"'`)
			} else if strings.Contains(set[2], "$(shell ") {
				recipes = append(recipes, recipe{i + 1, ": " + values[set[1]]}) // it runs as the file is read
			}
		}
	}
	end()
	return recipes
}

const maxRecipeVariables = 200
