package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
	"belljar/internal/testkit"
)

const ciscoPackage = "cisco-ai-mcp-scanner==4.8.7"

// ciscoDriver does for each file what "mcp-scanner --analyzers yara static --tools FILE" does.
const ciscoDriver = `
import asyncio, json, sys
from mcpscanner.core.analyzers.static_analyzer import StaticAnalyzer
from mcpscanner.core.analyzers.yara_analyzer import YaraAnalyzer

async def severities(files: list[str]) -> list[list[str]]:
    scanner = StaticAnalyzer(analyzers=[YaraAnalyzer()])
    lists = [await scanner.scan_tools_file(file) for file in files]
    if errors := [e for tools in lists for tool in tools for e in tool["analyzer_errors"]]:
        sys.exit(str(errors))
    return [[f.severity.lower() for tool in tools for f in tool["findings"]] for tools in lists]

print(json.dumps(asyncio.run(severities(sys.argv[1:]))))
`

// cisco is the other scanner, installed in a virtual environment.
type cisco struct {
	env, python string // the environment, and the Python that it is made from
	bytecode    string
	lists       string
}

// installCisco takes wheels only, so that none of its code runs outside the sandbox.
func installCisco(requirement, program, lists string) (*cisco, error) {
	c := &cisco{env: testkit.Workspace("cisco", program), bytecode: testkit.Workspace("cisco", "bytecode"), lists: lists}
	python := filepath.Join(c.env, "bin", "python")
	if !fileio.Exists(c.env, "bin", program) {
		for _, args := range [][]string{
			{"venv", "--clear", "--python", ">=3.11", c.env},
			{"pip", "install", "--python", python, "--only-binary", ":all:", requirement},
		} {
			if out, err := exec.Command("uv", args...).CombinedOutput(); err != nil {
				return nil, fmt.Errorf("cannot install %s with uv: %w\n%s", requirement, err, out)
			}
		}
	}
	c.python = filepath.Dir(filepath.Dir(fileio.Real(python)))
	return c, os.MkdirAll(c.bytecode, 0o755)
}

// command runs one of its programs with no network, and none of the user's files or variables.
func (c *cisco) command(program string, args ...string) *exec.Cmd {
	wall := []string{"--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"}
	for _, dir := range []string{"/usr", "/bin", "/lib", "/lib64", c.python, c.env, c.lists} {
		wall = append(wall, "--ro-bind-try", dir, dir)
	}
	wall = append(wall, "--bind", c.bytecode, c.bytecode, "--chdir", "/tmp", filepath.Join(c.env, "bin", program))
	cmd := exec.Command("bwrap", append(wall, args...)...)
	// It keeps its bytecode and tries no download, so that the sandbox does not slow it.
	cmd.Env = []string{"HOME=/tmp", "PYTHONPYCACHEPREFIX=" + c.bytecode, "LITELLM_LOCAL_MODEL_COST_MAP=True"}
	return cmd
}

// severities loads the scanner once, and returns its findings on each list.
func (c *cisco) severities(files []string) (found [][]evidence.Severity, err error) {
	var stderr strings.Builder
	cmd := c.command("python", append([]string{"-c", ciscoDriver}, files...)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(out, &found)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot run %s: %w\n%s", ciscoPackage, err, &stderr)
	}
	return found, nil
}
