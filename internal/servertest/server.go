package servertest

import (
	"bufio"
	"cmp"
	"io"
	"os/exec"
	"regexp"
	"sync"
	"syscall"
	"testing"
)

var printedURL = regexp.MustCompile(`https?://127\.0\.0\.1:\d+`)

// Server is a running `backstitch serve`. It is killed when the test ends.
type Server struct {
	URL string
	PID int

	cmd  *exec.Cmd
	wait func() error
}

// Serve starts a server on a free port of the loopback interface. It returns once
// the port is known: a client that connects before the server is ready waits.
func (p Program) Serve(tb testing.TB, flags ...string) *Server {
	tb.Helper()
	s, err := p.TryServe(tb, flags...)
	if err != nil {
		tb.Fatalf("the server did not start: %v", err)
	}
	return s
}

// TryServe is [Program.Serve] for a goroutine other than the test's.
func (p Program) TryServe(tb testing.TB, flags ...string) (*Server, error) {
	cmd := p.command(tb, append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)
	cmd.Stderr = cmp.Or(p.Log, tb.Output())
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	s := &Server{PID: cmd.Process.Pid, cmd: cmd, wait: sync.OnceValue(cmd.Wait)}
	tb.Cleanup(s.Kill)
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if s.URL = printedURL.FindString(lines.Text()); s.URL != "" {
			return s, nil
		}
	}
	return nil, io.ErrUnexpectedEOF
}

// Kill ends the process with no warning, and waits until it is gone.
func (s *Server) Kill() {
	_ = s.cmd.Process.Kill() // it may have ended already
	_ = s.wait()             // which reports the kill
}

// Stop sends SIGTERM, and returns an error unless the process then exits with status 0.
func (s *Server) Stop() error {
	if err := s.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	return s.wait()
}
