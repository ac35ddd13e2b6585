package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

func TestRescueLetsALockedOutUserIn(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		useStore(t, cfg)
		expectRun(t, "rescue owner", 1, "^$", "has no admin")
		service := accounts.New(storetest.Open(t, cfg))
		if _, err := service.CreateUser(t.Context(), accounts.NewUser{Name: "owner", Role: accounts.Viewer, Passwordless: true}); err != nil {
			t.Fatal(err)
		}
		if err := service.SetDisabled(t.Context(), "owner", true); err != nil {
			t.Fatal(err)
		}

		var out strings.Builder
		run(t.Context(), strings.Fields("rescue Owner --public-url https://example.com/"), streams{&out, t.Output()})
		link := regexp.MustCompile(`https://example\.com/sign-in/(\w+)`).FindStringSubmatch(out.String())
		if link == nil {
			t.Fatalf("no link in %q", &out)
		}
		if _, err := service.SignInByLink(t.Context(), link[1]); err != nil {
			t.Error(err)
		}
		expectRun(t, "rescue other", 1, "^$", "the admins are owner")
	})
}

func TestOIDCFlagsAreChecked(t *testing.T) {
	expectRun(t, "serve --help", 0, `(?s)BACKSTITCH_OIDC_ISSUER.*BACKSTITCH_OIDC_CLIENT_ID.*BACKSTITCH_OIDC_CLIENT_SECRET`, "^$")
	expectRun(t, "serve --oidc-client-id a", 1, "^$", "or neither")
	expectRun(t, "serve --oidc-client-id a --oidc-issuer http://example.com", 1, "^$", "https")
	expectRun(t, "serve --oidc-new-role admin", 2, "^$", "must be one of")
	expectRun(t, "serve --public-url https://example.com/path", 1, "^$", "no path")
}
