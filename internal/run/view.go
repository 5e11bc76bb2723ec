package run

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"belljar/internal/acquire"
	"belljar/internal/acquire/toolchain"
	"belljar/internal/approval/policy"
	"belljar/internal/base/escape"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/paths"
	"belljar/internal/evidence"
	"belljar/internal/run/homestate"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/filerule"
)

// fallbackHome is where the private home appears when it cannot take the place of the user's.
const fallbackHome = "/run/home"

// The places in which browsers are installed beyond the system's folders, and the variables that name others.
var (
	browserFolders   = []string{"~/.cache/puppeteer", "/opt/google", "/opt/microsoft", "/opt/firefox", "/etc/chromium"}
	browserVariables = []string{"PLAYWRIGHT_BROWSERS_PATH", "PUPPETEER_CACHE_DIR", "PUPPETEER_EXECUTABLE_PATH", "CHROME_PATH"}
)

// view is what a confined server sees of this machine.
type view struct {
	mounts     []sandbox.Mount
	grants     []grant
	protected  []protectedPath
	configs    []string        // where agents look for their files, as real paths
	home, dir  string          // inside
	private    []string        // where it may write to its private home, relative to that
	kept       []string        // the policy's keep, as paths inside
	closed     []string        // the user's state that it may not open, relative to the home
	rules      *filerule.Rules // nil if the wall has none, and mounts protect the files
	judge      *filerule.Judge
	folders    []evidence.File // to be made, for granted files that do not exist yet
	inWorkshop bool            // its runtime is an image's, and none of this machine's programs is shown
	needs

	shared    []string // the user's folders of a confined agent's data, inside
	offLimits offLimits
}

func (s *session) newView(plan *acquire.Plan, features sandbox.Features) (*view, error) {
	grants, err := s.resolveGrants(features.FileRules)
	if err != nil {
		return nil, err
	}
	v := &view{grants: grants, inWorkshop: plan.Workshop != nil}
	state := s.stateDir()
	s.grantRepositories(v)
	if err := s.addVolumes(v); err != nil {
		return nil, err
	}
	if err := v.addHome(s.home, filepath.Join(state, "home")); err != nil {
		return nil, err
	}
	if s.Agent == nil {
		s.addOwnState(v, plan)
	} else if err := s.addAgentsHome(v); err != nil {
		return nil, err
	}
	mounts := plan.Mounts
	if !v.inWorkshop {
		mounts = slices.Concat(mounts, s.certificatesAndBrowsers(), s.withoutNPM())
	}
	for _, m := range mounts {
		// Inside a grant, the grant's mode applies. The exception is code outside the
		// project, such as a runtime, which stays read-only in a writable grant.
		at := cmp.Or(m.Target, m.Source)
		if g := v.grantFor(at); g == nil || g.write && m.Mode == sandbox.ReadOnly && at != g.target && !paths.Within(at, s.project) {
			v.mounts = append(v.mounts, m)
		}
	}
	for _, dir := range s.Policy.Keep.Values() {
		if err := s.keep(v, s.expand(dir), plan); err != nil {
			return nil, err
		}
	}
	if err := s.addNeeds(v, plan); err != nil {
		return nil, err
	}
	if s.Agent != nil {
		s.addWayOut(v)
		if err = s.protectEntries(v); err == nil && !features.FileRules {
			err = s.Agent.checkNeedsNoStandIn(v)
		}
	} else {
		err = s.keepOffLimits(v)
	}
	if err = cmp.Or(err, s.keepViewBelowCeiling(v)); err != nil {
		v.release()
		return nil, err
	}
	if features.FileRules {
		s.addRules(v, plan)
	} else {
		s.protectFiles(v)
		if len(v.grants) > 0 && plan.Module == nil {
			s.say("file calls cannot be decided on this machine, so mounts protect %s's folders; "+
				"they miss some secrets that lie deep or come later", escape.Line(s.name))
		}
	}

	v.dir = s.workingFolder(v, plan, grants)
	return v, nil
}

func (s *session) stateDir() string {
	if s.Agent != nil {
		return s.Agent.stateDir()
	}
	return homestate.Dir(s.name, s.target)
}

// addHome puts the private home where the user's would be, so that a granted ~/path is found there.
func (v *view) addHome(home, private string) error {
	v.home = home
	if g := v.grantFor(home); g != nil && g.write {
		return nil
	} else if g != nil || toolchain.IsSystem(home) {
		v.home = fallbackHome
	}
	v.mounts = append(v.mounts, sandbox.Mount{Source: private, Target: v.home, Mode: sandbox.Writable})
	if err := os.MkdirAll(private, 0o700); err != nil {
		return fmt.Errorf("making the server's private home: %w; set BELLJAR_STATE_DIR to a folder that you can write to", err)
	}
	return nil
}

// certificatesAndBrowsers mounts the user's own certificate authorities and, under the preset, the browsers.
func (s *session) certificatesAndBrowsers() (mounts []sandbox.Mount) {
	var places []string
	if s.Policy.Preset == policy.Browser && !s.target.Traits().Container {
		for _, dir := range browserFolders {
			places = append(places, s.expand(dir))
		}
	}
	for _, name := range s.locationVariables() {
		// The system's own certificates are there already.
		if path := os.Getenv(name); filepath.IsAbs(path) && !paths.Within(path, "/etc/ssl/certs") && name != playwrightVariable {
			places = append(places, filepath.Clean(path))
		}
	}
	slices.Sort(places)
	for _, path := range slices.Compact(places) {
		if !toolchain.IsSystem(path) && fileio.Exists(path) && !homedir.IsIn(path) {
			mounts = append(mounts, sandbox.Mount{Source: fileio.Real(path), Target: path})
		}
	}
	return mounts
}

// withoutNPM hides npm from a Python package. Libraries that find it try to
// install helpers into their own folder, which is read-only and pinned, and
// stall; where it is absent they fall back on Python.
func (s *session) withoutNPM() (masks []sandbox.Mount) {
	if !s.target.Traits().Python {
		return nil
	}
	for _, dir := range []string{"/usr/bin", "/usr/local/bin"} {
		if own := filepath.Dir(filepath.Dir(fileio.Real(dir + "/npm"))); filepath.Base(own) == "npm" && !s.Policy.Read.Has(own) {
			masks = append(masks, sandbox.Mount{Target: own, Mode: sandbox.Masked})
		}
	}
	return masks
}
