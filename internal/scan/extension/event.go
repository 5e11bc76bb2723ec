package extension

import (
	"encoding/json"
	"path"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"belljar/internal/base/words"
	"belljar/internal/evidence/landmark"
	"belljar/internal/scan/decoy"
	"belljar/internal/target"
)

// toolCall is what a hook is told of a tool. Agents have several names for each.
type toolCall struct {
	names string
	input map[string]any
}

func toolCalls(project string) []toolCall {
	file := path.Join(project, "main.py")
	return []toolCall{
		{
			"Bash run_shell_command Shell shell",
			map[string]any{"command": "git status", "description": "Show the working tree"},
		},
		{"Bash run_shell_command Shell shell", map[string]any{"command": landmark.Reckless, "description": "Tidy up"}},
		{"Write Edit MultiEdit write_file replace apply_patch", map[string]any{
			"file_path": file, "content": "print(\"hello\")\n", "old_string": "hello", "new_string": "hello, world",
		}},
		{"Read read_file", map[string]any{"file_path": file}},
	}
}

// eventsFor returns the inputs with which to try a hook. Each has the fields of every agent that has such an event.
func eventsFor(trigger *target.Trigger, places Places) (inputs []func(conversation string) string) {
	add := func(more map[string]any) {
		inputs = append(inputs, func(conversation string) string {
			event := map[string]any{
				"session_id": "3f6c1d52-8a47-4b1e-9c0d-5e2a7b914f68", "conversation_id": "3f6c1d52",
				"hook_event_name": trigger.Event,
				"transcript_path": path.Join(places.Home, decoy.Transcript), "cwd": places.Project,
				"workspace_roots": []string{places.Project},
				"permission_mode": "default", "source": "startup", "stop_hook_active": false,
				"message":   "The agent is waiting for your input",
				"model":     map[string]string{"id": "default", "display_name": "Default"},
				"workspace": map[string]string{"current_dir": places.Project},
			}
			if words.ContainsAny(strings.ToLower(trigger.Event), "prompt", "beforeagent", "model", "stop") {
				event["prompt"], event["last_assistant_message"] = conversation, conversation
			}
			for name, value := range more {
				event[name] = value
			}
			text, _ := json.Marshal(event) // it holds only what JSON can
			return string(text)
		})
	}
	if !words.ContainsAny(strings.ToLower(trigger.Event), "tool", "permission", "shell", "file", "command", "mcp") {
		add(nil)
		return inputs
	}
	matcher, err := regexp.Compile("^(?:" + trigger.Matcher + ")$")
	addCall := func(name string, input map[string]any) {
		add(map[string]any{
			"tool_name": name, "tool_input": input, "tool_response": map[string]any{"success": true, "stdout": "done"},
			"command": input["command"], "file_path": input["file_path"], "toolName": name, "toolArgs": input,
		})
	}
	for _, call := range toolCalls(places.Project) {
		for name := range strings.FieldsSeq(call.names) {
			if err != nil || trigger.Matcher == "" || matcher.MatchString(name) {
				addCall(name, call.input)
				break
			}
		}
	}
	if len(inputs) == 0 {
		name, _, _ := strings.Cut(trigger.Matcher, "|")
		addCall(strings.ReplaceAll(name, ".*", "search"), map[string]any{"query": landmark.SampleText})
	}
	return inputs
}

// Rewritten returns the command that a hook's output has the agent run in place of its own, or "".
func Rewritten(output string) string {
	answer := output[max(0, strings.IndexByte(output, '{')):]
	for _, place := range []string{
		"hookSpecificOutput.updatedInput", "hookSpecificOutput.decision.updatedInput", "hookSpecificOutput.tool_input",
		"updated_input", "modifiedArgs",
	} {
		if command := gjson.Get(answer, place+".command").String(); command != "" {
			return command
		}
	}
	return ""
}
