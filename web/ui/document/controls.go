package document

import (
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// Section is the fields that share a heading, which may be empty.
type Section struct {
	Title  string
	Fields []versioning.Field
}

// BySection groups fields in the order in which their sections first appear.
// Those with no section come first, so that they stand under no other's heading.
func BySection(fields []versioning.Field) []Section {
	sections := []Section{{}}
	for _, f := range fields {
		i := slices.IndexFunc(sections, func(s Section) bool { return s.Title == f.Section })
		if i < 0 {
			i, sections = len(sections), append(sections, Section{Title: f.Section})
		}
		sections[i].Fields = append(sections[i].Fields, f)
	}
	return kit.Where(sections, func(s Section) bool { return len(s.Fields) > 0 })
}

// control returns the control that suits a field's type. A number is typed as
// text, because a number input may round it, and so is a date, so that one can be pasted.
func (e Editor) control(f kit.Form, fd versioning.Field) templ.Component {
	c := kit.Field{Name: ValueName(fd.Key), Label: fd.Title(), Help: fd.Help, Required: fd.Required && e.WritesAll}
	switch fd.Type {
	case versioning.Text:
		return kit.GrowingField(f, c)
	case versioning.JSON:
		c.Help = strings.TrimSpace(c.Help + " Plain text, a number or JSON.")
		c.Attrs = templ.Attributes{"class": "code", "spellcheck": "false"}
		return kit.TextareaField(f, c)
	case versioning.File:
		return fileControl(f, c)
	case versioning.Boolean:
		options := []kit.Option{{Label: "Not answered"}, {Value: "true", Label: "Yes"}, {Value: "false", Label: "No"}}
		return kit.SelectField(f, c, options)
	case versioning.Choice:
		options := []kit.Option{{Label: "Not chosen"}}
		for _, o := range fd.Options {
			options = append(options, kit.Option{Value: o, Label: o})
		}
		return kit.SelectField(f, c, options)
	}
	c.Attrs = e.askable(fd)
	switch fd.Type {
	case versioning.Integer:
		c.Attrs["inputmode"] = "numeric"
	case versioning.Decimal:
		c.Attrs["inputmode"] = "decimal"
	case versioning.Date:
		c.Attrs["data-date"], c.Attrs["placeholder"] = true, "Such as 1 March 2027"
	case versioning.DateTime:
		c.Type, c.Label, c.Attrs["step"] = "datetime-local", c.Label+" (UTC)", "1"
	}
	return kit.InputField(f, c)
}

// FieldOptions offers fields by their titles.
func FieldOptions(fields []versioning.Field) []kit.Option {
	options := make([]kit.Option, len(fields))
	for i, f := range fields {
		options[i] = kit.Option{Value: f.Key, Label: f.Title()}
	}
	return options
}
