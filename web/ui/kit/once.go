package kit

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/repeats"
)

// PageField has a random token of the page that a form is on. Two forms with
// the same token, address and content are one form that was sent twice.
const PageField = "_page"

// once gives a repeat of a form the answer that the form got the first time.
// A refusal changes nothing, so it is not remembered.
func (vs *Visits) once(action echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		ctx := c.Request().Context()
		form, err := identifyForm(c)
		if err != nil {
			return err
		}
		if form == nil {
			return action(c)
		}
		for {
			isFirst, err := vs.Repeats.Begin(ctx, form)
			if err != nil {
				return err
			}
			if isFirst {
				return vs.answerFirst(c, form, action)
			}
			if err := vs.answerRepeat(c, form); !errors.Is(err, repeats.ErrNotSent) {
				return err
			}
		}
	}
}

// onceAcrossSignOut is for a form that ends its own sign-in, as a new password does. Its repeat comes from a stranger.
func (vs *Visits) onceAcrossSignOut(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if c.Request().Method != http.MethodPost || Actor(c).ID != "" || requireOwnForm(c.Request()) != nil {
			return next(c)
		}
		form, err := identifyForm(c)
		if err != nil || form == nil {
			return next(c)
		}
		first, err := vs.firstAnswer(c, form)
		if err != nil || first.Status != http.StatusSeeOther {
			return next(c)
		}
		return first.send(c)
	}
}

func (vs *Visits) answerFirst(c echo.Context, form repeats.Form, action echo.HandlerFunc) error {
	c.Response().Before(func() {
		if c.Response().Status < http.StatusBadRequest {
			SetCookie(c, sentCookie, sentPages(c))
		}
	})
	given, err := record(c, action)

	// If the answer cannot be stored, this request still has it, and a repeat is told that it is unknown.
	ctx, cancel := afterwards(c)
	defer cancel()
	if given.changedNothing() {
		_ = vs.Repeats.Forget(ctx, form)
	} else if encoded, errEncode := json.Marshal(given); errEncode == nil {
		_ = vs.Repeats.Finish(ctx, form, encoded)
	}
	return err
}

// sentPages names the pages whose typed text has arrived. A form that was sent anew has been on several.
func sentPages(c echo.Context) string { return strings.Join(Posted(c).Values[PageField], ".") }

func (vs *Visits) answerRepeat(c echo.Context, form repeats.Form) error {
	first, err := vs.firstAnswer(c, form)
	switch {
	case errors.Is(err, repeats.ErrNoAnswer), err == nil && first.isUnknown():
		return askAboutRepeat(c)
	case err != nil:
		return err
	case first.Status != http.StatusSeeOther && first.Actor != Actor(c).ID:
		return problem.New(problem.Forbidden, "this form has already been sent by someone else")
	default:
		return first.send(c)
	}
}

func (vs *Visits) firstAnswer(c echo.Context, form repeats.Form) (first answer, err error) {
	encoded, err := vs.Repeats.Await(c.Request().Context(), form)
	if err != nil {
		return first, err
	}
	return first, json.Unmarshal(encoded, &first)
}

// askAboutRepeat leaves it to a person whether to act again on a form whose first answer is unknown.
func askAboutRepeat(c echo.Context) error {
	held, isHeld := Hold(c.Request())
	if !isHeld {
		return problem.New(problem.Unavailable,
			"this form has been sent before, and it is not known what came of it: look first, then open its page again")
	}
	held.Values[PageField] = slices.Insert(held.Values[PageField], 0, rand.Text()) // which makes it another form
	return Render(c, http.StatusServiceUnavailable, unknownOutcomePage(held))
}

// identifyForm returns nil for a form that has no token of its page.
func identifyForm(c echo.Context) (repeats.Form, error) {
	r := c.Request()
	if r.PostForm.Get(PageField) == "" {
		return nil, nil
	}
	content := maps.Clone(r.PostForm)
	content.Del(RevisionField) // a draft that is saved between two clicks changes it
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "%q %q", r.URL.RequestURI(), content.Encode()) // a hash takes every write
	if r.MultipartForm == nil {
		return hash.Sum(nil), nil
	}
	for _, name := range slices.Sorted(maps.Keys(r.MultipartForm.File)) {
		file, err := Uploaded(c, name)
		if err != nil {
			return nil, err
		}
		_, _ = fmt.Fprintf(hash, " %q %x", name, sha256.Sum256(file))
	}
	return hash.Sum(nil), nil
}
