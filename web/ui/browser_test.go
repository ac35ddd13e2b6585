package ui_test

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/app"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
	"github.com/backstitch-bpm/backstitch/web"
	"github.com/backstitch-bpm/backstitch/web/ui"
)

const password = "a long enough password"

// site is a running server.
type site struct {
	web.Config
	t      *testing.T
	server *httptest.Server
}

func eachSite(t *testing.T, test func(t *testing.T, s *site)) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		db := storetest.Open(t, cfg)
		s := &site{t: t, Config: web.Config{Store: db, Services: app.New(db, app.Config{})}}
		s.server = httptest.NewTLSServer(web.New(s.Config))
		t.Cleanup(s.server.Close)
		test(t, s)
	})
}

func (s *site) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// addUser returns the secret of a sign-in link for the new user.
func (s *site) addUser(name string, role accounts.Role, groups ...string) string {
	s.t.Helper()
	_, err := s.Accounts.CreateUser(s.t.Context(), accounts.NewUser{Name: name, Role: role, Groups: groups, Password: password})
	s.check(err)
	link, err := s.Accounts.SignInLink(s.t.Context(), name)
	s.check(err)
	return link
}

// browser keeps cookies and the CSRF token of its latest page. It follows no redirect.
type browser struct {
	*site
	client *http.Client
	header http.Header
	csrf   string
}

func (s *site) stranger() *browser {
	jar, err := cookiejar.New(nil)
	s.check(err)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	client := &http.Client{Transport: s.server.Client().Transport, Jar: jar, CheckRedirect: stay}
	b := &browser{site: s, client: client, header: http.Header{}}
	b.get("/sign-in")
	return b
}

// signedIn returns the browser of a new user who is named after the role.
func (s *site) signedIn(role accounts.Role, groups ...string) *browser {
	b := s.stranger()
	b.get(ui.SignInPath(s.addUser(string(role), role, groups...), "")).goesTo("/")
	return b
}

func (b *browser) get(path string) page { return b.send(http.MethodGet, path, nil) }

// post sends a form of alternating names and values.
func (b *browser) post(path string, pairs ...string) page {
	form := url.Values{"_csrf": {b.csrf}}
	for i := 0; i < len(pairs); i += 2 {
		form.Set(pairs[i], pairs[i+1])
	}
	return b.send(http.MethodPost, path, form)
}

var csrfInput = regexp.MustCompile(`name="_csrf" value="(\w+)"`)

func (b *browser) send(method, path string, form url.Values) page {
	return b.sendBody(method, path, "application/x-www-form-urlencoded", strings.NewReader(form.Encode()))
}

func (b *browser) sendBody(method, path, contentType string, sent io.Reader) page {
	request, err := http.NewRequestWithContext(b.t.Context(), method, b.server.URL+path, sent)
	b.check(err)
	request.Header = b.header.Clone()
	request.Header.Set("Content-Type", contentType)
	response, err := b.client.Do(request)
	b.check(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	b.check(err)
	if match := csrfInput.FindSubmatch(body); match != nil {
		b.csrf = string(match[1])
	}
	return page{t: b.t, Response: response, html: string(body)}
}

type page struct {
	*http.Response
	t    *testing.T
	html string
}

func (p page) is(status int, texts ...string) {
	p.t.Helper()
	if p.StatusCode != status {
		p.t.Errorf("%s %s: got %d, want %d", p.Request.Method, p.Request.URL.Path, p.StatusCode, status)
	}
	for _, text := range texts {
		if !strings.Contains(p.html, text) {
			p.t.Errorf("%s lacks %q:\n%s", p.Request.URL.Path, text, p.html)
		}
	}
}

func (p page) goesTo(path string) {
	p.t.Helper()
	if got := p.Header.Get("Location"); got != path {
		p.t.Errorf("%s: got %d to %q, want a redirect to %q", p.Request.URL.RequestURI(), p.StatusCode, got, path)
	}
}
