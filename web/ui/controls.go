package ui

import (
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// fieldSection is the fields that share a heading, which may be empty.
type fieldSection struct {
	title  string
	fields []versioning.Field
}

// bySection groups fields in the order in which their sections first appear.
// Those with no section come first, so that they stand under no other's heading.
func bySection(fields []versioning.Field) []fieldSection {
	sections := []fieldSection{{}}
	for _, f := range fields {
		i := slices.IndexFunc(sections, func(s fieldSection) bool { return s.title == f.Section })
		if i < 0 {
			i, sections = len(sections), append(sections, fieldSection{title: f.Section})
		}
		sections[i].fields = append(sections[i].fields, f)
	}
	return where(sections, func(s fieldSection) bool { return len(s.fields) > 0 })
}

// control returns the control that suits a field's type. A number is typed as
// text, because a number input may round it, and so is a date, so that one can be pasted.
func (e editor) control(f form, fd versioning.Field) templ.Component {
	c := field{Name: valueName(fd.Key), Label: fd.Title(), Help: fd.Help, Required: fd.Required && e.writesAll}
	switch fd.Type {
	case versioning.Text:
		return growingField(f, c)
	case versioning.JSON:
		c.Help, c.Attrs = strings.TrimSpace(c.Help+" Plain text, a number or JSON."), templ.Attributes{"class": "code", "spellcheck": "false"}
		return textareaField(f, c)
	case versioning.Boolean:
		return selectField(f, c, []option{{Label: "Not answered"}, {Value: "true", Label: "Yes"}, {Value: "false", Label: "No"}})
	case versioning.Choice:
		options := []option{{Label: "Not chosen"}}
		for _, o := range fd.Options {
			options = append(options, option{Value: o, Label: o})
		}
		return selectField(f, c, options)
	case versioning.Integer:
		c.Attrs = templ.Attributes{"inputmode": "numeric", "autocomplete": "off"}
	case versioning.Decimal:
		c.Attrs = templ.Attributes{"inputmode": "decimal", "autocomplete": "off"}
	case versioning.Date:
		c.Attrs = templ.Attributes{"data-date": true, "placeholder": "Such as 1 March 2027", "autocomplete": "off"}
	case versioning.DateTime:
		c.Type, c.Label, c.Attrs = "datetime-local", c.Label+" (UTC)", templ.Attributes{"step": "1"}
	}
	return inputField(f, c)
}

func fieldOptions(fields []versioning.Field) []option {
	options := make([]option, len(fields))
	for i, f := range fields {
		options[i] = option{Value: f.Key, Label: f.Title()}
	}
	return options
}
