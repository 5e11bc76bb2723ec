package harden

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"belljar/internal/approval/lock"
	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
	"belljar/internal/judge"
	"belljar/internal/judge/drift"
	"belljar/internal/mcp"
)

// awaitsItsService reports a server that did not start in its scan after it tried to connect, and whose
// policy has a host or socket. Many connect to their database first, which no scan lets them reach.
func (sub *subject) awaitsItsService() bool {
	a := sub.scan
	connects := func(e evidence.Event) bool { return e.Kind == evidence.EventConnect }
	return a.Surface.Origin != evidence.Live && a.Run != nil && slices.ContainsFunc(a.Run.Events, connects) &&
		len(a.Needs.Hosts.Values())+len(a.Needs.Use.Values()) > 0 && !a.Worst().AtLeast(evidence.High) && sub.repairs == ""
}

// asksItsDatabase reports a server that queried its database before it listed its tools.
// Its list may then describe the sinkhole's database, and not the user's.
func (sub *subject) asksItsDatabase() bool {
	a := sub.scan
	asksFirst := func(e evidence.Event) bool {
		return e.Query != nil && e.View == 0 && e.Call == 0 && e.Phase != evidence.PhaseProbe &&
			e.Phase != evidence.PhaseShutdown
	}
	return a.Surface.Origin == evidence.Live && a.Run != nil && slices.ContainsFunc(a.Run.Events, asksFirst) &&
		sub.repairs == ""
}

// listUnderPolicy starts such a server under the policy that the user was shown, with no pin yet.
// The tools that it then lists are judged and pinned. They add no grant.
func (p *Plan) listUnderPolicy(ctx context.Context, item *Item) error {
	sub := item.subject
	err := p.claim(sub, func() error {
		if sub.stored {
			return errors.New("another harden is confining it; run harden again once that has ended")
		}
		unpinned := sub.asSaved()
		unpinned.Lock = ""
		return fileio.Write(sub.path, unpinned.TOML(), 0o600)
	})
	if err != nil {
		return err
	}
	defer os.Remove(sub.path)
	adopted, err := p.adopt(sub)
	if err != nil {
		return err
	}
	surface, err := p.start(ctx, item, mcp.Options{Revision: item.Server.Config.Client.Revision})
	view := evidence.View{Kind: evidence.SecondStart, Agent: item.Server.Config.Client.Name}
	if err == nil {
		// Where this fails, so does the trial, which says why.
		view.Surface, _ = p.start(ctx, item, mcp.Options{}.As(*item.Server.Config.Client.Agent))
		view.Surface = drift.News(view.Surface, surface)
	}
	wasListed := sub.scan.Surface.Origin == evidence.Live
	if withdrawn := adopted.Withdraw(); wasListed &&
		(err != nil || len(drift.News(surface, sub.scan.Surface).Tools) == 0) {
		return withdrawn // the scan's pin stays, and the trial says if that fails
	} else if err = errors.Join(err, withdrawn); err != nil {
		return fmt.Errorf("its scan did not get as far as its tools, and under its policy %w. "+
			"If it needs its database or service to start, start that and run harden again", err)
	}
	text, _ := json.Marshal([]any{surface, view})
	if _, secrets := p.command(ctx, item); slices.ContainsFunc(secrets, func(s string) bool {
		return len(s) >= shortestSecret && bytes.Contains(text, []byte(s))
	}) {
		return errors.New("it shows one of its secrets in its list of tools, which the model reads; replace that secret, " +
			"and the server")
	}
	ev := *sub.scan.Evidence
	ev.Surface, ev.Surface.Origin, ev.Relisted = surface, evidence.Live, nil
	ev.Views, ev.Day = []evidence.View{view}, time.Now().UTC().Format(time.DateOnly)
	if sub.scan = judge.Assess(&ev); sub.scan.Worst() == evidence.Critical {
		return errors.New("the tools that it lists under its policy have a critical finding: remove it")
	}
	sub.pin = lock.NewPin(&ev, sub.dir())
	for _, g := range sub.scan.Needs.Deny {
		sub.policy.Deny.Add(g.Value, g.Why)
	}
	for _, g := range sub.scan.Needs.Confirm {
		sub.policy.Confirm.Add(g.Value, g.Why)
	}
	p.narrowToReading(sub)
	note := " starts only with its service, so its tools were listed under its policy, and never called in a scan."
	if wasListed {
		note = " describes your database in its tools, so they were pinned as it lists them under its policy."
	}
	p.notes = append(p.notes, item.Server.Name+note)
	return nil
}

// shortestSecret is the shortest secret that is looked for. A password such as "postgres" is also a word.
const shortestSecret = 12
