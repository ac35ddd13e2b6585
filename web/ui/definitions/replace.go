package definitions

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/definitions"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/shape"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// The fields of the form that agrees to a replacement.
const (
	agreedField  = "agreed" // a version, a space and a key
	overlayField = "stored_overlay"
	// carriedPrefix begins the name of a field that holds a file of the first form, since a browser would forget that.
	carriedPrefix = "_carried."
)

// question asks whether some processes are to be replaced.
type question struct {
	items []definitions.Replacement
	// path takes the answer, and has the page to return to without one.
	path    string
	carried map[string]string
}

// askToReplace shows what the files would replace, in a form that sends them again.
func askToReplace(c echo.Context, refusal *definitions.ReplaceError, files map[string][]byte) error {
	q := question{items: refusal.Items, path: c.Request().URL.Path, carried: map[string]string{}}
	for name, content := range files {
		packed, err := pack(content)
		if err != nil {
			return err
		}
		q.carried[carriedPrefix+name] = packed
	}
	return kit.Render(c, http.StatusConflict, replacePage(q, kit.Posted(c)))
}

// postedTerms have the service ask about all that the form has not agreed to.
func postedTerms(c echo.Context) definitions.Terms {
	f := kit.Posted(c)
	terms := definitions.Terms{
		Ask: true, Agreed: map[string]int{}, StoredOverlay: definitions.OverlayChoice(f.Get(overlayField)),
	}
	for _, agreed := range f.Values[agreedField] {
		version, key, _ := strings.Cut(agreed, " ")
		terms.Agreed[key] = kit.Number(version)
	}
	return terms
}

func agreement(r definitions.Replacement) string {
	return fmt.Sprintf("%d %s", r.Old.Version, r.New.Key)
}

// postedFile returns a file that was chosen or carried, or nil.
func postedFile(c echo.Context, name string) ([]byte, error) {
	if packed := kit.Posted(c).Get(carriedPrefix + name); packed != "" {
		return unpack(packed)
	}
	return kit.Uploaded(c, name)
}

// pack compresses a file, so that one near the limit of a request still fits as text.
func pack(content []byte) (string, error) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(content)
	err = errors.Join(err, w.Close())
	return base64.RawURLEncoding.EncodeToString(packed.Bytes()), err
}

func unpack(packed string) ([]byte, error) {
	const largest = 10 << 20
	unreadable := problem.New(problem.BadRequest, "the form could not be read; choose the file again")
	r, err := gzip.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(packed)))
	if err != nil {
		return nil, unreadable
	}
	content, err := io.ReadAll(io.LimitReader(r, largest+1))
	if err != nil || len(content) > largest {
		return nil, unreadable
	}
	return content, nil
}

func (q question) hasOverlay() bool {
	return len(kit.Where(q.items, func(r definitions.Replacement) bool { return r.Overlay != nil })) > 0
}

func activitiesInWords(def process.Definition) string {
	return fewTitles(kit.Where(def.Activities, isTask))
}

func fewTitles(activities []process.Activity) string {
	return kit.FewTitles(shape.Map(activities, process.Activity.Title), func(title string) string { return title })
}
