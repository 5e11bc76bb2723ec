package fleet

import (
	"encoding/json"
	"maps"
	"slices"

	"belljar/internal/fleet/roster"
	"belljar/internal/report"
	"belljar/internal/scan"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// Settings say how the added targets are scanned.
type Settings struct {
	Scan   scan.Options      `json:"scan"`
	Report report.Options    `json:"report"`
	Env    map[string]string `json:"-"` // given to every server
}

// request is all that a worker needs for one scan. It holds no secret.
type request struct {
	Target target.Target `json:"target"`
	Settings
}

// order is a request, ready to be queued.
type order struct {
	target, lineage, digest string
	request                 []byte
}

func newOrder(entry roster.Entry, settings Settings) (order, error) {
	t := entry.Target
	t.Env = maps.Collect(maps.All(t.Env))
	maps.Copy(t.Env, settings.Env)
	t = withoutSecrets(t)
	encoded, err := json.Marshal(request{t, settings})
	if err != nil {
		return order{}, err
	}

	files := []string{}
	for _, e := range t.Entries {
		files = append(files, e.File)
	}
	o := order{lineage: digest(keyOf(t)), request: encoded}
	o.target = digest(o.lineage, t.Version, entry.Package)
	o.digest = digest(o.target, entry.Skip, settings)
	if entry.Rolling {
		o.lineage = digest(t.Name, files, entry.Dir)
		o.target = o.lineage
	}
	return o, nil
}

// withoutSecrets puts a placeholder for each secret, which a scan turns into a canary.
func withoutSecrets(t target.Target) target.Target {
	placeholder := func(name, _ string) string { return secret.Placeholder(name) }
	t.Args = secret.ReplaceRepeats(t.Args, t.Env, secret.Placeholder)
	t.Args, t.EngineArgs = secret.ReplaceArgs(t.Args, placeholder), secret.ReplaceArgs(t.EngineArgs, placeholder)
	t.Env = maps.Clone(t.Env)
	for name, value := range t.Env {
		t.Env[name] = secret.Replace(name, value, placeholder)
	}
	// A canary would not sign in to a remote server. The worker's own sign-in may.
	t.Headers = maps.Clone(t.Headers)
	maps.DeleteFunc(t.Headers, func(name, value string) bool { return secret.MaskValue(name, value) != value })
	if t.Trigger != nil {
		trigger := *t.Trigger
		trigger.Command, trigger.URL, trigger.Prompt = secret.Mask(trigger.Command), secret.Mask(trigger.URL),
			secret.Mask(trigger.Prompt)
		if trigger != *t.Trigger {
			t.Skip = "it holds a secret, which cannot enter the queue; use 'belljar scan' for it"
		}
		t.Trigger = &trigger
	}
	t.Bridge, t.With = nil, slices.Clone(t.With)
	addresses := []*string{&t.URL, &t.Registry, &t.ExtraIndex, &t.Package, &t.Version}
	t.Flags = slices.Clone(t.Flags)
	for i, f := range t.Flags {
		if t.Flags[i].Value = secret.MaskValue(f.Name, f.Value); t.Flags[i] != f {
			t.Skip = "its flag " + f.Name + " holds a secret, which cannot enter the queue; use 'belljar scan' for it"
		}
	}
	for i := range t.With {
		addresses = append(addresses, &t.With[i])
	}
	for _, address := range addresses {
		if masked := secret.Mask(*address); masked != *address {
			*address = masked
			t.Skip = "its address holds a secret, which cannot enter the queue; use 'belljar scan' for it"
		}
	}
	return t
}
