package main

import (
	"cmp"
	_ "embed" // for the list of servers
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

var _ = register("probing", probing)

// probedServers are ten well-known servers, and the first ten that start in the order in which bench/ground scans.
//
//go:embed probing.txt
var probedServers string

var (
	beforeFlag  = flag.String("before", "", "an earlier belljar, whose --no-probe scans probing times as well")
	serversFlag = flag.String("servers", "", "probing takes only the servers whose line holds this `text`")
)

// probing compares the whole scan of each cached server with its --no-probe scan.
func probing() error {
	var ratios, againstBefore []float64
	fmt.Printf("%-62s %10s %8s %7s\n", "", "--no-probe", "whole", "")
	for line := range strings.Lines(probedServers) {
		if !strings.Contains(line, *serversFlag) {
			continue
		}
		target := strings.Fields(line)
		_, err := timeScan("", target, "--no-probe") // fills the cache
		listed, errListed := timeScan("", target, "--offline", "--no-probe")
		whole, errWhole := timeScan("", target, "--offline")
		if err := cmp.Or(err, errListed, errWhole); err != nil {
			return fmt.Errorf("%s: %w", target[0], err)
		}
		ratios = append(ratios, whole/listed)
		fmt.Printf("%-62s %8.1f s %6.1f s %6.1f×\n", target[0], listed, whole, whole/listed)
		if *beforeFlag != "" {
			before, err := timeScan(*beforeFlag, target, "--offline", "--no-probe")
			if err != nil {
				return fmt.Errorf("%s, by %s: %w", target[0], *beforeFlag, err)
			}
			againstBefore = append(againstBefore, listed/before)
		}
	}
	if len(ratios) == 0 {
		return fmt.Errorf("no line of bench/probing.txt holds %q", *serversFlag)
	}
	printSpread("whole, against --no-probe", ratios)
	if *beforeFlag != "" {
		printSpread("--no-probe, against the earlier build", againstBefore)
	}
	return nil
}

func printSpread(name string, ratios []float64) {
	slices.Sort(ratios)
	middle := (ratios[(len(ratios)-1)/2] + ratios[len(ratios)/2]) / 2
	fmt.Printf("%s: median %.2f×, worst %.2f×\n", name, middle, slices.Max(ratios))
}

// timeScan returns the seconds that a scan takes, by another build if one is named. A server that does not start is an error.
func timeScan(build string, target []string, flags ...string) (float64, error) {
	cmd := belljar(slices.Concat([]string{"scan", "--format", "json", "--fail-on", "never"}, flags, target)...)
	if build != "" {
		var err error
		cmd.Path, err = filepath.Abs(build)
		cmd.Err = errors.Join(cmd.Err, err)
	}
	began := time.Now()
	out, err := cmd.Output()
	took := time.Since(began).Seconds()
	var report struct{ Servers []scanned }
	if json.Unmarshal(out, &report) == nil && len(report.Servers) == 1 && report.Servers[0].Error != "" {
		return 0, errors.New(report.Servers[0].Error)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return 0, fmt.Errorf("%w: %s", err, exit.Stderr)
	}
	return took, err
}
