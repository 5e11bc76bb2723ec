package fleet

import (
	"strings"

	"belljar/internal/report"
	"belljar/internal/scan"
	"belljar/internal/target"
)

// repeated returns the scan command that does what a request asks, or nil if it names nothing to scan.
func (r *request) repeated() *report.Request {
	t := r.Target
	var q *report.Request
	switch {
	case len(t.Entries) > 0:
		q = fromConfig(t.Entries[0].File, t.Entries[0].Name)
	case t.Kind == "" || t.Label == "":
		return nil
	default:
		q = fromLabel(t)
		q.AddVariables(t.Env)
	}
	q.Switch("static", r.Scan.Static)
	q.Switch("no-probe", r.Scan.NoProbe)
	q.Switch("offline", r.Scan.Offline)
	q.Switch("allow-net", r.Scan.AllowNet)
	if wall := r.Scan.Wall; wall != "" && wall != "auto" {
		q.Add("sandbox", wall)
	}
	if limit := r.Scan.Timeout; limit > 0 && limit != scan.DefaultTimeout {
		q.Add("timeout", limit.String())
	}
	return q
}

// fromConfig names one server of a config, or the whole config if scan would take that name for something else.
func fromConfig(file, name string) *report.Request {
	_, err := target.Parse(name)
	q := report.NewRequest("scan", nil, nil)
	if err != nil && name != "" && !strings.HasPrefix(name, "-") {
		q = report.NewRequest("scan", []string{name}, nil)
	}
	q.Add("from", file)
	return q
}

// fromLabel reads a label, which is a target with any arguments after " -- ", or else a command line.
func fromLabel(t target.Target) *report.Request {
	spec, args, _ := strings.Cut(t.Label, " -- ")
	_, err := target.Parse(spec)
	switch {
	case err != nil && (t.Traits().Command || strings.Contains(spec, " ")):
		return report.NewRequest("scan", nil, target.Split(t.Label))
	case t.Named:
		return report.NewRequest("scan", []string{spec}, target.Split(args))
	}
	// A listing's arguments are not in its label.
	return report.NewRequest("scan", []string{spec}, t.Args)
}
