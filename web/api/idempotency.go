package api

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/caselog"
	"github.com/backstitch-bpm/backstitch/internal/problem"
)

const idempotencyHeader = "Idempotency-Key"

var keyPattern = regexp.MustCompile(`^[ -~]{1,255}$`)

// withClaim notes a POST's idempotency key, with a digest of what it asks.
func withClaim(ctx context.Context, r *http.Request, caller accounts.Actor, status int) (context.Context, error) {
	key := r.Header.Get(idempotencyHeader)
	if key == "" || r.Method != http.MethodPost || r.URL.Path == UploadPath {
		return ctx, nil
	}
	if !keyPattern.MatchString(key) {
		return nil, problem.New(problem.InvalidRequest, "The Idempotency-Key must be at most 255 printable ASCII characters.")
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	if boundary := boundaryOf(r.Header.Get("Content-Type")); boundary != "" { // a client draws a new one for each try
		body = bytes.ReplaceAll(body, []byte("--"+boundary), []byte("--"))
	}
	asked := fmt.Appendf(nil, "%q %q %q\n", r.URL.RequestURI(), r.Header.Get("ce-source"), r.Header.Get("ce-id"))
	digest := sha256.Sum256(append(asked, body...))
	return caselog.WithClaim(ctx, &caselog.Claim{Caller: caller.ID, Key: key, Request: hex.EncodeToString(digest[:]), Status: status}), nil
}

// once calls run unless the request's key has been answered, and then returns a
// [replay]. A refusal is not remembered: it changed nothing, so it may be tried again.
// Nor is a nil answer.
func (a *api) once(ctx context.Context, caseID string, run func() (any, error)) error {
	claim := caselog.ClaimIn(ctx)
	if claim == nil {
		_, err := run()
		return err
	}
	if err := a.replayIfAnswered(ctx, claim); err != nil {
		return err
	}
	answer, err := run()
	if err != nil { // perhaps because its twin, sent at the same time, got there first
		return cmp.Or(a.replayIfAnswered(ctx, claim), err)
	}
	if answer == nil {
		return nil
	}
	text, err := json.Marshal(answer)
	if err != nil {
		return err
	}
	return a.CaseLog.Receipts().Remember(ctx, claim, caseID, caselog.Answer{Status: claim.Status, JSON: string(text)})
}

func (a *api) replayIfAnswered(ctx context.Context, claim *caselog.Claim) error {
	answer, err := a.CaseLog.Receipts().Earlier(ctx, claim)
	if answer != nil {
		return replay(*answer)
	}
	return err
}

// replay is a stored answer. It travels as an error because that is how a huma
// handler sends a body that is not of its own type.
type replay caselog.Answer

func (replay) Error() string                  { return "already answered" }
func (r replay) GetStatus() int               { return r.Status }
func (r replay) MarshalJSON() ([]byte, error) { return []byte(r.JSON), nil }
