package run

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/catalog"
	"belljar/internal/judge/least"
	"belljar/internal/run/denial"
	"belljar/internal/sandbox/filerule"
)

// missedByGuard notes a path that a guard did not find in its sandbox, if it would have found it unconfined.
// No reading of its code finds a path that it computes.
func (r *reporter) missedByGuard(path string, why filerule.Reason) {
	file := r.asTheUsers(path)
	if !fileio.Exists(file) || isRoutineLookUp(file, r.home) || !IsHookInput(file, r.home) {
		return
	}
	// Guards compare the real paths of a call's file and of the folders that they protect. Without a link, those come out right.
	if why == filerule.Unresolved && fileio.Real(file) == file && (fileio.IsDir(file) || r.isInEvent(file)) {
		return
	}
	if resolved := fileio.Real(file); r.view.shows(file) {
		if r.view.shows(resolved) || isRoutineLookUp(resolved, r.home) {
			return // it was made since the guard looked
		}
		file = resolved // a link that leads out of a grant
	}
	e := denial.Entry{Kind: denial.File, Subject: file, Reason: string(filerule.Outside), Remedy: r.remedy("--read", file)}
	r.deny(e)
	r.hook.mu.Lock()
	defer r.hook.mu.Unlock()
	r.hook.missed = cmp.Or(r.hook.missed,
		fmt.Errorf("it looked for %s, which is not granted, so its verdict does not count; to allow that: %s", file, e.Remedy))
}

func (r *reporter) isInEvent(file string) bool {
	for _, field := range r.hook.event {
		if slices.Contains(r.pathsIn(gjson.ParseBytes(field), 3), file) {
			return true
		}
	}
	return false
}

func (h *hookRun) firstMissed() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.missed
}

// isRoutineLookUp reports a path that runtimes and everyday programs try whatever they are asked to do.
func isRoutineLookUp(file, home string) bool {
	rest, inHome := strings.CutPrefix(file, home+"/")
	isSystems := !inHome && !paths.Within(file, temporaryFolders...) && (!least.MayBeInput(file) || paths.Within(file, "/etc", "/var/cache"))
	if isSystems || inHome && (catalog.IsCache(rest) || paths.Within(rest, catalog.Words("hooks", "routine-in-home")...)) {
		return true
	}
	return slices.ContainsFunc(strings.Split(rest, "/"), func(name string) bool {
		return slices.ContainsFunc(catalog.Words("hooks", "routine-names"), func(pattern string) bool { return paths.WithinPattern(name, pattern) })
	})
}
