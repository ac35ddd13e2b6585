package accounts

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/problem"
)

// race runs attempt several times at once and counts its successes.
func race(n int, attempt func(i int) error) int32 {
	var group sync.WaitGroup
	var successes atomic.Int32
	for i := range n {
		group.Go(func() {
			if attempt(i) == nil {
				successes.Add(1)
			}
		})
	}
	group.Wait()
	return successes.Load()
}

func TestSignInRefusals(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		ctx := t.Context()
		f.addUser("Clerk", Worker)
		f.ok(errOf(f.CreateUser(ctx, NewUser{Name: "guest", Role: Viewer, Passwordless: true})))
		f.refused(problem.AlreadyExists, errOf(f.CreateUser(ctx, NewUser{Name: "CLERK", Role: Admin, Password: password})))
		f.refused(problem.InvalidRequest, errOf(f.CreateUser(ctx, NewUser{Name: "other", Role: Admin})))
		for name, password := range map[string]string{"clerk": "wrong", "nobody": password, "a\x00": password, "guest": ""} {
			f.refused(problem.Unauthenticated, errOf(f.SignIn(ctx, name, password)))
		}
		f.ok(f.SetDisabled(ctx, "clerk", true))
		f.refused(problem.Unauthenticated, errOf(f.SignIn(ctx, "clerk", password)))
		f.ok(f.SetDisabled(ctx, "clerk", false))
		f.ok(errOf(f.SignIn(ctx, " cLerk ", password)))
	})
}

func TestWhatEndsASession(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		ctx := t.Context()
		for name, end := range map[string]func(name, session string) error{
			"sign-out": func(_, session string) error { return f.EndSession(ctx, session) },
			"expiry":   func(_, _ string) error { f.wait(sessionLife); return nil },
			"disable":  func(name, _ string) error { return f.SetDisabled(ctx, name, true) },
			"reset":    func(name, _ string) error { return f.SetPassword(ctx, name, password+"!") },
			"change":   func(name, _ string) error { return errOf(f.ChangePassword(ctx, name, password, password+"!")) },
		} {
			f.addUser(name, Worker)
			session := f.secret(f.SignIn(ctx, name, password))
			f.ok(f.SetAccess(ctx, withRole(name, Worker), Operator, nil))
			f.refused(problem.Changed, f.SetAccess(ctx, withRole(name, Worker), Viewer, nil))
			if actor, err := f.Session(ctx, session); err != nil || actor.ID != "user:"+name || actor.Role != Operator {
				t.Errorf("before %s: %+v, %v", name, actor, err)
			}
			f.ok(end(name, session))
			f.refused(problem.Unauthenticated, errOf(f.Session(ctx, session)))
		}
	})
}

func withRole(name string, role Role) User { return User{Actor: Actor{Name: name, Role: role}} }

func TestOneAdminRemains(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		names := []string{"a", "b", "c", "d"}
		for _, name := range names {
			f.addUser(name, Admin)
		}
		removed := race(len(names), func(i int) error {
			if i%2 == 0 {
				return f.SetDisabled(t.Context(), names[i], true)
			}
			return f.SetAccess(t.Context(), withRole(names[i], Admin), Viewer, nil)
		})
		if removed != 3 {
			t.Errorf("%d of 4 admins were removed", removed)
		}
	})
}

func TestSetupLinksCreateOneAdmin(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		ctx := t.Context()
		expired := f.secret(f.SetupLink(ctx))
		f.wait(linkLife)
		f.refused(problem.NotFound, errOf(f.SetUp(ctx, expired, "admin", password)))

		links := []string{f.secret(f.SetupLink(ctx)), f.secret(f.SetupLink(ctx))}
		f.refused(problem.NotFound, errOf(f.SignInByLink(ctx, links[0])))
		f.refused(problem.InvalidRequest, errOf(f.SetUp(ctx, links[0], "admin", "short")))
		if n := race(4, func(i int) error { return errOf(f.SetUp(ctx, links[i%2], "abcd"[i:], password)) }); n != 1 {
			t.Errorf("%d first admins", n)
		}
		if link := f.secret(f.SetupLink(ctx)); link != "" {
			t.Error("a set-up link was made although there is a user")
		}
	})
}

func TestSignInLinkWorksOnce(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		ctx := t.Context()
		f.addUser("clerk", Worker)
		link := f.secret(f.SignInLink(ctx, "clerk"))
		if n := race(4, func(int) error { return errOf(f.SignInByLink(ctx, link)) }); n != 1 {
			t.Errorf("the link worked %d times", n)
		}
		link = f.secret(f.SignInLink(ctx, "clerk"))
		f.ok(f.SetPassword(ctx, "clerk", password))
		f.refused(problem.NotFound, errOf(f.SignInByLink(ctx, link)))
	})
}
