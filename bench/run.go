package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"belljar/internal/testkit"
)

var _ = register("run", func() error {
	peer, err := installPeer()
	if err != nil {
		err = fmt.Errorf("measured without the peer: %w", err)
	}
	return errors.Join(runStartUp(peer), runResident(peer), err)
})

var _ = register("run-package", runPackage)

const (
	peerPackage   = "@anthropic-ai/sandbox-runtime"
	cachedPackage = "@modelcontextprotocol/server-memory@2026.8.31"
)

// wrapper puts a command behind one sandbox.
type wrapper struct {
	name string
	wrap func(argv ...string) *exec.Cmd
}

func bareBubblewrap(argv ...string) *exec.Cmd {
	args := []string{"--unshare-all", "--die-with-parent", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev"}
	return exec.Command("bwrap", append(args, argv...)...)
}

func confined(flags ...string) func(argv ...string) *exec.Cmd {
	return func(argv ...string) *exec.Cmd {
		return belljar(append(append(append([]string{"run"}, flags...), "--"), argv...)...)
	}
}

func wrappers(peer *wrapper) []wrapper {
	all := []wrapper{
		{"bare bubblewrap", bareBubblewrap},
		{"belljar run", confined()},
		{"belljar run --read .", confined("--read", ".")},
		{"belljar run --sandbox bubblewrap", confined("--sandbox", "bubblewrap")},
	}
	if peer != nil {
		all = append(all, *peer)
	}
	return all
}

// installPeer installs the other sandbox.
func installPeer() (*wrapper, error) {
	for _, program := range []string{"npm", "socat", "rg"} {
		if _, err := exec.LookPath(program); err != nil {
			return nil, fmt.Errorf("%s needs npm, socat and ripgrep, and %s is not in PATH; install it", peerPackage, program)
		}
	}
	tree := testkit.Workspace("sandbox-runtime")
	program := filepath.Join(tree, "node_modules", ".bin", "srt")
	if _, err := os.Stat(program); err != nil {
		if out, err := exec.Command("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", tree, peerPackage).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%w: %s", err, out)
		}
	}
	peer := &wrapper{peerPackage, func(argv ...string) *exec.Cmd {
		cmd := exec.Command(program, argv...)
		cmd.Dir, cmd.Env = tree, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + tree}
		return cmd
	}}
	if out, err := peer.wrap("true").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, out)
	}
	return peer, nil
}

func runStartUp(peer *wrapper) error {
	fmt.Println("starting `true`:")
	var contenders []contender
	for _, w := range wrappers(peer) {
		contenders = append(contenders, timed(w.name, func() *exec.Cmd { return w.wrap("true") }))
	}
	return sideBySide(30, contenders...)
}

// conversation is a running command that answers each line with one.
type conversation struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

// converse starts a command, and waits for its answer to a first line.
func converse(cmd *exec.Cmd, first string) (*conversation, error) {
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return nil, err
	}
	c := &conversation{cmd, in, bufio.NewReader(out)}
	return c, c.ask(first)
}

func (c *conversation) ask(line string) error {
	if _, err := io.WriteString(c.in, line+"\n"); err != nil {
		return err
	}
	_, err := c.out.ReadBytes('\n')
	return err
}

func (c *conversation) end() { _, _ = c.in.Close(), c.cmd.Wait() }

// residentMB adds up a figure of smaps_rollup over a process and all below it.
func residentMB(pid, field string) (total float64) {
	rollup, _ := os.ReadFile("/proc/" + pid + "/smaps_rollup")
	_, rest, _ := strings.Cut(string(rollup), "\n"+field+":")
	_, _ = fmt.Sscan(rest, &total)
	total /= 1024
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			total += residentMB(child, field)
		}
	}
	return total
}

func (c *conversation) memory() string {
	pid := fmt.Sprint(c.cmd.Process.Pid)
	return fmt.Sprintf("%7.1f MB resident, %6.1f MB with shared pages split", residentMB(pid, "Rss"), residentMB(pid, "Pss"))
}

func runResident(peer *wrapper) error {
	fmt.Println("the whole tree around `cat`:")
	for _, w := range append([]wrapper{{"unconfined", func(argv ...string) *exec.Cmd { return exec.Command(argv[0]) }}}, wrappers(peer)...) {
		c, err := converse(w.wrap("cat"), "hello")
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		time.Sleep(time.Second) // what counts is what stays, not the pages that start-up touched
		fmt.Printf("%-44s %s\n", w.name, c.memory())
		c.end()
	}
	return nil
}

func runPackage() error {
	const hello = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`
	ready := func(name string, command func() *exec.Cmd) contender {
		return contender{name, func() (time.Duration, error) {
			start := time.Now()
			c, err := converse(command(), hello)
			if err != nil {
				return 0, err
			}
			defer c.end()
			return time.Since(start), nil
		}}
	}
	// The package is not ours, so even npx runs it walled in, which costs bare bubblewrap's few milliseconds. With
	// no network it also skips its usual look at the registry, so this flatters it.
	home := testkit.Workspace("bench", "npx")
	fill := exec.Command("npm", "exec", "--yes", "--ignore-scripts", "--cache", home, "--package", cachedPackage, "--call", "true")
	if out, err := fill.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	userHome, _ := os.UserHomeDir()
	fmt.Println("a cached package, until it answers:")
	return sideBySide(7,
		ready("npx -y", func() *exec.Cmd {
			npx := bareBubblewrap("--tmpfs", userHome, "--bind", home, home, "--chdir", home, "npx", "-y", "--offline", "--cache", home, cachedPackage)
			npx.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home}
			return npx
		}),
		ready("belljar run", func() *exec.Cmd { return belljar("run", "npx:"+cachedPackage) }))
}
