package native

import (
	"io"
	"os"
	"strings"

	"belljar/internal/sandbox/layout"
	"belljar/internal/sandbox/supervisor"
)

// started is a wall's running process.
type started struct {
	wall    Wall
	stage   *stage
	process *os.Process
	reap    func() *os.ProcessState
	state   *os.ProcessState // once it has ended
	output  *os.File         // collects its stderr
	stderr  string           // the start of that, once it has ended
	ended   chan struct{}
}

// launch describes it to the supervisor.
func (s *started) launch(l *layout.Layout) *supervisor.Launch {
	return &supervisor.Launch{
		Layout: l, InitMounts: s.wall.InitMounts, HostUID: s.stage.host.UID, Caveats: s.stage.caveats,
		Ended: s.ended, Kill: s.kill,
		Explain: func(message string) error {
			if message == "" && s.stderr == "" {
				message = "it ended with " + s.state.String()
			}
			return Explain(s.wall.Name, strings.TrimSpace(message+" "+s.stderr))
		},
	}
}

func (s *started) kill() { _ = s.process.Kill() }

// wait must be called on the thread that has its stage, if one has, once its layout is known.
func (s *started) wait() {
	defer close(s.ended)
	if s.wall.InitMounts {
		s.stage.unmount() // init has its copy already, and this would otherwise delay the end
	}
	s.state = s.reap()
	_, _ = s.output.Seek(0, io.SeekStart) // an early init's is a pipe
	text, _ := io.ReadAll(io.LimitReader(s.output, 400))
	s.stderr = strings.Join(strings.Fields(string(text)), " ")
	s.output.Close()
	s.stage.restore()
}
