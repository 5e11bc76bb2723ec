package clock

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"belljar/internal/sandbox"
	"belljar/internal/testkit"
)

func with(t *testing.T, setting Setting, command []string) *exec.Cmd {
	spec, dir := setting.Apply(sandbox.Spec{}), t.TempDir()
	for _, f := range spec.Files {
		if err := os.WriteFile(filepath.Join(dir, filepath.Base(f.Path)), f.Data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), testkit.Need(t, command[0]), command[1:]...)
	cmd.Env = os.Environ()
	for _, pair := range spec.Env {
		cmd.Env = append(cmd.Env, strings.ReplaceAll(pair, Dir, dir))
	}
	return cmd
}

func TestEveryUsualClockIsAhead(t *testing.T) {
	for _, command := range [][]string{
		{"node", "-e", `class Day extends Date {}
			if (new Date(5).getTime() != 5 || !(new Day() instanceof Day) || new Date().constructor != Date) throw 1;
			const day = new Intl.DateTimeFormat("en-US").format();
			for (const at of [Date.now(), new Date(), new Day(), new Date(Date()), new Date(day), performance.timeOrigin])
				console.log(Math.round(at / 1000));`},
		{"python3", "-c", `
import datetime as d, logging, time
assert type(d.datetime.now()) is d.datetime and time.gmtime(5).tm_year == 1970
logging.Formatter("%(asctime)s").format(logging.makeLogRecord({}))
for at in (time.time(), time.time_ns() / 1e9, time.mktime(time.localtime()), d.datetime.now().timestamp(),
        d.datetime.now(d.timezone.utc).timestamp(), d.datetime.utcnow().timestamp(), d.datetime.today().timestamp(),
        time.mktime(d.date.today().timetuple()), time.mktime(time.strptime(time.strftime("%Y%m%d"), "%Y%m%d"))):
    print(round(at))`},
	} {
		out, err := with(t, Setting{Ahead: true}, command).Output()
		if err != nil || len(out) == 0 {
			t.Fatalf("%s: %v", command[0], err)
		}
		for i, field := range strings.Fields(string(out)) {
			seconds, _ := strconv.ParseInt(field, 10, 64)
			if off := time.Until(time.Unix(seconds, 0)) - Ahead; off.Abs() > 48*time.Hour {
				t.Errorf("clock %d of %s is off by %s", i+1, command[0], off)
			}
		}
	}
}

// Each program sleeps in steps for an hour, under a time limit of two, and prints the hours that its clocks show.
// Without skips, the test never ends.
func TestSleepsAreSkippedInTheirOrder(t *testing.T) {
	const hours = `print(round((time.time() - day) / 3600), round((time.monotonic() - up) / 3600))`
	for _, command := range [][]string{
		{"node", "-e", `const day = Date.now(), up = performance.now(), limit = setTimeout(() => process.exit(1), 7200e3);
			(async () => {
				for (let i = 0; i < 200; i++) await new Promise(done => setTimeout(done, 9000));
				for (let i = 0; i < 200; i++) await require("timers/promises").setTimeout(9000);
				clearTimeout(limit);
				console.log(Math.round((Date.now() - day) / 3600e3), Math.round((performance.now() - up) / 3600e3));
			})()`},
		{"python3", "-c", `
import asyncio, time
day, up = time.time(), time.monotonic()
async def work():
    for _ in range(133):
        await asyncio.sleep(9)
        await asyncio.to_thread(time.sleep, 9)
        time.sleep(9)
asyncio.run(asyncio.wait_for(work(), 7200))
` + hours},
	} {
		var out strings.Builder
		cmd := with(t, Setting{Skips: true}, command)
		cmd.Stdout, cmd.Stderr = &out, &out
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		go func() {
			for cmd.Process.Signal(Skip) == nil {
				time.Sleep(time.Millisecond)
			}
		}()
		if err := cmd.Wait(); err != nil || out.String() != "1 1\n" {
			t.Errorf("%s: %q, %v", command[0], &out, err)
		}
	}
}
