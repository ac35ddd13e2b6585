package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/sso"
	"github.com/backstitch-bpm/backstitch/web/ui"
)

type oidcFlags struct {
	Issuer       string `placeholder:"URL" help:"Offer sign-in through this OpenID Connect provider, beside passwords."`
	ClientID     string `name:"client-id" placeholder:"ID" help:"This server's id at the provider."`
	ClientSecret string `placeholder:"SECRET" help:"Its secret, unless it is a public client. Prefer the variable: others can see a flag."`
	Name         string `default:"single sign-on" help:"What the sign-in page calls the provider."`
	NewRole      string `default:"none" enum:"none,viewer,worker,operator" help:"The role of someone who signs in for the first time: one of ${enum}. The default, none, turns them away."`
}

func (f oidcFlags) check() error {
	if (f.Issuer == "") != (f.ClientID == "") {
		return errors.New("give both --oidc-issuer and --oidc-client-id, or neither")
	}
	if f.Issuer == "" {
		return nil
	}
	// Whoever can alter the provider's answers can sign in as anyone.
	issuer, err := url.Parse(f.Issuer)
	if err != nil || issuer.Host == "" ||
		(issuer.Scheme != "https" && (issuer.Scheme != "http" || !isLoopback(issuer.Hostname()))) {
		return errors.New("--oidc-issuer must be an https URL, or an http one on loopback")
	}
	return nil
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// provider returns nil if none is configured.
func (f oidcFlags) provider(s server) *sso.Provider {
	if f.Issuer == "" {
		return nil
	}
	cfg := sso.Config{
		Issuer: f.Issuer, ClientID: f.ClientID, ClientSecret: f.ClientSecret,
		Name: f.Name, RedirectURL: s.url + ui.CallbackPath,
	}
	if f.NewRole != "none" {
		cfg.NewRole = accounts.Role(f.NewRole)
	}
	return sso.New(cfg, s.Logger)
}

// publicFlags is embedded by every command that prints a link.
type publicFlags struct {
	PublicURL string `name:"public-url" placeholder:"URL" help:"Where browsers find the server, if that is not the address that it listens on."`
}

func (f publicFlags) check() error {
	address, err := url.Parse(f.PublicURL)
	if f.PublicURL != "" && (err != nil || address.Host == "" || f.or("") != address.Scheme+"://"+address.Host ||
		(address.Scheme != "http" && address.Scheme != "https")) {
		return fmt.Errorf("--public-url must be like https://backstitch.example.com, with no path, not %q", f.PublicURL)
	}
	return nil
}

func (f publicFlags) or(fallback string) string {
	return cmp.Or(strings.TrimSuffix(f.PublicURL, "/"), fallback)
}
