// Package sso asks an OpenID Connect provider who someone is, by the
// authorization code flow with PKCE, a state and a nonce.
package sso

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
)

const timeout = 10 * time.Second

// Config describes a provider, and this server as its client.
type Config struct {
	Issuer, ClientID, ClientSecret string
	// RedirectURL is where the provider sends the browser back to.
	RedirectURL string
	// Name is what people call the provider.
	Name string
	// NewRole is the role of someone who signs in for the first time. Empty turns them away.
	NewRole accounts.Role
}

// Provider is safe for concurrent use.
type Provider struct {
	Config
	log        *slog.Logger
	client     *http.Client
	discovered atomic.Pointer[oidc.Provider]
}

// New makes no request, so a server can start while its provider is down.
func New(cfg Config, log *slog.Logger) *Provider {
	return &Provider{Config: cfg, log: log, client: &http.Client{Timeout: timeout}}
}

// Attempt holds the secrets of one sign-in. The browser keeps them meanwhile, so any replica can finish it.
type Attempt struct{ State, Nonce, Verifier string }

// Begin returns a new attempt, and the address at which the person proves who they are.
func (p *Provider) Begin(ctx context.Context) (Attempt, string, error) {
	found, err := p.discover(ctx)
	if err != nil {
		return Attempt{}, "", err
	}
	a := Attempt{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	return a, p.oauth(found).AuthCodeURL(a.State, oidc.Nonce(a.Nonce), oauth2.S256ChallengeOption(a.Verifier)), nil
}

// Finish checks what the browser brought back, and returns whom the provider vouches for.
func (p *Provider) Finish(ctx context.Context, a Attempt, state, code string) (none accounts.Identity, err error) {
	if !same(a.State, state) {
		return none, problem.New(problem.Unauthenticated, "that sign-in has expired, or began in another browser: try again")
	}
	if code == "" {
		return none, problem.New(problem.Unauthenticated, "the sign-in was cancelled or refused at %s", p.Name)
	}
	found, err := p.discover(ctx)
	if err != nil {
		return none, err
	}
	answer, err := p.oauth(found).Exchange(oidc.ClientContext(ctx, p.client), code, oauth2.VerifierOption(a.Verifier))
	if err != nil {
		return none, p.distrust(ctx, err)
	}
	raw, _ := answer.Extra("id_token").(string)
	token, err := found.Verifier(&oidc.Config{ClientID: p.ClientID}).Verify(ctx, raw)
	if err != nil {
		return none, p.distrust(ctx, err)
	}
	var claims struct {
		Email    string `json:"email"`
		Verified any    `json:"email_verified"` // some providers send a string
		Party    string `json:"azp"`
	}
	switch err := token.Claims(&claims); {
	case err != nil:
		return none, p.distrust(ctx, err)
	case !same(a.Nonce, token.Nonce):
		return none, p.distrust(ctx, "the ID token has another nonce")
	case claims.Party != "" && claims.Party != p.ClientID:
		return none, p.distrust(ctx, "the ID token was issued to another client")
	case token.Subject == "" || len(token.Subject) > 255 || strings.ContainsRune(token.Subject, 0):
		return none, p.distrust(ctx, "the ID token has no usable subject")
	}
	id := accounts.Identity{Issuer: p.Issuer, Subject: token.Subject}
	if claims.Verified == true || claims.Verified == "true" {
		id.Email = claims.Email
	}
	return id, nil
}

// discover reads the provider's description when it is first needed, and again after each failure.
func (p *Provider) discover(ctx context.Context) (*oidc.Provider, error) {
	if found := p.discovered.Load(); found != nil {
		return found, nil
	}
	found, err := oidc.NewProvider(oidc.ClientContext(ctx, p.client), p.Issuer)
	if err != nil {
		p.log.WarnContext(ctx, "OpenID Connect provider not reached", "error", err)
		return nil, problem.New(problem.Unavailable, "there is no answer from %s: try again later, or use a password", p.Name)
	}
	p.discovered.Store(found)
	return found, nil
}

func (p *Provider) oauth(found *oidc.Provider) *oauth2.Config {
	return &oauth2.Config{
		ClientID: p.ClientID, ClientSecret: p.ClientSecret, RedirectURL: p.RedirectURL,
		Endpoint: found.Endpoint(), Scopes: []string{oidc.ScopeOpenID, "email"},
	}
}

// distrust tells the log why an answer was not accepted, and the visitor only that it was not.
func (p *Provider) distrust(ctx context.Context, why any) error {
	p.log.WarnContext(ctx, "OpenID Connect sign-in refused", "error", why)
	return problem.New(problem.Unauthenticated, "the answer from %s could not be verified: try again, or ask an admin", p.Name)
}

func same(want, got string) bool {
	return want != "" && subtle.ConstantTimeCompare([]byte(want), []byte(got)) == 1
}
