package kit

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"
)

// HeldForm is a form that could not be acted on when it arrived, as after the end of a sign-in.
// It travels in the pages until it is sent again, so a stranger stores nothing.
type HeldForm struct {
	Action, Writer string
	Values         url.Values
}

// Keeper stores a held form, and returns the address at which it is
// offered again. That is empty if it has no place for such a form.
type Keeper func(echo.Context, HeldForm) (path string, err error)

// Hold returns what a request posted, unless that is nothing, a password, or from another site. It leaves files out.
func Hold(r *http.Request) (HeldForm, bool) {
	if r.Method != http.MethodPost || crossOrigin.Check(r) != nil || parseForm(r) != nil {
		return HeldForm{}, false
	}
	held := HeldForm{r.URL.RequestURI(), r.PostForm.Get(WriterField), maps.Clone(r.PostForm)}
	held.Values.Del(csrfField)
	held.Values.Del(WriterField)
	hasControls := slices.ContainsFunc(held.names(), func(name string) bool { return !isOwnField(name) })
	return held, hasControls && !held.Values.Has("password")
}

func (held HeldForm) names() []string { return slices.Sorted(maps.Keys(held.Values)) }

// texts are the values that someone may want to copy.
func (held HeldForm) texts() (texts []string) {
	for _, name := range held.names() {
		text := held.Values.Get(name)
		if g, isGrid := GridIn(text); isGrid {
			texts = append(texts, g.Lines())
		} else if strings.TrimSpace(text) != "" && !isOwnField(name) {
			texts = append(texts, ControlWords(text))
		}
	}
	return texts
}
