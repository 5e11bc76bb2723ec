package fetch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"deps.dev/util/semver"

	"belljar/internal/gateway"
	"belljar/internal/paths"
	"belljar/internal/toolchain"
)

// askPython learns the indexes from uv, or from pip where uv is not installed.
func askPython() (*Registry, error) {
	ask := askPip
	if _, err := toolchain.Find("uv"); err == nil {
		ask = askUV
	}
	main, extra, err := ask(context.Background())
	if err != nil {
		return nil, err
	}
	if main == "" {
		return nil, errors.New("neither uv nor pip names a package index; set UV_DEFAULT_INDEX")
	}
	r := &Registry{
		URLs:    append(extra, main),
		Proxy:   gateway.ProxyFromEnvironment(),
		caFiles: []string{os.Getenv("PIP_CERT"), os.Getenv("REQUESTS_CA_BUNDLE")},
		env: append(forwarded("UV_INDEX_", "UV_EXCLUDE_NEWER"),
			"UV_DEFAULT_INDEX="+main, "UV_INDEX="+strings.Join(extra, " "),
			"PIP_INDEX_URL="+main, "PIP_EXTRA_INDEX_URL="+strings.Join(extra, " "),
			"UV_PYTHON_DOWNLOADS=never", "UV_LINK_MODE=copy", "UV_HTTP_TIMEOUT=180", "PIP_DISABLE_PIP_VERSION_CHECK=1"),
	}
	return r, nil
}

// basePython returns the user's Python outside any virtual environment: the
// active one may be the target's, whose start-up hooks must not run here.
func basePython() (string, error) {
	python, err := toolchain.Find("python3")
	return paths.Real(python), err
}

func askUV(ctx context.Context) (main string, extra []string, err error) {
	uv, _ := toolchain.Find("uv")
	args := []string{"pip", "compile", os.DevNull, "--emit-index-url", "--no-header", "--offline", "--no-cache"}
	if python, err := basePython(); err == nil {
		args = append(args, "--python", python)
	}
	out, err := toolchain.Ask(ctx, nil, uv, args...)
	if err != nil {
		return "", nil, fmt.Errorf("cannot read uv's settings: %w; check that 'uv python find' works", err)
	}
	for line := range strings.Lines(out) {
		switch option, value, _ := strings.Cut(strings.TrimSpace(line), " "); option {
		case "--index-url":
			main = value
		case "--extra-index-url":
			extra = append(extra, value)
		}
	}
	return main, extra, nil
}

// pipIndexes prints the indexes that pip would use, its default included.
const pipIndexes = `from pip._internal.commands import create_command
o, _ = create_command("install").parse_args([])
print(o.index_url, *o.extra_index_urls)`

func askPip(ctx context.Context) (main string, extra []string, err error) {
	python, err := basePython()
	var out string
	if err == nil {
		out, err = toolchain.Ask(ctx, nil, python, "-B", "-c", pipIndexes)
	}
	if err != nil || out == "" {
		return "", nil, errors.New("neither uv nor Python with pip is installed; install uv to fetch Python packages")
	}
	urls := strings.Fields(out)
	return urls[0], urls[1:], nil
}

// FindPython returns an installed Python, outside any virtual environment, whose
// version meets a requires-python constraint.
func FindPython(ctx context.Context, requires string) (string, error) {
	wanted, _ := semver.PyPI.ParseConstraint(requires)
	names := []string{"python3"}
	for minor := 20; minor >= 8; minor-- {
		names = append(names, fmt.Sprint("python3.", minor))
	}
	var seen []string
	for _, name := range names {
		path, err := toolchain.Find(name)
		if err != nil {
			continue
		}
		path = paths.Real(path)
		version := regexp.MustCompile(`3\.\d+$`).FindString(filepath.Base(path))
		if requires == "" || wanted == nil || version == "" || wanted.Match(version+".99") {
			return path, nil
		}
		if !slices.Contains(seen, version) {
			seen = append(seen, version)
		}
	}
	// A constraint that parsed cannot be taken for a path or an option.
	if uv, err := toolchain.Find("uv"); err == nil && wanted != nil {
		if path, err := toolchain.Ask(ctx, nil, uv, "python", "find", "--no-project", "--system", "--no-cache", "--", requires); err == nil {
			return paths.Real(path), nil
		}
	}
	if len(seen) == 0 {
		return "", needs("Python 3", "run Python packages", fmt.Errorf("python3 %w", toolchain.ErrMissing))
	}
	return "", fmt.Errorf("it needs Python %s, which %w (found: %s); add one with 'uv python install'", requires, toolchain.ErrMissing, strings.Join(seen, ", "))
}
