package run

import (
	"os"
	"path/filepath"

	"belljar/internal/acquire"
	"belljar/internal/base/hostpath"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/sandbox/container"
	"belljar/internal/sandbox/gateway"
)

// usersAuthorities is where a server on an image's runtime finds the files that the user's variables name.
const usersAuthorities = "/etc/belljar-user/"

// addAuthorities gives such a server copies of the user's own certificate authorities, as no more than grants is shared.
func (s *session) addAuthorities(v *view) {
	for _, name := range gateway.TrustVariables() {
		if file := os.Getenv(name); filepath.IsAbs(file) && name != dirVariable {
			v.files = append(v.files, evidence.File{Path: usersAuthorities + name, Mode: 0o444, Data: readBundle(file)})
			v.variables[name] = usersAuthorities + name
		}
	}
}

// reportStateInVolume says so where a server's private state is not the one that it last had.
func (s *session) reportStateInVolume(plan *acquire.Plan) {
	if volume := container.StateVolume(s.stateDir()); volume != "" && plan.Workshop == nil {
		s.reporter.notice("its private state", "it now runs on this machine's runtime, so it does not see what it "+
			"stored in the container engine's volume "+volume)
	}
}

// style returns how the paths of this machine differ from the server's.
func (s *session) style() hostpath.Style {
	if v := s.reporter.view; v != nil && v.inWorkshop {
		return hostpath.Here
	}
	return hostpath.Style{}
}

// respell translates a string among a call's arguments, if the whole of it is a path of this machine.
func respell(style hostpath.Style, name, value string) string {
	if catalog.Listed("meanings", "text-arguments", name) {
		return value
	}
	return style.Value(value)
}
