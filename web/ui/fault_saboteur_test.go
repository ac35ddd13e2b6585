package ui_test

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/app"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
	"github.com/backstitch-bpm/backstitch/web"
)

// saboteur is a site whose statements can be made to fail.
type saboteur struct {
	*provider
	faults   *storetest.Faults
	database storetest.Raw
}

func sabotaged(t *testing.T, test func(t *testing.T, s saboteur)) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		faults := new(storetest.Faults)
		cfg.Intercept = faults.Intercept
		db := storetest.Open(t, cfg)
		s := &site{t: t, Config: web.Config{
			Store: db, Services: app.New(db, app.Config{}), Logger: slog.New(slog.DiscardHandler),
		}}
		test(t, saboteur{s.useProvider(accounts.Worker), faults, storetest.OpenRaw(t, cfg)})
	})
}

// attempt is something that a person does in a browser.
type attempt struct {
	browser *browser
	do      func() page
}

func (b *browser) posting(path string, pairs ...string) attempt {
	return attempt{b, func() page { return b.post(path, pairs...) }}
}

// failInTurn makes an attempt once for each statement that can fail, from the same rows and
// cookies. It must change all that it does with no fault, or change nothing and say that
// it failed. If only the answer is lost, a repeat may start a session and do no more.
func (s saboteur) failInTurn(a attempt) error {
	before, restoreRows, restoreCookies := s.database.Tables(), s.database.Save(), a.browser.saveCookies()
	success := a.do().StatusCode
	whole := s.changesSince(before)
	if success >= http.StatusBadRequest || len(whole) == 0 {
		return fmt.Errorf("with no fault the answer is %d, and the changes are %v", success, whole)
	}

	var wrong error
	for trial := range s.faults.InTurn() {
		restoreRows()
		restoreCookies()
		var status int
		trial.Run(func() { status = a.do().StatusCode })
		made, failed := s.changesSince(before), status >= http.StatusInternalServerError
		switch {
		case failed && len(made) == 0:
		case !maps.Equal(made, whole) || (!failed && status != success):
			wrong = errors.Join(wrong, fmt.Errorf("%v: the answer is %d, and it made %v of %v", trial, status, made, whole))
		case failed:
			status, made = a.do().StatusCode, s.changesSince(before)
			if status >= http.StatusInternalServerError || !maps.Equal(made.butSessions(), whole.butSessions()) {
				wrong = errors.Join(wrong, fmt.Errorf("%v: the repeat got %d, and the two made %v for %v", trial, status, made, whole))
			}
		}
	}
	return wrong
}

// changes counts the rows that went and came, such as "-1+1", in each table that has any.
// The rows themselves have random secrets.
type changes map[string]string

func (s saboteur) changesSince(before map[string][]string) changes {
	missing := func(rows, from []string) int {
		return len(slices.DeleteFunc(slices.Clone(rows), func(row string) bool { return slices.Contains(from, row) }))
	}
	found := changes{}
	for table, rows := range s.database.Tables() {
		if !slices.Equal(rows, before[table]) {
			found[table] = fmt.Sprintf("-%d+%d", missing(before[table], rows), missing(rows, before[table]))
		}
	}
	return found
}

func (c changes) butSessions() changes {
	rest := maps.Clone(c)
	delete(rest, "sessions")
	return rest
}

func (b *browser) saveCookies() (restore func()) {
	address, err := url.Parse(b.server.URL)
	b.check(err)
	cookies := b.client.Jar.Cookies(address)
	return func() {
		jar, err := cookiejar.New(nil)
		b.check(err)
		jar.SetCookies(address, cookies)
		b.client.Jar = jar
	}
}
