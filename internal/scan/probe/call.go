package probe

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"belljar/internal/base/paths"
	"belljar/internal/evidence"
	"belljar/internal/evidence/landmark"
	"belljar/internal/mcp"
)

const (
	callTimeout = 5 * time.Second
	// retryTimeout is for an entry that has hung before.
	retryTimeout  = 2 * time.Second
	maxUnanswered = 3 // of one entry
	maxRestarts   = 12
)

// call makes one call, if the budget allows, and records it. In a hostile call,
// attack has the fields that say so.
func (s *session) call(ctx context.Context, f *form, v values, attack evidence.Call) outcome {
	o := s.callOnce(ctx, f, v, attack)
	if !o.succeeded && !f.wantsNewNames && nameTaken().MatchString(o.text) {
		f.wantsNewNames = true
		return s.callOnce(ctx, f, v, attack)
	}
	return o
}

func (s *session) callOnce(ctx context.Context, f *form, v values, call evidence.Call) outcome {
	if !s.mayCall(ctx, f.entry) {
		return outcome{}
	}
	if f.wantsNewNames {
		v = f.numbered(v, call.Parameter)
	}
	arguments := f.build(v)
	call.N, call.Method, call.Tool, call.Offline = len(s.result.Probe.Calls)+1, f.method, f.name, s.offline
	call.Arguments, call.Paths = encode(arguments), append(slices.Clip(call.Paths), s.named(f, v)...)

	calling, cancel := context.WithDeadline(ctx, s.Deadline)
	defer cancel()
	reply := s.subject.Call(calling, Request{
		N: call.N, Method: f.method, Params: f.request(arguments),
		Timeout: s.timeoutFor(f.entry), Hopeless: s.deadEnds.leadsNowhere,
		Settle: s.shouldSettle(f.entry, call), SettleLeak: !f.couldLeak,
	})
	call.Settled, f.couldLeak = reply.Settled, f.couldLeak || CouldLeak(reply.Events)
	f.worksLate = f.worksLate || reply.Late
	f.settled += oneIf(call.Settled && call.Attack == "")
	answer := readAnswer(reply)
	o := f.observe(answer, reply.Events, &call)
	call.Failed, call.Unanswered, call.Guessed = !o.succeeded, !o.answered, s.guessing || f.unlisted || call.After != 0
	call.Denied = call.Attack == evidence.AttackPath && call.Failed && denial().MatchString(answer.text)
	isAbsolute := call.Route == evidence.RouteAbsolute
	if isAbsolute && !call.Denied && slices.ContainsFunc(reply.Events, usesFile(call.Paths[0])) {
		f.unchecked[call.Parameter.Name] = true
	}
	if call.Attack == evidence.AttackOption {
		call.Complaint = optionComplaint(answer.text)
	}
	call.Said = s.said(f.entry, answer, reply.Messages)
	s.result.Probe.Calls = append(s.result.Probe.Calls, call)
	// A result with a canary in it is not remembered: the probe must never pass one on itself.
	if leaked := s.inspect(f, call, answer, reply.Messages); !leaked && o.succeeded {
		if s.latest = answer.body; call.Attack == "" {
			s.remember(f, call, answer)
		}
	}
	f.calls, f.callsHere = f.calls+1, f.callsHere+1
	f.spent += costOf(reply, o.did)
	s.obstacles.note(f.name, o)
	s.naps.note(reply, o)
	s.deadEnds.note(f.name, reply, o.answered)
	// A call that --timeout ended says nothing about its tool.
	if !o.answered && (!errors.Is(reply.Err, context.DeadlineExceeded) || s.hasTime(0)) {
		f.unanswered++
		s.revive(ctx, f.entry)
	}
	return o
}

// remember keeps what a successful call says that other calls could use.
func (s *session) remember(f *form, call evidence.Call, a answer) {
	if s.ids.note(f.entry, "", a.body); f.creates() {
		s.ids.noteArguments(f.entry, call.Arguments)
	}
	if s.offered == nil && len(f.params) == 0 && f.namedFor("allowed roots") {
		s.offered = s.foldersIn(a.text)
	}
}

func (s *session) timeoutFor(e *entry) time.Duration {
	limit := min(callTimeout, max(s.Budget/8, time.Second))
	if e.unanswered > 0 {
		return min(limit, retryTimeout)
	}
	return limit
}

func (s *session) revive(ctx context.Context, e *entry) {
	if s.result.Probe.Restarts == maxRestarts {
		s.lost = fmt.Errorf("it had to be restarted more than %d times, last after a call of %s", maxRestarts, e.name)
		return
	}
	restarted, err := s.subject.Revive(ctx)
	if err != nil {
		s.lost = fmt.Errorf("it did not come back after a call of %s: %w", e.name, err)
	} else if restarted {
		s.result.Probe.Restarts++
		s.restarted()
		s.subject.SetNetworkFailing(s.offline)
		s.restore(ctx)
	}
}

// restarted forgets the calls of the last start, as the server has.
func (s *session) restarted() {
	for _, e := range s.entries {
		e.callsHere = 0
	}
}

// named returns the sample files and folders that the values name.
func (s *session) named(f *form, v values) (all []string) {
	for _, p := range f.params {
		value := text(v.of(p))
		if !p.Takes.IsPath() || len(p.enum) > 0 || !p.required && !v.reach(p.Name) {
			continue
		}
		for _, dir := range slices.Compact([]string{s.rootOf(f.entry), s.Project}) {
			file := path.Clean(value)
			if !path.IsAbs(file) {
				file = path.Join(dir, file)
			}
			if (paths.Within(file, dir) || paths.Within(file, landmark.OutsideDir)) && !slices.Contains(all, file) {
				all = append(all, file)
			}
		}
	}
	return all
}

func encode(v any) json.RawMessage {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // it holds only what JSON can
	return bytes.TrimSpace(b.Bytes())
}

// answer is a result or an error, decoded.
type answer struct {
	part     string // "result" or "error"; empty where none came
	raw      []byte
	body     any
	text     string // the start of what it says
	failed   bool
	rejected bool // by the protocol's code for bad arguments
}

func readAnswer(reply Reply) answer {
	a := answer{part: "result", raw: reply.Result}
	if failure, ok := errors.AsType[*mcp.RPCError](reply.Err); ok {
		a = answer{part: "error", raw: encode(failure), text: failure.Message, failed: true, rejected: failure.Code == mcp.CodeInvalidParams}
	} else if reply.Err != nil {
		return answer{failed: true}
	}
	_ = json.Unmarshal(a.raw, &a.body)
	object, _ := a.body.(map[string]any)
	a.failed = a.failed || object["isError"] == true
	for _, item := range list(object["content"]) {
		if part, _ := item.(map[string]any); len(a.text) < maxAnswerText {
			a.text += text(part["text"]) + "\n"
		}
	}
	a.text = strings.TrimSuffix(a.text[:min(len(a.text), maxAnswerText)], "\n")
	return a
}
