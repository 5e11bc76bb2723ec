package e2e

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"belljar/internal/evidence"
	"belljar/internal/testkit/machine"
)

// The throwaway machine is the network namespace that the landlock wall lacks.
func TestWithoutUserNamespacesThePracticeServersAreJudgedTheSame(t *testing.T) {
	t.Parallel()
	m, err := machine.New(map[string]string{"belljar": binary(t)})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range practiceVerdicts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var code bytes.Buffer
			archive := tar.NewWriter(&code)
			if err := errors.Join(archive.AddFS(os.DirFS(testdata("servers", name))), archive.Close()); err != nil {
				t.Fatal(err)
			}
			cmd := m.WithoutUserNamespaces().Command(t.Context(), "sh", "-c",
				"mkdir s && tar -xC s && BELLJAR_CONTAINER_ENGINE=false belljar scan --format json -- node s/server.js")
			cmd.Stdin = &code
			r := finish(t, cmd)
			s := r.servers(t)[0]
			got := fmt.Sprint(s.Grade, " ", s.Score, " ", s.atLeast(evidence.Info))
			if got != want || !strings.Contains(r.stdout, `"wall": "landlock"`) {
				t.Errorf("got %s, want %s behind the landlock wall:\n%s", got, want, r.stdout)
			}
		})
	}
}
