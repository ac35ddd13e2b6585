package kit

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
)

// Form is what a form's controls hold, and why it was refused if it was. The
// zero form is blank.
type Form struct {
	url.Values
	Refusal *problem.Error
}

// Posted returns the form that the request sent.
func Posted(c echo.Context) Form { return Form{Values: c.Request().PostForm} }

// StartingWith gives a control a value, unless the form has one for it.
func (f Form) StartingWith(name, value string) Form {
	values := url.Values{name: {value}}
	maps.Copy(values, f.Values)
	return Form{values, f.Refusal}
}

// Fault returns what is wrong with a field, or "".
func (f Form) Fault(name string) string {
	if f.Refusal != nil {
		for _, cause := range f.Refusal.Causes {
			if cause.Field == name {
				return Sentence(cause.Message)
			}
		}
	}
	return f.Get(unstoredPrefix + name)
}

// Field describes one labelled control.
type Field struct {
	// Name is also the Field of the refusals that are shown beside the control.
	Name, Label, Help string
	// Type is an input's type. Empty means text.
	Type     string
	Required bool
	// Attrs are further attributes of the control, such as autocomplete.
	Attrs templ.Attributes
}

// Option is one choice of a select or a group of radio buttons.
type Option struct{ Value, Label, Help string }

// FieldID is the id of the control with that name, for links and labels.
func FieldID(name string) string { return "field-" + url.QueryEscape(name) }

// Control returns the attributes that tie a control to its label, help and fault.
func (f Form) Control(fd Field) templ.Attributes {
	id := FieldID(fd.Name)
	attrs := templ.Attributes{"id": id, "name": fd.Name, "required": fd.Required}
	var describedBy []string
	if fd.Help != "" {
		describedBy = append(describedBy, id+"-help")
	}
	if f.Fault(fd.Name) != "" {
		describedBy = append(describedBy, id+"-fault")
		attrs["aria-invalid"] = "true"
	}
	if describedBy != nil {
		attrs["aria-describedby"] = strings.Join(describedBy, " ")
	}
	maps.Copy(attrs, fd.Attrs)
	return attrs
}

// Input is control for an input element. A password is never sent back.
func (f Form) Input(fd Field) templ.Attributes {
	attrs := f.Control(fd)
	attrs["type"] = cmp.Or(fd.Type, "text")
	if fd.Type != "password" {
		attrs["value"] = f.Get(fd.Name)
	}
	return attrs
}

// RenameCauses points the causes of a refusal at other controls. An empty name points at none.
func RenameCauses(err error, rename func(field string) string) error {
	refusal := problem.From(err)
	if refusal == nil {
		return err
	}
	renamed := *refusal
	renamed.Causes = slices.Clone(refusal.Causes)
	for i, cause := range renamed.Causes {
		renamed.Causes[i].Field = rename(cause.Field)
	}
	return &renamed
}

// PlainLines undoes the CRLF that browsers send for each line break.
var PlainLines = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace
