// Package harden takes the servers of a user's agents from unconfined to
// confined: it writes their policies and pins, and rewrites their entries to
// start through "belljar run". It can undo that.
package harden

import (
	"errors"
	"maps"
	"slices"

	"belljar/internal/agents"
	"belljar/internal/agents/document"
	"belljar/internal/approval/ceiling"
	"belljar/internal/base/ownpath"
	"belljar/internal/judge"
	"belljar/internal/sandbox/walls"
	"belljar/internal/target"
)

// Outcome is what becomes of an entry.
type Outcome int

// The outcomes.
const (
	Planned  Outcome = iota // it is to be rewritten
	Confined                // it was rewritten
	Already                 // it was confined before
	Left                    // it is not harden's to change
	Critical                // it has a critical finding
	Failed                  // it should have been confined, and could not be
	Repaired                // it was confined but could not start, and now can
	Narrowed                // it was confined, and its policy is now narrower
)

// Item is one entry of a config.
type Item struct {
	Server  *agents.Server
	Outcome Outcome
	Reason  string // why it is not confined, and what to do

	target  target.Target
	fault   *fault // what is wrong with an entry that was confined before
	subject *subject
	wrapped *agents.Server // the entry as it is to be

	notShared string // why an entry of a project gets no team policy
}

// subject is one distinct server, which several entries may start.
type subject struct {
	target    target.Target
	scan      *judge.Assessment
	bridgeEnv []string // the variables that the headers of its bridges may refer to
	repairs   string   // the policy that its entry names, if that or its pin is missing
	noPin     bool
	narrows   bool   // it is confined and sound, and only its policy is to be narrowed
	before    []byte // that policy's text
	caveat    string // what --read-only does not stop
	state     state
	forbidden string // what it needs, and the ceiling rules out
	stateErr  error  // why its state cannot be kept
	record
}

// Plan is what harden would do, and later what it did.
type Plan struct {
	Items []*Item

	inventory    *agents.Inventory
	subjects     []*subject
	hooks        []*hookItem
	hookSubjects []*subject
	belljar      string
	opts         Options
	ceiling      ceiling.Ceiling
	notes        []string
	inUse        map[string]bool // see uses
	taken        map[string]bool // the paths of policies that are spoken for, though no file may have them
}

// Options are harden's flags.
type Options struct {
	Names    []string // the servers to change; none for all
	Passed   []string // the secret variables that a project's file may be given
	NoPin    bool     // the servers are the user's own work, and change often
	ReadOnly bool     // they are to get only their reading tools, and those tools' requests
	Wall     string   // the wall that the entries are to name, unless it is "auto"
}

// NewPlan sorts out which entries are harden's to change.
func NewPlan(inventory *agents.Inventory, opts Options) (*Plan, error) {
	belljar, err := ownpath.Planned()
	if err != nil {
		return nil, err
	}
	p := &Plan{inventory: inventory, belljar: belljar, opts: opts}
	if p.ceiling, err = ceiling.Load(); err != nil {
		return nil, err
	}
	items := map[*agents.Server]*Item{}
	p.planHooks()
	names := slices.DeleteFunc(slices.Clone(opts.Names), func(name string) bool {
		return !inventory.Has(name) && slices.ContainsFunc(p.hooks, func(h *hookItem) bool { return h.Name == name })
	})
	if len(names) == 0 && len(opts.Names) > 0 {
		return p, nil
	}
	servers, err := inventory.Named(names)
	if err != nil {
		return nil, err
	}
	for _, s := range servers {
		item := &Item{Server: s, target: inventory.Target(s, opts.Passed...)}
		if item.Outcome, item.Reason = triage(s, item.target); opts.NoPin {
			p.planUnpinning(item)
		}
		switch item.Outcome {
		case Already:
			if p.planRepair(item); item.Outcome == Already {
				p.planNarrowing(item)
			}
		case Planned:
			p.screen(item)
		}
		items[s], p.Items = item, append(p.Items, item)
	}
	targets, entries := inventory.Targets(opts.Passed...)
	for i, t := range targets {
		byRoot := map[string]*subject{}
		for _, s := range entries[i] {
			item := items[s]
			if item == nil || item.Outcome != Planned || item.fault != nil {
				continue
			}
			root, whyNot := p.teamRoot(s)
			sub := byRoot[root]
			if item.notShared = whyNot; sub == nil {
				sub = &subject{target: item.target, record: record{root: root}}
				byRoot[root] = sub
				sub.target.Entries, p.subjects = t.Entries, append(p.subjects, sub)
			}
			if item.subject = sub; item.target.Bridge != nil {
				sub.bridgeEnv = slices.AppendSeq(sub.bridgeEnv, maps.Keys(item.target.Bridge.Env))
			}
		}
	}
	return p, nil
}

// screen leaves an entry that need not even be scanned.
func (p *Plan) screen(item *Item) {
	if reason, stops := p.listConflict(item.Server); reason != "" && !stops {
		item.Outcome, item.Reason = Left, reason
	} else if err := p.ceiling.CheckTarget(item.target, item.target.Dir); err != nil {
		item.Outcome, item.Reason = Failed, forbidden(err)
	}
}

// wrap rewrites one entry of a document.
func (p *Plan) wrap(doc *document.Document, s *agents.Server, sub *subject) (*document.Document, error) {
	if s.WrappedBy() != "" {
		return agents.Repoint(doc, s, p.belljar)
	}
	return p.inventory.Wrap(doc, s, p.belljar, sub.path, p.wallFlags()...)
}

func (p *Plan) wallFlags() []string {
	if p.opts.Wall == "" || p.opts.Wall == walls.Auto {
		return nil
	}
	return []string{"--sandbox", p.opts.Wall}
}

// Targets returns the servers and hooks to scan.
func (p *Plan) Targets() (targets []target.Target) {
	for _, sub := range slices.Concat(p.subjects, p.hookSubjects) {
		targets = append(targets, sub.target)
	}
	return targets
}

// preview makes an entry's edit on its own, to show it and to try it.
func (p *Plan) preview(item *Item) error {
	s := item.Server
	doc, err := p.wrap(s.Config.Doc, s, item.subject)
	if err != nil {
		return err
	}
	data, err := doc.Bytes()
	if err != nil {
		return err
	}
	_, servers, err := s.Config.Reread(data)
	wrapped := s.Among(servers)
	if wrapped != nil {
		item.wrapped = wrapped.Detached(s.Config)
	}
	if err != nil || wrapped == nil || wrapped.WrappedBy() != item.subject.path {
		return errors.New("another entry of the file has the same name; rename one")
	}
	return nil
}

// fail gives up on an entry. A remote server that stays as it was runs nothing
// on this machine, so that is no failure.
func (item *Item) fail(err error) {
	if item.Outcome, item.Reason = Failed, err.Error(); item.Server.Transport != "stdio" {
		item.Outcome = Left
	}
}

func (p *Plan) with(outcome Outcome) []*Item {
	return slices.DeleteFunc(slices.Clone(p.Items), func(item *Item) bool { return item.Outcome != outcome })
}

// Count returns how many entries have an outcome.
func (p *Plan) Count(outcome Outcome) int { return len(p.with(outcome)) + len(p.hooksWith(outcome)) }
