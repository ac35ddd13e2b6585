package accounts

import (
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

func TestUsersAndTokensShareTheirNames(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		s := New(storetest.Open(t, cfg))
		if _, err := s.CreateToken(t.Context(), "Orders", Engine, nil); err != nil {
			t.Fatal(err)
		}
		if _, err := s.CreateUser(t.Context(), NewUser{Name: "orders", Role: Worker, Passwordless: true}); !problem.Is(err, problem.AlreadyExists) {
			t.Errorf("a user with a token's name: %v", err)
		}
	})
}
