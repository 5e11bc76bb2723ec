package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var _ = register("extraction", benchExtraction)

// benchExtraction compares the tools read from source with the live lists of
// the servers in packages.tsv (package, version, arguments, variables, tools).
func benchExtraction() error {
	if *dataDir == "" {
		fmt.Println("not measured: it needs -data")
		return nil
	}
	table, err := os.ReadFile(filepath.Join(*dataDir, "packages.tsv"))
	if err != nil {
		return err
	}
	var recall, precision, listed, read float64
	for _, line := range strings.Split(string(table), "\n")[1:] {
		row := strings.Split(line, "\t")
		if len(row) < 5 || row[4] == "0" {
			continue
		}
		target := "npx:" + row[0] + "@" + row[1]
		args := []string{"--no-probe", target}
		for _, variable := range strings.Fields(row[3]) {
			args = append(args, "--env", variable)
		}
		if row[2] != "" {
			args = append(append(args, "--"), strings.Fields(row[2])...)
		}
		live, static := toolNames("live", args...), toolNames("static", "--static", target)
		if len(live) == 0 {
			fmt.Printf("%-50s did not start\n", row[0])
			continue
		}
		both := float64(len(slices.DeleteFunc(slices.Clone(static), func(name string) bool { return !slices.Contains(live, name) })))
		fmt.Printf("%-50s %3d live %3d in source %3.0f in both\n", row[0], len(live), len(static), both)
		recall, listed = recall+both/float64(len(live)), listed+1
		if len(static) > 0 {
			precision, read = precision+both/float64(len(static)), read+1
		}
	}
	if read == 0 {
		return errors.New("no server could be compared")
	}
	fmt.Printf("mean recall %.3f over %.0f servers; mean precision %.3f over the %.0f with tools in their source\n", recall/listed, listed, precision/read, read)
	return nil
}

// toolNames scans a server, and returns its tools if they came from the given kind of surface.
func toolNames(surface string, args ...string) (names []string) {
	var report struct {
		Servers []struct {
			Coverage struct{ Surface string }
			Tools    []struct{ Name string }
		}
	}
	out, _ := belljar(append([]string{"scan", "--format", "json"}, args...)...).Output() // findings are no failure
	if json.Unmarshal(out, &report) != nil || len(report.Servers) != 1 || report.Servers[0].Coverage.Surface != surface {
		return nil
	}
	for _, tool := range report.Servers[0].Tools {
		names = append(names, tool.Name)
	}
	return names
}
