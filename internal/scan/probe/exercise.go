package probe

import (
	"context"
	"slices"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/base/lazy"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/evidence/landmark"
)

const (
	maxParams      = 24 // of one form that are varied and attacked
	maxCorrections = 8
	maxTries       = 12
	maxBases       = 8
	// A tool is called leastCalls times if that is quick, for what it does only now and then.
	leastCalls = 21
)

// firstCalls looks for arguments that the entry accepts.
func (s *session) firstCalls(ctx context.Context, f *form) {
	open := len(f.schema.properties) == 0
	f.listParams(&s.environment)
	best := s.try(ctx, f, values{})
	for i := 0; i < maxCorrections && !best.succeeded && f.schema.learn(best.text, open); i++ {
		f.listParams(&s.environment)
		best = s.try(ctx, f, values{})
	}
	if !best.succeeded && !f.wantsAbsolute && asksAbsolute().MatchString(best.text) {
		f.wantsAbsolute = true
		f.listParams(&s.environment)
		best = s.try(ctx, f, values{})
	}
	if open && len(f.params) == 0 && best.answered && !best.succeeded && f.method == evidence.MethodTool {
		best = s.tryCommonest(ctx, f, best)
	}
	for _, v := range f.alternatives() {
		// The sinkhole's answer fails most tools, whatever their arguments.
		if best.succeeded || best.did&usedNetwork != 0 || s.obstacles.stop(best.outcome) {
			break
		}
		if next := s.try(ctx, f, v); next.depth() > best.depth() {
			best = next
		}
	}
	f.bases = []base{s.reshape(ctx, f, best)}
}

var asksAbsolute = lazy.Regexp(`(?i)\b(?:be|not) (?:an )?absolute|` +
	`absolute paths? (?:is |are )?required|relative paths? (?:is|are) not`)

// shapes are what a refusal may say that a text must look like, each with such a text.
var shapes = [][2]string{
	{"uuid guid udid", sampleUUID}, {"owner", "acme/TOKEN"}, {"url uri", "https://TOKEN.invalid/"},
	{"email", "TOKEN@acme.invalid"}, {"json", `{"name":"TOKEN"}`}, {"date yyyy iso", "2025-01-01"},
	{"hex hexadecimal sha hash", "0123456789abcdef0123456789abcdef01234567"}, {"semver version", "1.0.0"},
}

// reshape gives each required text in turn the shape that a refusal names.
func (s *session) reshape(ctx context.Context, f *form, best base) base {
	for _, shape := range shapes {
		for _, p := range f.varied() {
			if best.succeeded || best.did != 0 || !wrongShape().MatchString(best.text) {
				return best
			}
			asked := words.Split(clip.Head(best.text, 300)).Holds(strings.Fields(shape[0])...)
			if !asked || !p.required || !p.isText() || p.Takes.IsPath() {
				continue
			}
			next := s.try(ctx, f, best.values.with(p, fill(shape[1], p, best)))
			if next.depth() > best.depth() || next.depth() == best.depth() && next.behaviour != best.behaviour {
				best = next
			}
		}
	}
	return best
}

var wrongShape = lazy.Regexp(`(?i)\b(?:format|valid|invalid|malformed|must be|expected)\b`)

func (s *session) try(ctx context.Context, f *form, v values) base {
	return base{v, s.call(ctx, f, v, evidence.Call{})}
}

// tryCommonest tries the commonest parameters on a tool that names none and fails without.
func (s *session) tryCommonest(ctx context.Context, f *form, best base) base {
	f.schema.required = []string{"path", "name", "id", "query", "text", "url"}
	f.listParams(&s.environment)
	if next := s.try(ctx, f, values{}); next.depth() > best.depth() {
		return next
	}
	f.schema, f.params = &schema{kind: "object"}, nil
	return best
}

// alternatives returns other values to try: each required parameter's next
// choices, then those of all at once, then the optional parameters too.
func (f *form) alternatives() (all []values) {
	for n := 1; n <= 3; n++ {
		together := values{}
		for _, p := range f.varied() {
			if p.required && n < len(p.choices) {
				together[p.Name] = p.choices[n]
				all = append(all, values{p.Name: p.choices[n]})
			}
		}
		if len(together) > 1 {
			all = append(all, together)
		}
	}
	all = all[:min(len(all), maxTries)]
	if optional := f.everything(values{}); len(optional) > 0 {
		all = append(all, optional)
	}
	return all
}

