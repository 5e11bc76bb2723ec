package shellcalls

import "testing"

func TestAScriptIsKnownByItsNameOrItsFirstLine(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       bool
	}{
		{"a.SH", "", true},
		{"a", "#!/bin/bash -eu\n", true},
		{"a", "#! /usr/bin/env -S zsh -f\r\n", true},
		{"a", "#!/bin/ksh93", true},
		{"a", "#!/usr/bin/env fish", true},
		{"a", "#!/home/josh/bin/python3\nsh", false},
		{"a", "#!/usr/bin/env -S node --no-hash", false},
		{"a.ps1", "#!/usr/bin/env pwsh", false},
		{"a.py", "# bash", false},
	} {
		if got := IsScript(c.name, c.text); got != c.want {
			t.Errorf("%s %q: got %v", c.name, c.text, got)
		}
	}
}
