package web

import (
	"io"
	"log/slog"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/app"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

func TestARequestHasLimitedTimeToBeginItsAnswer(t *testing.T) {
	s := storetest.Open(t, store.Config{DataDir: t.TempDir()})
	var log strings.Builder
	e := New(Config{Store: s, Services: app.New(s, app.Config{}), Logger: slog.New(slog.NewTextHandler(&log, nil))}).(*echo.Echo)
	stuck := func(c echo.Context) error {
		<-c.Request().Context().Done()
		return c.Request().Context().Err()
	}
	e.GET("/api/stuck", stuck)
	e.GET("/stuck", stuck)
	e.GET("/api/download", func(c echo.Context) error {
		c.Response().WriteHeader(http.StatusOK)
		time.Sleep(time.Hour)
		if err := c.Request().Context().Err(); err != nil {
			return err
		}
		_, err := io.WriteString(c.Response(), "the end")
		return err
	})

	synctest.Test(t, func(t *testing.T) {
		if answer := ask(t, e, "GET", "/api/download", nil); answer.Body.String() != "the end" || log.Len() > 0 {
			t.Errorf("got %q, and logged %q", answer.Body, &log)
		}
		for _, path := range []string{"/api/stuck", "/stuck"} {
			answer := ask(t, e, "GET", path, nil)
			if answer.Code != http.StatusServiceUnavailable || answer.Header().Get("Retry-After") == "" ||
				!strings.Contains(answer.Body.String(), "did not finish in time") || !strings.Contains(log.String(), "route="+path) {
				t.Errorf("%s: got %d %s, and logged %q", path, answer.Code, answer.Body, &log)
			}
		}
	})
}

func TestOnlyTrustedProxiesNameTheClient(t *testing.T) {
	front := Front{Proxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}}
	for _, test := range []struct {
		peer      string
		forwarded []string
		want      string
	}{
		{"192.0.2.1:80", []string{"198.51.100.1"}, "192.0.2.1"},
		{"127.0.0.1:80", []string{"198.51.100.1"}, "127.0.0.1"},
		{"10.0.0.1:80", nil, "10.0.0.1"},
		{"10.0.0.1:80", []string{"192.0.2.1, unknown"}, "10.0.0.1"},
		{"10.0.0.1:80", []string{"198.51.100.1, 192.0.2.1,10.0.0.2"}, "192.0.2.1"},
		{"10.0.0.1:80", []string{"10.9.9.9", "192.0.2.1:4711"}, "192.0.2.1"},
		{"[::ffff:10.0.0.1]:80", []string{"[2001:db8::1]:4711"}, "2001:db8::1"},
	} {
		r := &http.Request{RemoteAddr: test.peer, Header: http.Header{"X-Forwarded-For": test.forwarded}}
		if got := front.clientAddress(r); got != test.want {
			t.Errorf("%s forwarding for %q: got %s, want %s", test.peer, test.forwarded, got, test.want)
		}
	}
}
