package temporal_test

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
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

// All tests share one Temporal server and one Backstitch server.
var (
	engine        client.Client // nil if the temporal command is not installed
	engineAddress string
	server        struct{ url, adminToken, engineToken, webhook, secret string }
	quiet         = log.NewStructuredLogger(slog.New(slog.DiscardHandler))
)

func TestMain(m *testing.M) {
	// The tests mostly wait, so more of them can run at once than there are cores.
	if err := flag.Set("test.parallel", "6"); err != nil {
		panic(err)
	}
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
	folder, err := os.MkdirTemp("", "backstitch-temporal-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()

	serve, err := startBackstitch(ctx, folder)
	if err != nil {
		return err
	}
	defer func() {
		cancel()
		_ = serve.Wait()
	}()
	receiver := httptest.NewServer(http.HandlerFunc(deliver))
	defer receiver.Close()
	var created struct{ ID, Secret string }
	hook := fmt.Sprintf(`{"url": %q, "types": ["compensation.requested", "recovery.ready"]}`, receiver.URL)
	if err := callAPI(ctx, "/webhooks", hook, &created); err != nil {
		return err
	}
	server.webhook, server.secret = created.ID, created.Secret

	if engineAddress, err = freeAddress(ctx); err != nil {
		return err
	}
	if err := os.Setenv("TEMPORAL_VERSION_CHECK_DISABLED", "1"); err != nil {
		return err
	}
	temporal, err := testsuite.StartDevServer(ctx, testsuite.DevServerOptions{
		ExistingPath:  command,
		LogLevel:      "never",
		ClientOptions: &client.Options{HostPort: engineAddress, Logger: quiet},
	})
	if err != nil {
		return err
	}
	engine = temporal.Client()
	m.Run()
	engine.Close()
	return temporal.Stop()
}

func freeAddress(ctx context.Context) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// startBackstitch serves an empty store until the context ends.
func startBackstitch(ctx context.Context, folder string) (*exec.Cmd, error) {
	binary := os.Getenv("BACKSTITCH_TEST_BINARY")
	if binary == "" {
		binary = filepath.Join(folder, "backstitch")
		if out, err := exec.CommandContext(ctx, "go", "build", "-C", root, "-o", binary, "./cmd/backstitch").CombinedOutput(); err != nil {
			return nil, fmt.Errorf("building the server: %w\n%s", err, out)
		}
	}
	command := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, binary, args...)
		cmd.Dir = folder
		cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "BACKSTITCH_") })
		return cmd
	}
	for role, token := range map[string]*string{"admin": &server.adminToken, "engine": &server.engineToken} {
		out, err := command("token", "create", role, "--role", role).Output()
		if err != nil {
			return nil, fmt.Errorf("creating a token: %w", err)
		}
		*token = strings.TrimSpace(string(out))
	}

	serve := command("serve", "--listen", "127.0.0.1:0")
	serve.Stderr = os.Stderr
	stdout, err := serve.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := serve.Start(); err != nil {
		return nil, err
	}
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("reading the server's address: %w", err)
	}
	words := strings.Fields(line)
	server.url = words[len(words)-1]
	return serve, nil
}
