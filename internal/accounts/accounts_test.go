package accounts

import (
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

const password = "a long enough password"

// fixture is a service whose clock moves only when told to.
type fixture struct {
	*Service
	t    *testing.T
	time time.Time
}

func each(t *testing.T, test func(t *testing.T, f *fixture)) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		f := &fixture{Service: New(storetest.Open(t, cfg)), t: t, time: time.Now()}
		f.clock = func() time.Time { return f.time }
		test(t, f)
	})
}

func (f *fixture) wait(d time.Duration) { f.time = f.time.Add(d) }

func (f *fixture) ok(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) secret(secret string, err error) string {
	f.t.Helper()
	f.ok(err)
	return secret
}

func (f *fixture) refused(code problem.Code, err error) {
	f.t.Helper()
	if !problem.Is(err, code) {
		f.t.Errorf("got %v, want a refusal with %s", err, code)
	}
}

func (f *fixture) addUser(name string, role Role) {
	f.t.Helper()
	f.ok(errOf(f.CreateUser(f.t.Context(), NewUser{Name: name, Role: role, Password: password})))
}

func errOf[T any](_ T, err error) error { return err }
