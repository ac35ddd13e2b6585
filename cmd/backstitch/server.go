package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/batches"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/jobs"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/webhooks"
	"github.com/backstitch-bpm/backstitch/web"
)

// drainTime is below the 30 seconds after which Kubernetes kills a process.
const drainTime = 25 * time.Second

// server is the parts of a server that has its store and its port.
type server struct {
	web.Config
	// url is where a browser on this machine finds it, with no final slash.
	url string
}

// serve answers requests and works jobs until ctx ends, and then lets those under way finish.
// Before the first request it calls configure and then prepare; clients that connect meanwhile wait.
func serve(ctx context.Context, out streams, address string, storage storageFlags, prepare func(server) error, configure ...func(*server)) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()

	return storage.withStore(ctx, func(s *store.Store) error {
		cfg := web.Config{
			Store:    s,
			Accounts: accounts.New(s),
			Cases:    cases.New(s, cases.Config{}),
			Logger:   slog.New(slog.NewTextHandler(out.stderr, nil)),
		}
		cfg.Webhooks = webhooks.New(s, cfg.Cases, webhooks.Config{})
		parts := server{Config: cfg, url: baseURL(listener.Addr().(*net.TCPAddr))}
		for _, change := range configure {
			change(&parts)
		}
		if err := prepare(parts); err != nil {
			return err
		}
		runner := jobs.New(s, cfg.Logger)
		cfg.Webhooks.WorkOn(runner)
		batches.New(s, cfg.Cases).WorkOn(runner)
		cfg.Cases.WorkOn(runner)

		ctx, stop := context.WithCancel(ctx)
		var chores sync.WaitGroup
		defer chores.Wait()
		defer runner.Wait()
		defer stop()
		if err := runner.Start(ctx); err != nil {
			return err
		}
		chores.Go(func() { tidyHourly(ctx, cfg) })
		return serveHTTP(ctx, listener, web.New(parts.Config), cfg.Logger)
	})
}

// tidyHourly only frees space, so it does not matter which replica does it, or how often.
func tidyHourly(ctx context.Context, cfg web.Config) {
	for hours := time.Tick(time.Hour); ctx.Err() == nil; {
		if err := cfg.Cases.ForgetOldAnswers(ctx); err != nil && ctx.Err() == nil {
			cfg.Logger.WarnContext(ctx, "expired answers not removed", "error", err)
		}
		if err := cfg.Webhooks.ForgetOldDeliveries(ctx); err != nil && ctx.Err() == nil {
			cfg.Logger.WarnContext(ctx, "old deliveries not removed", "error", err)
		}
		if err := cfg.Accounts.ForgetOldDrafts(ctx); err != nil && ctx.Err() == nil {
			cfg.Logger.WarnContext(ctx, "old drafts not removed", "error", err)
		}
		select {
		case <-hours:
		case <-ctx.Done():
		}
	}
}

func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	srv := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      2 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- srv.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	if err := srv.Shutdown(deadline); err != nil {
		return errors.Join(fmt.Errorf("some requests were cut off: %w", err), srv.Close())
	}
	return nil
}

func baseURL(address *net.TCPAddr) string {
	host := address.IP.String()
	if address.IP.IsUnspecified() {
		host = "localhost"
	}
	return "http://" + net.JoinHostPort(host, strconv.Itoa(address.Port))
}
