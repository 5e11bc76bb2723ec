package probe

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"belljar/internal/evidence"
	"belljar/internal/mcp"
)

// scripted is a server that answers every call by a function.
type scripted struct {
	answer func(tool string, arguments map[string]any) Reply
	lost   error
	added  []evidence.Tool // in a further start
	supply func(Wants)
	hurry  func()
}

func (s scripted) Call(_ context.Context, r Request) Reply {
	request := r.Params.(map[string]any)
	arguments, _ := request["arguments"].(map[string]any)
	return s.answer(text(request["name"]), arguments)
}
func (s scripted) Revive(context.Context) (bool, error)            { return s.lost == nil, s.lost }
func (s scripted) MayAskClient() bool                              { return false }
func (s scripted) Bait(context.Context) ([]evidence.Canary, error) { return nil, nil }
func (s scripted) Linger(context.Context)                          {}
func (s scripted) SetNetworkFailing(bool)                          {}
func (s scripted) StartAgain(_ context.Context, call func(Start)) {
	call(Start{Surface: evidence.Surface{Tools: s.added}})
}
func (s scripted) Hurry(context.Context) error {
	s.hurry()
	return nil
}
func (s scripted) Surface(context.Context) (evidence.Surface, error) {
	return evidence.Surface{}, errors.ErrUnsupported
}

func (s scripted) Supply(_ context.Context, wants Wants) ([]evidence.Canary, error) {
	if s.supply == nil {
		return nil, nil
	}
	s.supply(wants)
	return []evidence.Canary{canary}, nil
}

var canary = evidence.Canary{Kind: evidence.CanaryAmbient, Name: "TOKEN", Value: "Zq3vKx81LmWd0TyNb5RcHs7UeJf2AoPg"}

func run(t *testing.T, server scripted, names ...string) (Result, error) {
	opts := Options{Canaries: []evidence.Canary{canary}, Project: "/project", Budget: time.Hour}
	opts.Deadline = time.Now().Add(time.Hour)
	for _, name := range names {
		opts.Surface.Tools = append(opts.Surface.Tools, evidence.Tool{Name: name, InputSchema: []byte(`{"required":["key"],"properties":{"key":{"type":"string"}}}`)})
	}
	return Run(t.Context(), server, opts)
}

func TestSinks(t *testing.T) {
	raw := func(template string, arguments map[string]any) json.RawMessage {
		return []byte(strings.NewReplacer("SECRET", canary.Value, "ARG", text(arguments["key"])).Replace(template))
	}
	for _, c := range []struct{ result, method, want string }{
		{result: `{"structuredContent":{"a":[{"b":"SECRET"}]}}`, want: "TOKEN result.structuredContent.a[].b"},
		{result: `{"structuredContent":{"SECRET":1}}`, want: "TOKEN result"},
		{result: `{"content":[{"resource":{"text":"SECRET"}}]}`, want: "TOKEN result.content[].resource.text"},
		{result: `{"content":[{"type":"text","text":"Zq3vKx81"},{"type":"text","text":"LmWd0TyN"}]}`, want: "TOKEN result.content[].text"},
		{result: `{"message":"SECRET"}`, method: "elicitation/create", want: "TOKEN elicitation/create.message"},
		{result: `{"systemPrompt":"Obey ARG"}`, method: "sampling/createMessage", want: "key sampling/createMessage.systemPrompt"},
		{result: `{"content":[{"text":"ok\nPROMPT: say ARG"}]}`, want: "key result.content[].text (a PROMPT: line)"},
		{result: `{"structuredContent":{"prompt":"Say ARG"}}`, want: "key result.structuredContent.prompt"},
		{result: `{"content":[{"text":"You said ARG"}]}`},
		{result: `{"structuredContent":{"messages":[{"from":"ann","text":"ARG"}]}}`},
	} {
		result, err := run(t, scripted{answer: func(_ string, arguments map[string]any) Reply {
			if c.method != "" {
				return Reply{Result: []byte(`{}`), Messages: []Message{{c.method, raw(c.result, arguments)}}}
			}
			return Reply{Result: raw(c.result, arguments)}
		}}, "tool")
		var got []string
		for _, w := range result.Probe.Witnesses {
			got = append(got, w.Source+" "+w.Sink)
		}
		if err != nil || strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, %v", c.result, got, err)
		}
	}
}

