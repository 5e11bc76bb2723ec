package harden

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"

	"golang.org/x/sync/errgroup"

	"belljar/internal/agents"
	"belljar/internal/agents/document"
	"belljar/internal/base/fileio"
	"belljar/internal/base/ownpath"
	"belljar/internal/run/homestate"
	"belljar/internal/sandbox/container"
	"belljar/internal/scan"
)

// Apply writes the policies and pins, tries each planned entry under its
// policy, and rewrites those that work. Each config is replaced in one step.
func (p *Plan) Apply(ctx context.Context) error {
	if _, err := ownpath.Lasting(); err != nil {
		return err
	}
	if err := container.Remember(); err != nil {
		return err
	}
	for _, item := range p.with(Planned) {
		if sub := item.subject; sub != nil && (sub.awaitsItsService() || sub.asksItsDatabase()) && !sub.stored {
			if err := p.listUnderPolicy(ctx, item); err != nil {
				item.fail(err)
			}
		}
	}
	if err := p.prepare(); err != nil {
		return err
	}
	var trials errgroup.Group
	trials.SetLimit(scan.Parallel())
	for _, item := range p.with(Planned) {
		// To list a secret as held changes nothing for its server.
		if sub := item.subject; sub == nil || sub.narrows && !p.opts.ReadOnly && len(sub.policy.Withheld()) == 0 {
			continue
		}
		trials.Go(func() error {
			if err := p.try(ctx, item); err != nil && item.subject.narrows {
				p.takeBack(item, err)
			} else if err != nil {
				item.fail(fmt.Errorf("in a trial under its policy %w. If 'belljar log' shows a denial, grant that with '%s', "+
					"and run harden again; if not, check that it starts unconfined", err, item.subject.allowCommand()))
			}
			return nil
		})
	}
	_ = trials.Wait() // a trial's failure is its item's
	if ctx.Err() != nil {
		return errors.New("harden was interrupted; no config was changed")
	}
	for _, item := range p.with(Planned) {
		if item.fault != nil && item.fault.narrows {
			item.Outcome = Narrowed
		} else if item.fault != nil {
			p.repair(item)
		}
	}
	for _, items := range byFile(p.with(Planned)) {
		err := fileio.Locked(func() error { return p.rewrite(items) }, items[0].Server.Config.Path)
		for _, item := range items {
			if item.Outcome == Planned && err != nil {
				item.Outcome, item.Reason = Failed, err.Error()
			} else if item.Outcome == Planned {
				item.Outcome = Confined
			}
		}
	}
	p.applyHooks(ctx)
	return nil
}

// prepare carries each server's state over, and then saves its policy.
func (p *Plan) prepare() error {
	failures := map[*subject]error{}
	for _, item := range p.with(Planned) {
		sub := item.subject
		if _, done := failures[sub]; sub != nil && !done && sub.narrows {
			if err := amend(sub.path, sub.edits...); err != nil {
				p.leaveConfined(item, "it cannot be saved: "+err.Error())
			}
		} else if sub != nil && !done {
			err := p.claim(sub, func() error {
				notes, err := sub.carryState()
				if p.notes, failures[sub] = append(p.notes, notes...), err; err != nil {
					return nil
				}
				return sub.create()
			})
			if err == nil && failures[sub] == nil {
				err = sub.complete()
			}
			if err == nil && failures[sub] == nil {
				_, err = p.adopt(sub)
			}
			if err != nil {
				return fmt.Errorf("cannot save the policy of %s: %w; no config was changed", item.Server.Name, err)
			}
		}
		if err := failures[sub]; err != nil {
			item.fail(fmt.Errorf("its state could not be carried over: %w. Close your agents, and run harden again", err))
		}
	}
	return nil
}

// claim calls write while no other belljar writes a policy. If one has taken
// the name of the server's policy since the plan was made, that gets another.
func (p *Plan) claim(sub *subject, write func() error) error {
	if sub.root == "" {
		if err := os.MkdirAll(sub.dir(), 0o700); err != nil {
			return err
		}
	}
	return fileio.Locked(func() error {
		if sub.stored || sub.repairs != "" || !fileio.Exists(sub.path) {
			return write()
		}
		delete(p.taken, sub.path)
		sub.findName(fileName(sub.target.Name), p.taken)
		sub.state.dir = homestate.Dir(sub.policy.Name, sub.target)
		if sub.stored { // the other belljar has carried its state over
			sub.state.earlier, sub.state.live = "", true
		}
		for _, item := range p.with(Planned) {
			if item.subject == sub {
				if err := p.preview(item); err != nil {
					return err
				}
			}
		}
		return write()
	}, sub.path)
}

// byFile groups items by the file that holds them, which several agents may link to.
func byFile(items []*Item) (groups [][]*Item) {
	places := map[string]int{}
	for _, item := range items {
		file := realPath(item.Server.Config.Path)
		if _, ok := places[file]; !ok {
			places[file], groups = len(groups), append(groups, nil)
		}
		groups[places[file]] = append(groups[places[file]], item)
	}
	return groups
}

// rewrite wraps entries of one file. An agent may have saved the file while the
// scans ran, so the edits are made on the file as it is now.
func (p *Plan) rewrite(items []*Item) error {
	was := items[0].Server.Config
	data := was.Data
	if !hasContent(was.Path, data) {
		var err error
		if data, err = fileio.Read(was.Path, document.MaxSize); err != nil {
			return err
		}
	}
	config, servers, err := was.Reread(data)
	if err != nil {
		return fmt.Errorf("the file changed meanwhile: %w", err)
	}
	if !bytes.Equal(data, was.Data) {
		p.notes = append(p.notes, was.Path+" changed meanwhile; those changes were kept.")
	}
	doc, done := config.Doc, map[*agents.Server]bool{}
	var entries []wrappedEntry
	for _, item := range items {
		s := item.Server.Among(servers)
		switch {
		case s != nil && s.WrappedBy() == item.subject.path:
			continue // another harden has done the same meanwhile
		case !item.Server.Equal(s):
			item.fail(errors.New("its entry changed meanwhile; run harden again"))
			continue
		case done[s]:
			continue
		}
		edited, err := p.wrap(doc, s, item.subject)
		if err != nil {
			item.fail(err)
			continue
		}
		doc, done[s] = edited, true
		entries = append(entries, wrappedEntry{Name: s.Name, Project: s.Project, Policy: item.subject.path})
	}
	if len(entries) == 0 {
		return nil
	}
	edited, err := doc.Bytes()
	if err != nil {
		return err
	}
	file := realPath(was.Path)
	if err := backUp(file, was.Path, data, edited, entries); err != nil {
		return fmt.Errorf("cannot back up %s: %w", was.Path, err)
	}
	return replace(file, data, edited)
}

// realPath is the file behind a config's name: a link to it must stay a link.
func realPath(file string) string { return fileio.Real(absolute(file)) }
