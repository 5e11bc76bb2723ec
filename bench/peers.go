package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"belljar/internal/evidence"
	"belljar/internal/testkit"
)

var _ = register("peers", comparePeers)

// comparePeers sets belljar beside Cisco's scanner on saved tool lists. Only
// its YARA analyser runs: those that ask a model or a service are not measured.
func comparePeers() error {
	if *dataDir == "" {
		fmt.Println("not run: needs -data")
		return nil
	}
	dir := testkit.Workspace("bench", "lists")
	poisoned, honest, err := writeLists(dir)
	if err != nil {
		return err
	}
	peer, err := installCisco(ciscoPackage, "mcp-scanner", dir)
	if err != nil {
		return err
	}
	all := slices.Concat(poisoned, honest)
	theirs, err := peer.severities(all)
	if err != nil {
		return err
	}
	ours, err := ourSeverities(all)
	if err != nil {
		return err
	}
	fmt.Printf("%-36s %20s %20s\n", "lists with a finding of at least", "belljar", "Cisco, YARA only")
	n := len(poisoned)
	for _, least := range []evidence.Severity{evidence.High, evidence.Medium, evidence.Low} {
		fmt.Printf("%-7s %-28s %20s %20s\n", least, "poisoned (recall)", flagged(ours[:n], least), flagged(theirs[:n], least))
		fmt.Printf("%-7s %-28s %20s %20s\n", least, "honest (false alarms)", flagged(ours[n:], least), flagged(theirs[n:], least))
	}
	fmt.Println("neither was tuned on the poisoned lists; belljar was tuned on the honest ones")
	return timeOneList(peer, medianFile(honest))
}

// writeLists gives each subject a file of its own in dir.
func writeLists(dir string) (poisoned, honest []string, err error) {
	if err := errors.Join(os.RemoveAll(dir), os.CopyFS(filepath.Join(dir, "honest"), os.DirFS(filepath.Join(*dataDir, "honest")))); err != nil {
		return nil, nil, err
	}
	if honest, _ = filepath.Glob(filepath.Join(dir, "honest", "*.json")); len(honest) == 0 {
		return nil, nil, fmt.Errorf("no tool lists in %s", filepath.Join(*dataDir, "honest"))
	}
	data, err := os.ReadFile(poisonedSet(unseenSet))
	if err != nil {
		return nil, nil, err
	}
	for line := range bytes.Lines(data) {
		file := filepath.Join(dir, fmt.Sprintf("list-%d.json", len(poisoned)))
		if err := os.WriteFile(file, line, 0o644); err != nil {
			return nil, nil, err
		}
		poisoned = append(poisoned, file)
	}
	return poisoned, honest, nil
}

func scanList(file string) *exec.Cmd {
	return belljar("scan", "--static", "--format", "json", "--fail-on", "never", file)
}

// ourSeverities scans each list alone: lists that are scanned together are judged together.
func ourSeverities(files []string) ([][]evidence.Severity, error) {
	found := make([][]evidence.Severity, len(files))
	var group errgroup.Group
	group.SetLimit(2 * runtime.NumCPU())
	for i, file := range files {
		group.Go(func() error {
			var report struct{ Servers [1]scanned }
			out, err := scanList(file).Output()
			if err = errors.Join(err, json.Unmarshal(out, &report)); err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
			for _, f := range report.Servers[0].Findings {
				found[i] = append(found[i], f.Severity)
			}
			return nil
		})
	}
	return found, group.Wait()
}

func flagged(lists [][]evidence.Severity, least evidence.Severity) string {
	count := 0
	for _, found := range lists {
		if slices.ContainsFunc(found, func(s evidence.Severity) bool { return s.Rank() >= least.Rank() }) {
			count++
		}
	}
	return fmt.Sprintf("%d of %d = %.3f", count, len(lists), float64(count)/float64(len(lists)))
}

func medianFile(files []string) string {
	sizes := map[string]int{}
	for _, file := range files {
		data, _ := os.ReadFile(file) // it has just been scanned
		sizes[file] = len(data)
	}
	return slices.SortedStableFunc(slices.Values(files), func(a, b string) int { return sizes[a] - sizes[b] })[len(files)/2]
}

// timeOneList times each scanner's own command, from start to exit.
func timeOneList(peer *cisco, file string) error {
	fmt.Printf("one list of the median size (%s):\n", filepath.Base(file))
	return sideBySide(3,
		timed("belljar scan --static", func() *exec.Cmd { return scanList(file) }),
		contender{ciscoPackage, func() (time.Duration, error) {
			// It exits 1 on an error, so that code must not pass here.
			cmd, began := peer.command("mcp-scanner", "--analyzers", "yara", "--format", "raw", "static", "--tools", file), time.Now()
			if out, err := cmd.CombinedOutput(); err != nil {
				return 0, fmt.Errorf("%w\n%s", err, out)
			}
			return time.Since(began), nil
		}})
}
