package ui

import (
	"cmp"
	"maps"
	"net/url"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
)

// form is what a form's controls hold, and why it was refused if it was. The
// zero form is blank.
type form struct {
	url.Values
	refusal *problem.Error
}

// posted returns the form that the request sent.
func posted(c echo.Context) form { return form{Values: c.Request().PostForm} }

// startingWith gives a control a value, unless the form has one for it.
func (f form) startingWith(name, value string) form {
	values := url.Values{name: {value}}
	maps.Copy(values, f.Values)
	return form{values, f.refusal}
}

// fault returns what is wrong with a field, or "".
func (f form) fault(name string) string {
	if f.refusal != nil {
		for _, cause := range f.refusal.Causes {
			if cause.Field == name {
				return sentence(cause.Message)
			}
		}
	}
	return ""
}

// field describes one labelled control.
type field struct {
	// Name is also the Field of the refusals that are shown beside the control.
	Name, Label, Help string
	// Type is an input's type. Empty means text.
	Type     string
	Required bool
	// Attrs are further attributes of the control, such as autocomplete.
	Attrs templ.Attributes
}

// option is one choice of a select or a group of radio buttons.
type option struct{ Value, Label, Help string }

func fieldID(name string) string { return "field-" + url.QueryEscape(name) }

// control returns the attributes that tie a control to its label, help and fault.
func (f form) control(fd field) templ.Attributes {
	id := fieldID(fd.Name)
	attrs := templ.Attributes{"id": id, "name": fd.Name, "required": fd.Required}
	var describedBy []string
	if fd.Help != "" {
		describedBy = append(describedBy, id+"-help")
	}
	if f.fault(fd.Name) != "" {
		describedBy = append(describedBy, id+"-fault")
		attrs["aria-invalid"] = "true"
	}
	if describedBy != nil {
		attrs["aria-describedby"] = strings.Join(describedBy, " ")
	}
	maps.Copy(attrs, fd.Attrs)
	return attrs
}

// input is control for an input element. A password is never sent back.
func (f form) input(fd field) templ.Attributes {
	attrs := f.control(fd)
	attrs["type"] = cmp.Or(fd.Type, "text")
	if fd.Type != "password" {
		attrs["value"] = f.Get(fd.Name)
	}
	return attrs
}
