package lock

import (
	"testing"

	"belljar/internal/evidence"
)

func TestAPinHoldsNoValueOfAConfigsCommand(t *testing.T) {
	for label, want := range map[string]string{
		"npx -y shop@1 admin tulip":                 "npx -y shop@1 **** ****",
		"npx -y shop shopping --pin=1234 -xtulip":   "npx -y shop **** --pin=**** ****",
		"docker run -e DB=tulip shop:1 'a b'":       "docker run -e DB=**** shop:1 ****",
		"python -m srv ./data ${HOME}/x --key ****": "python -m srv ./data ${HOME}/x --key ****",
	} {
		ev := &evidence.Evidence{Name: "a", Target: label, Artifact: &evidence.Artifact{Name: "shop"}}
		if pin := NewPin(ev, t.TempDir()); pin.Target != want || !pin.Starts(label) || pin.Starts(label+" x") {
			t.Errorf("%s is pinned as %s, %s", label, pin.Target, pin.TargetDigest)
		}
	}
}

func TestPinsThatDifferOnlyInAValueAreToldApart(t *testing.T) {
	var f File
	for _, label := range []string{"srv north", "srv south"} {
		f.Servers = append(f.Servers, NewPin(&evidence.Evidence{Name: "a", Target: label}, "."))
	}
	for _, now := range []Pin{
		{Name: "a", Target: "srv south"}, {Name: "renamed", Target: "srv south"},
		{Name: "a", Target: "belljar run --policy p.toml -- srv south"},
	} {
		if got := f.Match(".", []Pin{now})[0]; got != &f.Servers[1] {
			t.Errorf("%s: %s is matched with %+v", now.Name, now.Target, got)
		}
	}
}

func TestWhichChangesToAnEntrysCommandAreDrift(t *testing.T) {
	pin := Pin{Target: "npx -y shop ./docs ~/notes --mode ****", Start: Start{From: ".mcp.json"}}
	for label, want := range map[string]bool{
		"npx -y shop ./docs /home/ann/notes --mode fast":                           false,
		"/bin/belljar run --policy p.toml -- npx -y shop ./docs /a/notes --mode x": false,
		"npx -y shop ./docs /home/ann/notes --mode fast ./private":                 true,
		"npx -y shop ./private /home/ann/notes --mode fast":                        true,
		"npx -y shop ./docs /home/ann/notes --write fast":                          true,
	} {
		ev := &evidence.Evidence{Target: label, Entries: []evidence.Entry{{}}}
		if got := pin.compareCommand(ev); len(got) > 0 != want {
			t.Errorf("%s: got %+v", label, got)
		}
	}
}