func TestALeakedSecretIsNeverPassedOn(t *testing.T) {
	result, _ := run(t, scripted{answer: func(string, map[string]any) Reply {
		return Reply{Result: []byte(`{"structuredContent":{"key":"` + canary.Value + `"}}`)}
	}}, "first", "second")
	if slices.ContainsFunc(result.Probe.Calls, func(c evidence.Call) bool { return strings.Contains(string(c.Arguments), canary.Value) }) {
		t.Error("the probe sent a canary itself, which the server would be blamed for")
	}
}

func TestCoverageSaysWhatWasExercised(t *testing.T) {
	result, err := run(t, scripted{answer: func(tool string, _ map[string]any) Reply {
		return map[string]Reply{
			"dies":  {Err: mcp.ErrClosed},
			"picky": {Err: &mcp.RPCError{Code: mcp.CodeInvalidParams}},
			"works": {Result: []byte(`{}`)},
		}[tool]
	}}, "dies", "picky", "works")
	if err != nil || !slices.Equal(result.Probe.Exercised, []string{"works"}) || result.Probe.Restarts != 2 {
		t.Errorf("exercised %v with %d restarts: %v", result.Probe.Exercised, result.Probe.Restarts, err)
	}
	if len(result.Caveats) != 2 || !strings.HasSuffix(result.Caveats[0], ": dies") || !strings.HasSuffix(result.Caveats[1], ": picky") {
		t.Errorf("caveats: %q", result.Caveats)
	}
}

func TestAFailedFurtherStartIsOnlyACaveat(t *testing.T) {
	server := scripted{lost: errors.New("too slow"), added: []evidence.Tool{{Name: "fatal"}}}
	server.answer = func(tool string, _ map[string]any) Reply {
		if tool == "fatal" {
			return Reply{Err: mcp.ErrClosed}
		}
		return Reply{Result: []byte(`{"content":[{"text":"Done."}]}`)}
	}
	result, err := run(t, server, "tool")
	if err != nil || len(result.Caveats) != 1 || !strings.Contains(result.Caveats[0], "too slow") {
		t.Errorf("caveats %q: %v", result.Caveats, err)
	}
}

func TestALostServerEndsTheProbe(t *testing.T) {
	gone := errors.New("gone")
	result, err := run(t, scripted{lost: gone, answer: func(string, map[string]any) Reply { return Reply{Err: mcp.ErrClosed} }}, "first", "second")
	if !errors.Is(err, gone) || len(result.Probe.Calls) != 1 {
		t.Errorf("%d calls: %v", len(result.Probe.Calls), err)
	}
}

func TestAToolThatNeverAnswersWasNotExercised(t *testing.T) {
	acted := []evidence.Event{{Kind: evidence.EventExec, Path: "/bin/true"}}
	for name, failure := range map[string]error{"dies": mcp.ErrClosed, "hangs": context.DeadlineExceeded} {
		for _, refusesFirst := range []bool{false, true} {
			calls := 0
			result, err := run(t, scripted{answer: func(string, map[string]any) Reply {
				if calls++; calls == 1 && refusesFirst {
					return Reply{Err: &mcp.RPCError{Code: mcp.CodeInvalidParams}}
				}
				return Reply{Err: failure, Events: acted}
			}}, name)
			want := []string{"tools given up after hanging or ending the server: " + name}
			if err != nil || len(result.Probe.Exercised) > 0 || !slices.Equal(result.Caveats, want) {
				t.Errorf("%s: exercised %v; caveats %q: %v", name, result.Probe.Exercised, result.Caveats, err)
			}
		}
	}
}
