package api_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/app"
	"github.com/backstitch-bpm/backstitch/internal/jobs"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
	"github.com/backstitch-bpm/backstitch/internal/webhooks"
	"github.com/backstitch-bpm/backstitch/web"
)

// site is a server on a real database, and client one caller of it.
type (
	site struct {
		web.Config
		storage store.Config
		url     string
		skew    *atomic.Int64 // added to the clock
	}
	client struct {
		*site
		t           *testing.T
		name, token string
		// saboteur, if set, makes each command fail in every way before it may succeed.
		saboteur *saboteur
	}
)

// each runs a test as an admin on each database, and then verifies the store.
func each(t *testing.T, test func(t *testing.T, admin client)) {
	t.Helper()
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		admin := client{site: serve(t, cfg, &atomic.Int64{}), t: t}.as(accounts.Admin)
		test(t, admin)
		if _, err := admin.CaseLog.Verify(t.Context(), func(id, what string) { t.Errorf("verify: case %s: %s", id, what) }); err != nil {
			t.Error(err)
		}
	})
}

func serve(t *testing.T, cfg store.Config, skew *atomic.Int64) *site {
	t.Helper()
	db := storetest.Open(t, cfg)
	now := func() time.Time { return time.Now().Add(time.Duration(skew.Load())) }
	retries := webhooks.Config{FirstRetry: 10 * time.Millisecond, Attempts: 3}
	services := app.New(db, app.Config{Now: now, Webhooks: retries})
	s := &site{Config: web.Config{Store: db, Services: services}, storage: cfg, skew: skew}
	if cfg.Intercept != nil {
		s.Logger = slog.New(slog.DiscardHandler)
	}
	server := httptest.NewServer(heldToItsDescription(t, web.New(s.Config)))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

// replica is the same caller at another server on the same database, with nothing cached.
func (c client) replica() client {
	c.site = serve(c.t, c.storage, c.skew)
	return c
}

// working has the caller's server work jobs, and so send deliveries, until the test ends.
func (c client) working() client {
	c.t.Helper()
	runner := jobs.New(c.Store, nil)
	c.WorkOn(runner)
	if err := runner.Start(c.t.Context()); err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(runner.Wait)
	return c
}

var tokens atomic.Int64

func (c client) as(role accounts.Role, groups ...string) client {
	c.t.Helper()
	c.name = fmt.Sprintf("%s-%d", role, tokens.Add(1))
	var err error
	if c.token, err = c.Accounts.CreateToken(c.t.Context(), c.name, role, groups); err != nil {
		c.t.Fatal(err)
	}
	return c
}

// send makes a request such as "GET /cases". A string body goes as it is, and any other as JSON.
func (c client) send(request string, body any, headers ...string) (int, doc) {
	c.t.Helper()
	if c.saboteur != nil && !strings.HasPrefix(request, "GET") {
		return c.saboteur.send(c, request, body, headers)
	}
	text, raw := body.(string)
	if !raw && body != nil {
		text = doc{body}.String()
	}
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequestWithContext(c.t.Context(), method, c.url+"/api/v1"+path, strings.NewReader(text))
	if err != nil {
		c.t.Fatal(err)
	}
	r.Header.Set("Authorization", "Bearer "+c.token)
	r.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		c.t.Fatal(err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		c.t.Fatal(err)
	}
	if response.StatusCode >= 400 && response.Header.Get("Content-Type") != "application/problem+json" {
		c.t.Errorf("%s: a %d of type %q", request, response.StatusCode, response.Header.Get("Content-Type"))
	}
	return response.StatusCode, parse(c.t, answer)
}

func (c client) ok(request string, body any, headers ...string) doc {
	c.t.Helper()
	status, answer := c.send(request, body, headers...)
	if status/100 != 2 {
		c.t.Fatalf("%s: %d %.500v", request, status, answer)
	}
	return answer
}

// refused expects a refusal such as "409 not_ready".
func (c client) refused(want, request string, body any, headers ...string) doc {
	c.t.Helper()
	status, answer := c.send(request, body, headers...)
	if got := fmt.Sprint(status, " ", answer.at("code")); got != want {
		c.t.Errorf("%s: got %s, want %s: %.300v", request, got, want, answer)
	}
	return answer
}

// begin stores a definition, starts a case of it, and returns the case's path.
func (c client) begin(definition, fields string) string {
	c.t.Helper()
	key := c.ok("POST /definitions", definition).at("key")
	return "/cases/" + c.ok("POST /cases", fmt.Sprintf(`{"definition": %q, "fields": %s}`, key, fields)).at("id").String()
}

// start returns the path of a new execution.
func (c client) start(path, activity string) string {
	c.t.Helper()
	return path + "/executions/" + c.ok("POST "+path+"/executions", object{"activity": activity}).at("id").String()
}

func (c client) run(path, activity, outputs string) doc {
	c.t.Helper()
	return c.ok("POST "+c.start(path, activity)+"/commit", `{"outputs": `+outputs+`}`)
}

func (c client) every(path string) (items []doc) {
	c.t.Helper()
	for page := c.ok("GET "+path, nil); ; page = c.ok("GET "+path+"&after="+page.at("next").String(), nil) {
		if items = append(items, page.at("items").list()...); page.at("next").v == nil {
			return items
		}
	}
}

type object = map[string]any

// doc is any JSON value, with its numbers as they were written.
type doc struct{ v any }

func parse(t *testing.T, text []byte) (d doc) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&d.v); err != nil {
		t.Fatalf("%v in %.200q", err, text)
	}
	return d
}

// at follows a path such as "items.0.id". A * takes the rest of the path in every item.
func (d doc) at(path string) doc {
	step, rest, more := strings.Cut(path, ".")
	var next doc
	switch v := d.v.(type) {
	case object:
		next.v = v[step]
	case []any:
		if step == "*" {
			all := []any{}
			for _, item := range d.list() {
				all = append(all, item.at(rest).v)
			}
			return doc{all}
		}
		if i, err := strconv.Atoi(step); err == nil && i < len(v) {
			next.v = v[i]
		}
	}
	if more {
		return next.at(rest)
	}
	return next
}

func (d doc) list() (items []doc) {
	all, _ := d.v.([]any)
	for _, item := range all {
		items = append(items, doc{item})
	}
	return items
}

// String is a string as it is, and anything else as JSON.
func (d doc) String() string {
	if text, ok := d.v.(string); ok {
		return text
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(d.v); err != nil {
		panic(err)
	}
	return strings.TrimSpace(text.String())
}

// has checks pairs of a path and what must be there.
func (d doc) has(t *testing.T, pairs ...string) doc {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := d.at(pairs[i]).String(); got != pairs[i+1] {
			t.Errorf("%s: got %s, want %s", pairs[i], got, pairs[i+1])
		}
	}
	return d
}

func fixture(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
