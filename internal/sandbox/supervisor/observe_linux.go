package supervisor

import (
	"fmt"
	"slices"

	"belljar/internal/evidence"
	"belljar/internal/sandbox/broker"
	"belljar/internal/sandbox/filerule"
	"belljar/internal/sandbox/filter"
	"belljar/internal/sandbox/initproc"
	"belljar/internal/sandbox/watch"
)

// observe sets the watches on the decoys, which init has by now written and closed.
func (p *process) observe() (err error) {
	if !p.spec.Watch && len(p.spec.Decoys)+len(p.spec.Reserved) == 0 {
		return nil
	}
	p.watcher, err = watch.New(watch.Config{
		Root:     p.root,
		View:     p.view,
		Init:     p.init.Load().Pid,
		Quiet:    p.wall.Layout.Quiet,
		Decoys:   decoys(p.spec, p.wall.Layout),
		Emit:     p.spec.Emit,
		Reserved: p.spec.Reserved,
	})
	if err != nil {
		return fmt.Errorf("watching the decoys: %w", err)
	}
	return nil
}

// notifyProgram returns nil where system calls are not to be watched, or cannot be.
func (p *process) notifyProgram() []byte {
	if p.view != nil {
		return p.viewProgram()
	}
	if rules := p.spec.Rules; rules != nil {
		calls := broker.Calls()
		if rules.ReportMissing || slices.ContainsFunc(rules.Singles, func(s filerule.Single) bool { return s.Write }) {
			calls = append(calls, broker.SingleCalls()...)
		}
		return filter.Broker(calls, p.brokersSockets)
	}
	if !p.spec.Watch && len(p.spec.Reserved) == 0 {
		return nil
	}
	if err := p.watcher.Usable(); err != nil {
		p.unwatched(err.Error())
		return nil
	}
	if !p.spec.Watch {
		return filter.NotifyCreating(watch.Creating())
	}
	return filter.Notify(watch.Calls())
}

func (p *process) listen(m initproc.Message) {
	if len(m.FDs) == 0 {
		p.unwatched(m.Error)
		return
	}
	p.protection.Watched = p.spec.Watch
	p.watcher.Listen(m.FDs[0], p.gateway)
}

func (p *process) unwatched(cause string) { p.caveat("system calls were not watched: " + cause) }

func (p *process) emitNetwork(event evidence.Event) {
	if !p.spec.Watch {
		p.spec.Emit(event)
	} else {
		p.watcher.Relay(event)
	}
}
