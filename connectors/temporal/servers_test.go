package temporal_test

import (
	"bufio"
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
)

const root = "../.."

var (
	engine client.Client // nil if the temporal command is not installed
	binary = os.Getenv("BACKSTITCH_TEST_BINARY")
)

func TestMain(m *testing.M) {
	if err := runWithServers(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runWithServers(m *testing.M) error {
	command, _ := exec.LookPath("temporal")
	if command == "" {
		m.Run()
		return nil
	}
	ctx := context.Background()
	if binary == "" {
		folder, err := os.MkdirTemp("", "backstitch-temporal-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(folder)
		binary = filepath.Join(folder, "backstitch")
		if out, err := exec.CommandContext(ctx, "go", "build", "-C", root, "-o", binary, "./cmd/backstitch").CombinedOutput(); err != nil {
			return fmt.Errorf("building the server: %w\n%s", err, out)
		}
	}

	address, err := freeAddress(ctx)
	if err != nil {
		return err
	}
	if err := os.Setenv("TEMPORAL_VERSION_CHECK_DISABLED", "1"); err != nil {
		return err
	}
	server, err := testsuite.StartDevServer(ctx, testsuite.DevServerOptions{
		ExistingPath:  command,
		LogLevel:      "never",
		ClientOptions: &client.Options{HostPort: address, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))},
	})
	if err != nil {
		return err
	}
	engine = server.Client()
	m.Run()
	engine.Close()
	return server.Stop()
}

func freeAddress(ctx context.Context) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// startBackstitch serves an empty store for the length of the test.
func startBackstitch(t *testing.T) (url, adminToken, engineToken string) {
	t.Helper()
	folder := t.TempDir()
	command := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), binary, args...)
		cmd.Dir, cmd.Stderr = folder, os.Stderr
		cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "BACKSTITCH_") })
		return cmd
	}
	token := func(role string) string {
		out, err := command("token", "create", role, "--role", role).Output()
		must(t, err)
		return strings.TrimSpace(string(out))
	}
	adminToken, engineToken = token("admin"), token("engine")

	serve := command("serve", "--listen", "127.0.0.1:0")
	stdout, err := serve.StdoutPipe()
	must(t, err)
	must(t, serve.Start())
	t.Cleanup(func() { _ = serve.Wait() })
	line, err := bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	words := strings.Fields(line)
	return words[len(words)-1], adminToken, engineToken
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
