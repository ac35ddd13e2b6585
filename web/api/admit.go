package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
)

type actorKey struct{}

// admit lets a request through to its route once it knows who is calling and that they may.
func (a *api) admit(hc huma.Context, next func(huma.Context)) {
	c := humaecho.UnwrapV4(hc)
	ctx, err := a.identify(c.Request(), hc.Operation())
	if err != nil {
		c.Error(err)
		return
	}
	// This is what curl sends unless it is told otherwise.
	header := c.Request().Header
	if header.Get("Content-Type") == "application/x-www-form-urlencoded" && c.Path() != UploadPath {
		header.Set("Content-Type", "application/json")
	}
	next(huma.WithContext(hc, ctx))
}

func (a *api) identify(r *http.Request, op *huma.Operation) (context.Context, error) {
	need, _ := op.Metadata[needKey].(accounts.Permission)
	actor, err := Caller(r, a.Accounts, need)
	if err != nil {
		return nil, err
	}
	return withClaim(context.WithValue(r.Context(), actorKey{}, actor), r, actor, op.DefaultStatus)
}

// Caller returns the actor whose token a request bears, and refuses one that lacks the permission.
func Caller(r *http.Request, known *accounts.Service, need accounts.Permission) (accounts.Actor, error) {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return accounts.Actor{}, problem.New(problem.Unauthenticated, "Send a token as Authorization: Bearer TOKEN. `backstitch token create` makes one.")
	}
	actor, err := known.Authenticate(r.Context(), strings.TrimSpace(secret))
	if err != nil {
		return accounts.Actor{}, err
	}
	return actor, actor.Require(need)
}
