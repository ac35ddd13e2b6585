package accounts

import (
	"reflect"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/problem"
)

func TestTokenWorksUntilRevoked(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		ctx := t.Context()
		secret := f.secret(f.CreateToken(ctx, "orders", Worker, []string{" travel", "finance", "", "travel"}))
		actor, err := f.Authenticate(ctx, secret)
		want := Actor{ID: "token:orders", Name: "orders", Role: Worker, Groups: []string{"finance", "travel"}}
		if err != nil || !reflect.DeepEqual(actor, want) {
			t.Fatalf("got %+v, %v", actor, err)
		}
		f.refused(problem.Unauthenticated, errOf(f.Authenticate(ctx, hashSecret(secret))))

		f.ok(f.RevokeToken(ctx, "orders"))
		f.refused(problem.Unauthenticated, errOf(f.Authenticate(ctx, secret)))
		f.refused(problem.AlreadyExists, errOf(f.CreateToken(ctx, "orders", Worker, nil)))
		f.refused(problem.NotFound, f.RevokeToken(ctx, "other"))
	})
}

func TestRevocationReachesOtherProcesses(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		ctx := t.Context()
		secret := f.secret(f.CreateToken(ctx, "orders", Engine, nil))
		f.ok(errOf(f.Authenticate(ctx, secret)))
		f.ok(New(f.store).RevokeToken(ctx, "orders"))
		f.ok(errOf(f.Authenticate(ctx, secret)))
		f.wait(tokenCacheLife)
		f.refused(problem.Unauthenticated, errOf(f.Authenticate(ctx, secret)))
	})
}

func TestBadTokenNamesTheField(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		for field, err := range map[string]error{
			"name":   errOf(f.CreateToken(t.Context(), "two words", Worker, nil)),
			"role":   errOf(f.CreateToken(t.Context(), "orders", "boss", nil)),
			"groups": errOf(f.CreateToken(t.Context(), "orders", Worker, []string{"a\x00"})),
		} {
			if refusal := problem.From(err); refusal == nil || refusal.Causes[0].Field != field {
				t.Errorf("a bad %s gave %v", field, err)
			}
		}
		if tokens, err := f.Tokens(t.Context()); err != nil || len(tokens) != 0 {
			t.Errorf("stored %v, %v", tokens, err)
		}
	})
}
