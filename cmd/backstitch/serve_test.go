package main

import (
	"bufio"
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

func expectOK(t *testing.T, url string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Errorf("%s: %s", url, response.Status)
	}
}

func TestServePrintsAWorkingSetupLink(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		useStore(t, cfg)
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		printed, stdout := io.Pipe()
		status := make(chan int, 1)
		go func() {
			status <- run(ctx, []string{"serve", "--listen", "127.0.0.1:0"}, streams{stdout, t.Output()})
			stdout.Close()
		}()
		words := bufio.NewScanner(printed)
		words.Split(bufio.ScanWords)
		for !strings.Contains(words.Text(), "/set-up/") {
			if !words.Scan() {
				t.Fatal("no link was printed")
			}
		}
		expectOK(t, words.Text())
		expectRun(t, "token create beside --role admin", 0, "^bst_", "^$")
		stop()
		if got := <-status; got != 0 {
			t.Errorf("exit status %d", got)
		}
	})
}

// watchedListener says when the server has stopped accepting connections.
type watchedListener struct {
	net.Listener
	closed chan struct{}
}

func (l watchedListener) Close() error {
	close(l.closed)
	return l.Listener.Close()
}

func TestStoppingLetsRequestsFinish(t *testing.T) {
	inner, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	listener := watchedListener{inner, make(chan struct{})}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	handler := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		stop()
		<-listener.closed
		if r.Context().Err() != nil {
			t.Error("the request was cancelled")
		}
	})
	served := make(chan error, 1)
	go func() { served <- serveHTTP(ctx, listener, handler, time.Minute, slog.Default()) }()
	expectOK(t, "http://"+inner.Addr().String())
	if err := <-served; err != nil {
		t.Error(err)
	}
}
