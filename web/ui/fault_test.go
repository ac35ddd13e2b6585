package ui_test

import (
	"html"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
	"github.com/backstitch-bpm/backstitch/web/ui"
)

// accountCommands are the routes that change something which the API cannot.
// Each prepares an empty site, and returns what a person then does there.
var accountCommands = map[string]func(p *provider) attempt{
	"POST/set-up/:secret": func(p *provider) attempt {
		link, err := p.Accounts.SetupLink(p.t.Context())
		p.check(err)
		return p.stranger().posting("/set-up/"+link, "name", "owner", "password", password, "repeat", password)
	},
	"POST/sign-in": func(p *provider) attempt {
		p.addUser("clerk", accounts.Worker)
		return p.stranger().posting("/sign-in", "name", "clerk", "password", password)
	},
	"POST/resume": func(p *provider) attempt {
		p.addUser("clerk", accounts.Worker)
		return p.stranger().posting("/resume", "to", "/cases/new", "held", "key=a", "name", "clerk", "password", password)
	},
	"GET/sign-in/:secret": func(p *provider) attempt {
		link, b := p.addUser("clerk", accounts.Worker), p.stranger()
		return attempt{b, func() page { return b.get(ui.SignInPath(link, "")) }}
	},
	"GET/oidc/callback": func(p *provider) attempt {
		b := p.stranger()
		return attempt{b, func() page { return p.signIn(b, claims{"sub": "1"}) }}
	},
	"POST/oidc/connect": func(p *provider) attempt {
		b := p.signedIn(accounts.Worker)
		return attempt{b, func() page {
			offer := b.post("/oidc/connect")
			if link := regexp.MustCompile(`href="(http://[^"]+)"`).FindStringSubmatch(offer.html); link != nil {
				return b.get(p.grant(html.UnescapeString(link[1]), claims{"sub": "1"}))
			}
			return offer
		}}
	},
	"POST/sign-out": func(p *provider) attempt {
		b := p.signedIn(accounts.Worker, "clerks")
		b.post(b.startTask(p.invoice(), "enter")+"/draft", "value.note", "Half done")
		return b.posting("/sign-out")
	},
	"POST/password": func(p *provider) attempt {
		return p.signedIn(accounts.Worker).posting("/password", "current", password, "password", password+"!", "repeat", password+"!")
	},

	"POST/accounts/new-user":             byAdmin("/accounts/new-user", "name", "clerk", "role", "worker", "password", password),
	"POST/accounts/users/:name/access":   byAdmin("/accounts/users/worker/access", "role", "viewer", "groups", "audit"),
	"POST/accounts/users/:name/password": byAdmin("/accounts/users/worker/password", "password", password+"!"),
	"POST/accounts/users/:name/disable":  byAdmin("/accounts/users/worker/disable"),
	"POST/accounts/groups":               byAdmin("/accounts/groups", "name", "worker", "group", "audit"),
	"POST/accounts/new-token":            byAdmin("/accounts/new-token", "name", "orders", "role", "engine"),
	"POST/accounts/users/:name/enable": func(p *provider) attempt {
		p.addUser("clerk", accounts.Worker)
		p.check(p.Accounts.SetDisabled(p.t.Context(), "clerk", true))
		return p.signedIn(accounts.Admin).posting("/accounts/users/clerk/enable")
	},
	"POST/accounts/users/:name/disconnect": func(p *provider) attempt {
		p.signIn(p.stranger(), claims{"sub": "1", "email": "clerk@example.com", "email_verified": true})
		return p.signedIn(accounts.Admin).posting("/accounts/users/clerk@example.com/disconnect")
	},
	"POST/accounts/tokens/:name/revoke": func(p *provider) attempt {
		_, err := p.Accounts.CreateToken(p.t.Context(), "orders", accounts.Engine, nil)
		p.check(err)
		return p.signedIn(accounts.Admin).posting("/accounts/tokens/orders/revoke")
	},

	"POST/cases/:case/executions/:n/draft": func(p *provider) attempt {
		b := p.signedIn(accounts.Worker, "clerks")
		return b.posting(b.startTask(p.invoice(), "enter")+"/draft", "value.note", "Half done")
	},
	"POST/cases/:case/executions/:n/draft/discard": func(p *provider) attempt {
		b := p.signedIn(accounts.Worker, "clerks")
		form := b.startTask(p.invoice(), "enter")
		b.post(form+"/draft", "value.note", "Half done")
		return b.posting(form + "/draft/discard")
	},
}

// byAdmin posts a form on a site where a worker is signed in too.
func byAdmin(path string, pairs ...string) func(*provider) attempt {
	return func(p *provider) attempt {
		p.signedIn(accounts.Worker)
		return p.signedIn(accounts.Admin).posting(path, pairs...)
	}
}

func TestEveryStatementOfTheAccountCommandsFails(t *testing.T) {
	sabotaged(t, func(t *testing.T, s saboteur) {
		empty := s.database.Save()
		for route, prepare := range accountCommands {
			empty()
			if err := s.failInTurn(prepare(s.provider)); err != nil {
				t.Errorf("%s: %v", route, err)
			}
		}
	})
}

func TestANewPasswordLeavesItsUserSignedInWhateverFails(t *testing.T) {
	sabotaged(t, func(t *testing.T, s saboteur) {
		a := accountCommands["POST/password"](s.provider)
		restoreRows, restoreCookies := s.database.Save(), a.browser.saveCookies()
		for trial := range s.faults.InTurn() {
			restoreRows()
			restoreCookies()
			trial.Run(func() { a.do() })
			if status := a.browser.get("/password").StatusCode; status != http.StatusOK && trial.Fault != storetest.LostCommitAck {
				t.Errorf("%v: their page then answers %d", trial, status)
			}
		}
	})
}

// TestNoFormEscapesTheFaults takes the routes from the router, so a new one cannot be left out.
func TestNoFormEscapesTheFaults(t *testing.T) {
	sameAsTheAPI := []string{"cases", "batches", "definitions", "resources", "webhooks", "files"}
	changeNothing := []string{"readings"}
	eachSite(t, func(t *testing.T, s *site) {
		s.useProvider("")
		for _, r := range slices.DeleteFunc(s.routes(), isAPI) {
			if r.Method == http.MethodPost && accountCommands[r.Method+r.Path] == nil && !slices.Contains(slices.Concat(sameAsTheAPI, changeNothing), strings.Split(r.Path, "/")[1]) {
				t.Errorf("accountCommands lacks %s%s", r.Method, r.Path)
			}
		}
	})
}