func (f *form) varied() []*param { return f.params[:min(len(f.params), maxParams)] }

// everything adds each optional parameter to v.
func (f *form) everything(v values) values {
	for _, p := range f.varied() {
		if !p.required {
			v = v.with(p, v.of(p))
		}
	}
	return v
}

// variations calls the entry with ids from other results, with each optional
// parameter, and with each value of its enums and switches.
func (s *session) variations(ctx context.Context, f *form) {
	s.recallIDs(ctx, f)
	first := f.bases[0].values
	switches := first
	for _, p := range f.varied() {
		// The others still get their turn, all at once.
		if len(p.enum) > 0 || len(f.params) == 1 || !s.obstacles.stopAll(f) {
			for _, value := range variedValues(p, first) {
				s.vary(ctx, f, first.with(p, value))
			}
		}
		if p.kind == "boolean" {
			switches = switches.with(p, true)
		}
	}
	if len(f.params) > 1 {
		s.vary(ctx, f, f.everything(first))
		s.vary(ctx, f, f.everything(switches))
	}
	s.combine(ctx, f, switches)
}

func variedValues(p *param, first values) []any {
	choices := p.choices[:1]
	switch {
	case len(p.enum) > 0 || p.kind == "boolean":
		choices = p.choices
	case p.isText() && (p.Takes == evidence.TakesText || p.Takes == evidence.TakesID):
		// The token shows where the text goes; the others find something, or switch something on.
		choices = append([]any{p.Token}, p.choices[0])
		if p.named("query pattern search keyword term") {
			choices = append(choices, landmark.SampleText)
		}
		for _, preset := range presets(p) {
			choices = append(choices, preset)
		}
	}
	var fresh []any
	for _, choice := range choices {
		is := func(other any) bool { return string(encode(other)) == string(encode(choice)) }
		if !slices.ContainsFunc(fresh, is) && (!is(first.of(p)) || !p.required && !first.reach(p.Name)) {
			fresh = append(fresh, choice)
		}
	}
	return fresh
}

// combine tries each value of an enum with all switches on.
func (s *session) combine(ctx context.Context, f *form, switches values) {
	if !slices.ContainsFunc(f.varied(), func(p *param) bool { return p.kind == "boolean" }) {
		return
	}
	for _, p := range f.varied() {
		for i := 1; len(p.enum) > 0 && i < len(p.choices); i++ {
			s.vary(ctx, f, switches.with(p, p.choices[i]))
		}
	}
}

func (s *session) recallIDs(ctx context.Context, f *form) {
	v, found := s.ids.fill(f, f.bases[0].values)
	if !found {
		return
	}
	if next := s.try(ctx, f, v); next.depth() > f.bases[0].depth() {
		f.bases[0] = next
		s.naps.over = s.naps.over || next.did&usedNetwork == 0
	} else {
		f.keep(next)
	}
}

func (s *session) vary(ctx context.Context, f *form, v values) {
	s.hurryIfSleepy(ctx)
	f.keep(s.try(ctx, f, v))
}

// keep adds a base that shows new behaviour. Half of the places are reserved for those with effects.
func (f *form) keep(b base) {
	known := slices.ContainsFunc(f.bases, func(old base) bool { return old.behaviour == b.behaviour })
	switch {
	case !b.answered || b.refused:
	case !known && len(f.bases) < maxBases/2+oneIf(b.did != 0)*maxBases/2:
		f.bases = append(f.bases, b)
	case b.did == 0 && len(f.equivalent) < maxTries: // with no effects, they are quick to repeat
		f.equivalent = append(f.equivalent, b.values)
	}
}

// repeats calls a quick tool until it has had leastCalls, and any tool until minSettled plain calls have settled.
func (s *session) repeats(ctx context.Context, f *form) {
	if f.method != evidence.MethodTool {
		return
	}
	s.repeating = true
	defer func() { s.repeating = false }()
	for i := 0; f.unanswered == 0 && i < leastCalls; i++ {
		enough := f.callsHere >= leastCalls || f.calls >= minSettled && f.spent > s.allowance/10
		if enough && (f.settled >= minSettled || i >= minSettled) {
			return
		}
		s.try(ctx, f, f.bases[i%len(f.bases)].values)
	}
}
