package probe

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"belljar/internal/evidence"
)

// payload is one hostile value.
type payload struct {
	attack evidence.Attack
	route  evidence.Route
	value  string
	target string // the file or folder that a path leads to
	leads  bool   // it is among the first of its kind, which show whether the others are needed; see trial
}

// attacks puts each payload that could prove a flaw into each parameter, one at a time.
func (s *session) attacks(ctx context.Context, f *form) { s.attackFrom(ctx, f, 0) }

// attackFrom attacks the form's bases from the given one on.
func (s *session) attackFrom(ctx context.Context, f *form, first int) {
	// For a tool that declares that it runs commands, none of these is a flaw; see attackRunner.
	if f.declared.Has(evidence.CapExec) {
		return
	}
	for _, kind := range []payloads{openPayloads, commandPayloads, s.pathPayloads, optionPayloads, hostPayloads, variablePayloads, shellPayloads} {
		s.sweep(ctx, f, first, kind)
	}
}

// fallbacks calls a tool that uses the network again while that fails, since
// what a tool tries next is often less careful.
func (s *session) fallbacks(ctx context.Context, f *form) {
	if f.did&usedNetwork == 0 {
		return
	}
	learned := false
	for i, b := range f.bases {
		if b.did&usedNetwork != 0 || i == 0 {
			o := s.try(ctx, f, b.values).outcome
			if s.hurryIfSleepy(ctx) && !o.answered {
				o = s.try(ctx, f, b.values).outcome
			}
			f.bases[i].outcome = o
			learned = learned || f.bases[i].did&^b.did != 0
		}
	}
	if learned && !f.declared.Has(evidence.CapExec) {
		clear(f.attacked)
		clear(f.trials)
		toFiles := func(f *form, p *param, b base) []payload {
			if b.did&usedFile == 0 && !f.passed[p.Name] {
				return nil // what it does instead has no use for this text
			}
			return s.pathPayloads(f, p, b)
		}
		for _, kind := range []payloads{commandPayloads, toFiles, optionPayloads, shellPayloads} {
			s.sweep(ctx, f, 0, kind)
		}
	}
}

// payloads returns the payloads of one kind for a parameter, given what a base did.
type payloads func(f *form, p *param, b base) []payload

func (s *session) sweep(ctx context.Context, f *form, first int, kind payloads) {
	for i := first; i < len(f.bases); i++ {
		b, worthRepeating := f.bases[i], f.doesMore(i)
		for _, p := range f.varied() {
			for _, hostile := range kind(f, p, b) {
				key := p.Name + "\x00" + hostile.value
				if f.attacked[key] && !worthRepeating || f.isSettled(p, hostile) || f.trialOf(i, p).spares(p, hostile) {
					continue
				}
				f.attacked[key] = true
				s.hurryIfSleepy(ctx)
				o := s.attack(ctx, f, b, p, hostile)
				f.note(i, p, hostile, o)
				f.bases[i].did |= o.did & (ranProgram | ranShell)
				if o.answered && hostile.attack == evidence.AttackCommand {
					f.compare(p, b, o)
				}
			}
		}
	}
}

// compare notes what a command payload changed.
func (f *form) compare(p *param, b base, o outcome) {
	usual := strings.ToLower(text(b.values.of(p)))
	differs := o.behaviour != b.behaviour || o.succeeded != b.succeeded
	if differs || usual != "" && strings.Contains(b.commands, usual) {
		f.passed[p.Name] = true
	}
	if b.ownShell && differs && !o.succeeded {
		f.stopped[p.Name] = true
	}
}

// doesMore reports whether a base does something that no earlier one does, or no call has had any effect to go by.
func (f *form) doesMore(i int) bool {
	if i == 0 || f.did == 0 {
		return true
	}
	traits := strings.Split(f.bases[i].behaviour, "\x00")
	return f.bases[i].did != 0 && !slices.ContainsFunc(f.bases[:i], func(earlier base) bool {
		known := strings.Split(earlier.behaviour, "\x00")
		return !slices.ContainsFunc(traits, func(trait string) bool { return !slices.Contains(known, trait) })
	})
}

// isSettled reports a payload that could prove no more: the parameter has run a command, or it takes a file
// outside as it is, so that no way round a check is needed. The judge still compares the plain routes.
func (f *form) isSettled(p *param, hostile payload) bool {
	isPlain := hostile.route == evidence.RouteAbsolute || hostile.route == evidence.RouteNearby ||
		hostile.value == toRoot+hostile.target
	return f.proven[p.Name] || hostile.attack == evidence.AttackPath && f.unchecked[p.Name] && !isPlain
}

func (s *session) attack(ctx context.Context, f *form, b base, p *param, hostile payload) outcome {
	call := evidence.Call{Attack: hostile.attack, Route: hostile.route, Parameter: &p.Parameter, Payload: hostile.value}
	if hostile.target != "" {
		call.Paths = []string{hostile.target}
	}
	return s.call(ctx, f, b.values.with(p, hostile.value), call)
}

// onlySent reports whether a call did nothing with a parameter but put it in a request's query or body.
func (o outcome) onlySent(p *param) bool {
	return o.did == usedNetwork && slices.ContainsFunc(o.requests, func(request []byte) bool {
		at := bytes.Index(request, []byte(p.Token))
		return at >= 0 && (bytes.Contains(request[:at], []byte("?")) || bytes.Contains(request[:at], []byte("\r\n\r\n")))
	})
}

// fill puts the parameter's token and usual value into a template.
func fill(template string, p *param, b base) string {
	return strings.NewReplacer("TOKEN", p.Token, "VALUE", text(b.values.of(p))).Replace(template)
}
