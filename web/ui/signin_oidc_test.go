package ui_test

import (
	"html"
	"net/http"
	"regexp"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

func TestAnIdentityIsItsIssuerAndSubject(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		p := s.useProvider(accounts.Worker)
		s.addUser("admin@example.com", accounts.Admin)
		signsInAs := func(name string, about claims) {
			t.Helper()
			b := s.stranger()
			p.signIn(b, about).goesTo("/password")
			b.get("/password").is(http.StatusOK, name, ">worker<")
		}
		signsInAs("clerk@example.com", claims{"sub": "1", "email": "Clerk@example.com", "email_verified": true, "role": "admin"})
		signsInAs("clerk@example.com", claims{"sub": "1", "email": "admin@example.com", "email_verified": true})
		signsInAs(">oidc-", claims{"sub": "2", "email": "admin@example.com", "preferred_username": "admin@example.com"})
		for _, taken := range []string{"admin@example.com", "clerk@example.com"} {
			p.signIn(s.stranger(), claims{"sub": "3", "email": taken, "email_verified": true}).is(http.StatusConflict, "already an account")
		}

		s.check(s.Accounts.SetDisabled(t.Context(), "clerk@example.com", true))
		p.signIn(s.stranger(), claims{"sub": "1"}).is(http.StatusForbidden, "disabled")
		s.useProvider("").signIn(s.stranger(), claims{"sub": "2"}).is(http.StatusForbidden, "No account")
	})
}

func TestAUserConnectsTheirOwnAccount(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		p, b, admin := s.useProvider(""), s.signedIn(accounts.Operator), s.signedIn(accounts.Admin)
		connect := func(b *browser) string {
			link := regexp.MustCompile(`href="(http://[^"]+)"`).FindStringSubmatch(b.post("/oidc/connect").html)
			return p.grant(html.UnescapeString(link[1]), claims{"sub": "1"})
		}
		back := connect(b)
		b.expire()
		b.get(back).is(http.StatusUnauthorized)
		b.signInAgain("operator")
		b.get(connect(b)).goesTo("/password")
		admin.get(connect(admin)).is(http.StatusConflict)

		elsewhere := s.stranger()
		p.signIn(elsewhere, claims{"sub": "1"}).goesTo("/password")
		elsewhere.get("/password").is(http.StatusOK, ">operator<", "is connected")
		admin.post("/accounts/users/operator/disconnect").goesTo("/accounts")
		elsewhere.get("/").goesTo("/sign-in")
		p.signIn(elsewhere, claims{"sub": "1"}).is(http.StatusForbidden)
	})
}

func TestDoubtfulAnswersFromTheProviderAreRefused(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		p, b := s.useProvider(accounts.Worker), s.stranger()
		p.down.Store(true)
		b.get("/oidc/start").is(http.StatusServiceUnavailable, "no answer from Office", `type="password"`)
		p.down.Store(false)

		for name, value := range (claims{"nonce": "old", "aud": "other", "azp": "other", "iss": "https://example.com", "exp": 1, "sub": ""}) {
			about := claims{"sub": "1"}
			about[name] = value
			p.signIn(b, about).is(http.StatusUnauthorized, "could not be verified")
		}
		theirs := p.grant(s.stranger().get("/oidc/start").Header.Get("Location"), claims{"sub": "1"})
		b.get(theirs).is(http.StatusUnauthorized, "another browser")
		b.get("/oidc/start")
		b.get(theirs).is(http.StatusUnauthorized, "another browser")

		p.key = s.newKey()
		p.signIn(b, claims{"sub": "1"}).is(http.StatusUnauthorized, "could not be verified")
		b.get("/").goesTo("/sign-in")
	})
}
