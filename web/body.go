package web

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"

	"golang.org/x/sync/semaphore"

	"github.com/backstitch-bpm/backstitch/internal/problem"
)

const (
	maxBody = 10 << 20
	// smallBody costs no more than a request's headers may. It needs no share of
	// the memory for bodies, so large uploads cannot crowd out everyday requests.
	smallBody = 64 << 10
)

var errTooLarge = problem.New(problem.TooLarge, "The request is over the limit of 10 MB.")

// takeBody reads the body into memory and puts it back into the request, so no
// handler can fail to read it. The caller releases what is held, also after an error.
func takeBody(r *http.Request, memory *semaphore.Weighted) (held int64, err error) {
	var body []byte
	switch length := r.ContentLength; {
	case length == 0:
		return 0, nil
	case length > maxBody:
		return 0, refuseUnread(r, errTooLarge)
	case length > 0:
		if length > smallBody {
			if !memory.TryAcquire(length) {
				return 0, refuseUnread(r, errOverloaded)
			}
			held = length
		}
		body = make([]byte, length)
		_, err = io.ReadFull(r.Body, body)
	default: // of unknown length, so it may be of the greatest
		body, err = io.ReadAll(io.LimitReader(r.Body, smallBody+1))
		if err == nil && len(body) > smallBody {
			if !memory.TryAcquire(maxBody) {
				return 0, refuseRest(r, errOverloaded)
			}
			held = maxBody
			body, err = io.ReadAll(io.LimitReader(io.MultiReader(bytes.NewReader(body), r.Body), maxBody+1))
		}
	}
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return held, problem.New(problem.RequestTimeout, "The request's body did not arrive in time.")
	case err != nil:
		return held, problem.New(problem.BadRequest, "The request's body was cut off.")
	case len(body) > maxBody:
		return held, refuseRest(r, errTooLarge)
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	return held, nil
}

// maxSkipped bounds how much of a refused body is read and thrown away.
const maxSkipped = 4 * maxBody

// refuseUnread does not ask for a body that the client has offered to hold back.
func refuseUnread(r *http.Request, refusal error) error {
	if r.Header.Get("Expect") != "" || r.ContentLength > maxSkipped {
		return refusal
	}
	return refuseRest(r, refusal)
}

// refuseRest skips what is left of a body. Many clients read nothing until they
// have sent everything, and would see a broken pipe in place of the refusal.
func refuseRest(r *http.Request, refusal error) error {
	_, _ = io.CopyN(io.Discard, r.Body, maxSkipped) // the answer is the same if this fails
	return refusal
}
