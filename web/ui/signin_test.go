package ui_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/web/ui"
)

func TestSignInAndOut(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.addUser("reader", accounts.Viewer)
		b := s.stranger()
		const signIn = "/sign-in?next=%2Fpassword"
		b.get("/password").goesTo(signIn)
		b.post(signIn, "name", "reader", "password", "wrong").is(http.StatusUnauthorized, `value="reader"`, "is wrong")

		entered := b.post(signIn, "name", "reader", "password", password)
		entered.goesTo("/password")
		session := entered.Cookies()[0]
		if !session.HttpOnly || !session.Secure || session.SameSite != http.SameSiteLaxMode {
			t.Errorf("the cookie is %v", session)
		}
		b.get("/").goesTo("/cases")

		b.post("/sign-out").goesTo("/sign-in")
		b.get("/sign-in").is(http.StatusOK, "You have signed out.")
		if strings.Contains(b.get("/sign-in").html, "You have signed out.") {
			t.Error("a flash message was shown twice")
		}
		b.client.Jar.SetCookies(entered.Request.URL, entered.Cookies())
		b.get("/password").goesTo(signIn)
	})
}

func TestSignInLink(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		link, b := ui.SignInPath(s.addUser("clerk", accounts.Worker), "/password?a=b"), s.stranger()
		b.get(link).goesTo("/password?a=b")
		b.get("/password").is(http.StatusOK, "clerk")
		b.get(link).goesTo("/password?a=b")
		s.stranger().get(link).is(http.StatusNotFound, "used already")

		for _, next := range []string{"https://example.com", "//example.com", `/\example.com`, "/\t/example.com"} {
			b.get("/sign-in?next=" + url.QueryEscape(next)).goesTo("/")
		}
	})
}

func TestWrongPasswordsAreLimited(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		s.addUser("clerk", accounts.Worker)
		s.addUser("other", accounts.Worker)
		b := s.stranger()
		for i := range 10 {
			b.header.Set("X-Forwarded-For", fmt.Sprint("192.0.2.", i))
			b.post("/sign-in", "name", "Clerk", "password", "wrong").is(http.StatusUnauthorized)
		}
		b.post("/sign-in", "name", "clerk", "password", password).is(http.StatusTooManyRequests, "try again")
		b.post("/sign-in", "name", "other", "password", password).goesTo("/")
	})
}

func TestForeignAndMalformedFormsChangeNothing(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		b := s.signedIn(accounts.Worker)
		b.post("/sign-out", "_csrf", "").is(http.StatusForbidden)
		b.post("/sign-out", "_csrf", s.stranger().csrf).is(http.StatusForbidden)
		b.post("/sign-out", "note", "a\x00").is(http.StatusBadRequest)
		b.header.Set("Sec-Fetch-Site", "cross-site")
		b.post("/sign-out").is(http.StatusForbidden, "another site")
		b.get("/password").is(http.StatusOK)
	})
}

func TestStaticFilesAreKeptAndPagesAreNot(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		b := s.stranger()
		missing := b.get("/nowhere")
		missing.is(http.StatusNotFound, "<h1>Not found</h1>")
		if missing.Header.Get("Cache-Control") != "no-store" || missing.Header.Get("Content-Security-Policy") == "" {
			t.Errorf("a page has the headers %v", missing.Header)
		}
		style := b.get(regexp.MustCompile(`/static/[^"]+\.css`).FindString(missing.html))
		style.is(http.StatusOK, "--accent")
		if !strings.Contains(style.Header.Get("Cache-Control"), "immutable") {
			t.Errorf("a static file has the headers %v", style.Header)
		}
	})
}
