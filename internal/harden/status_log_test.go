package harden

import (
	"testing"
	"time"

	"belljar/internal/approval/policy"
	"belljar/internal/run/denial"
	"belljar/internal/run/relay"
	"belljar/internal/sandbox/filerule"
)

func TestADenialIsSettledByItsOwnRemedy(t *testing.T) {
	for _, c := range []struct{ flag, key, value string }{
		{"--save", "save", policy.Project}, {"--keep", "keep", "~/.notes"}, {"--callback-port", "callback_ports", "8123"},
	} {
		p := policy.Policy{Path: "missing.toml"}
		e := denial.Entry{Kind: denial.Notice, Remedy: p.Command("allow", c.flag, c.value)}
		before := isSettled(e, p)
		if p.List(c.key).Add(c.value, ""); before || !isSettled(e, p) {
			t.Errorf("%s: settled before: %t; after: %t", c.flag, before, isSettled(e, p))
		}
	}
}

func TestADeniedToolNoLongerNeedsAYes(t *testing.T) {
	log := []denial.Entry{{Kind: denial.Tool, Server: "a", Subject: "wipe", Reason: string(relay.Unasked), Time: time.Now()}}
	var p policy.Policy
	p.Confirm.Add("wipe", "")
	before := fromLog(log, "a", p)
	if p.Deny.Add("wipe", ""); len(before) != 1 || fromLog(log, "a", p) != nil {
		t.Errorf("got %v, and then %v", before, fromLog(log, "a", p))
	}
}

func TestReadingAHiddenFileIsSettledByAGrantToRead(t *testing.T) {
	p := policy.Policy{Path: "missing.toml"}
	p.Write.Add("/notes", "")
	e := denial.Entry{
		Kind: denial.File, Subject: "/notes/.env", Reason: string(filerule.Hidden), Remedy: p.Command("allow", "--write", "/notes/.env"),
	}
	before := isSettled(e, p)
	p.Read.Add("/notes/.env", "")
	after := isSettled(e, p)
	if e.Reason = string(filerule.HiddenWrite); before || !after || isSettled(e, p) {
		t.Errorf("settled before: %t; after: %t; for a write: %t", before, after, isSettled(e, p))
	}
}

func TestReadingAHiddenFileIsSettledByAGrantToWrite(t *testing.T) {
	for _, subject := range []string{"/notes/.env", "/volume/.env"} {
		p := policy.Policy{Path: "missing.toml"}
		e := denial.Entry{
			Kind: denial.File, Subject: subject, Reason: string(filerule.Hidden),
			Remedy: p.Command("allow", "--read", "/notes/.env"), WriteRemedy: p.Command("allow", "--write", "/notes/.env"),
		}
		before := isSettled(e, p)
		if p.Write.Add("/notes/.env", ""); before || !isSettled(e, p) {
			t.Errorf("%s: settled before: %t; after: %t", subject, before, isSettled(e, p))
		}
	}
}

func TestARootNeedsAttentionOnlyOnceACallHasMissedIt(t *testing.T) {
	log := []denial.Entry{
		{Kind: denial.Root, Server: "a", Subject: "/work", Time: time.Now()},
		{Kind: denial.File, Server: "a", Subject: "/new", Reason: denial.NewRoot, Time: time.Now()},
	}
	missed := append([]denial.Entry{{Kind: denial.File, Server: "a", Subject: "/work", Time: time.Now()}}, log...)
	before, after := fromLog(log, "a", policy.Policy{}), fromLog(missed, "a", policy.Policy{})
	if before != nil || len(after) != 1 || after[0].State != Denied {
		t.Errorf("got %v, and then %v", before, after)
	}
}
