package document

import (
	"net/url"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// Mount adds the addresses at which scripts ask how a text can be read: controls.js about a value, and grid.js about rows.
func Mount(user kit.Routes) {
	user.PostRepeatable("/readings", showQuestion)
	user.PostRepeatable("/files/rows", showPasted)
}

// showQuestion answers with the part of a form that asks about an ambiguous value, or with nothing.
func showQuestion(c echo.Context) error {
	asked := kit.Posted(c)
	fd := versioning.Field{Key: asked.Get("key"), Type: versioning.Type(asked.Get("type"))}
	f := kit.Form{Values: url.Values{ValueName(fd.Key): {asked.Get("text")}}}
	return kit.Show(c, readingQuestion(Editor{}, f, fd))
}

// askable returns the attributes by which controls.js knows a control whose text may be ambiguous.
func (e Editor) askable(fd versioning.Field) templ.Attributes {
	return templ.Attributes{
		"data-key": fd.Key, "data-read-as": string(fd.Type), "data-given": controlText(e.Given[fd.Key]), "autocomplete": "off",
	}
}
