package api

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

// route describes one operation.
type route struct {
	id, summary string
	// path is the method and the path below the prefix, such as "GET /cases".
	path string
	// need is checked before the request is read, so that a caller who may not
	// use a route learns nothing else about it. The service checks again.
	need accounts.Permission
	// status is that of a success; 200 if it is left out.
	status int
}

// anyRole is the need of a route on which the service shows each caller only what is theirs.
const anyRole = accounts.ReadDefinitions

const needKey = "need"

type response[T any] struct {
	Status int
	Body   T
}

// handle adds a route that answers with what call returns.
func handle[In, Out any](a *api, r route, call func(context.Context, accounts.Actor, *In) (Out, error)) {
	method, path, _ := strings.Cut(r.path, " ")
	op := huma.Operation{
		OperationID: r.id, Summary: r.summary, Method: method, Path: prefix + path,
		Description:   "Roles: " + rolesThatMay(r.need) + ".",
		Tags:          []string{strings.Split(path, "/")[1]},
		DefaultStatus: cmp.Or(r.status, http.StatusOK),
		Metadata:      map[string]any{needKey: r.need},
		// The server bounds the size and the time of every request.
		MaxBodyBytes: -1, BodyReadTimeout: -1,
	}
	if method == http.MethodPost && op.Path != UploadPath {
		op.Parameters = []*huma.Param{{
			Name: idempotencyHeader, In: "header", Schema: &huma.Schema{Type: huma.TypeString},
			Description: "For 24 hours, the same key from the same caller gets the first answer again and changes nothing.",
		}}
	}
	huma.Register(a.huma, op, func(ctx context.Context, in *In) (*response[Out], error) {
		actor, _ := ctx.Value(actorKey{}).(accounts.Actor)
		answer := &response[Out]{Status: op.DefaultStatus}
		run := func() (_ any, err error) {
			answer.Body, err = call(ctx, actor, in)
			if varying, ok := any(answer.Body).(interface{ outcome() (int, bool) }); ok {
				var provisional bool
				if answer.Status, provisional = varying.outcome(); provisional {
					return nil, err
				}
			}
			return answer.Body, err
		}
		var err error
		if preview, ok := any(in).(interface{ storesNothing() bool }); ok && preview.storesNothing() {
			answer.Status = http.StatusOK
			_, err = run()
		} else {
			err = a.once(ctx, caseOf(in), run)
		}
		if err != nil {
			return nil, a.failure(ctx, r.id, err)
		}
		return answer, nil
	})
}

func rolesThatMay(need accounts.Permission) string {
	var roles []string
	for _, role := range accounts.Roles() {
		if (accounts.Actor{Role: role}).May(need) {
			roles = append(roles, string(role))
		}
	}
	return strings.Join(roles, ", ")
}

// caseOf returns the case in a request's path, or "".
func caseOf(in any) string {
	if field := reflect.ValueOf(in).Elem().FieldByName("CaseID"); field.IsValid() {
		return field.String()
	}
	return ""
}

// orZero is for a body that may be left out.
func orZero[T any](body *T) (zero T) {
	if body == nil {
		return zero
	}
	return *body
}
