package caseview

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/where"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

const (
	maxConditions = 8
	// linkedBytes is the longest value that goes into a link.
	linkedBytes = 200
)

// comparison is one way to test a field. Its form takes the field's key, and then any value.
type comparison struct {
	name, label, form string
	needs             operand
}

type operand int

const (
	noOperand operand = iota
	valueOperand
	textOperand
)

var comparisons = []comparison{
	{"is", "is", "%s == %s", valueOperand},
	{"not", "is not", "%s != %s", valueOperand},
	{"above", "is above or after", "%s > %s", valueOperand},
	{"from", "is at least", "%s >= %s", valueOperand},
	{"below", "is below or before", "%s < %s", valueOperand},
	{"through", "is at most", "%s <= %s", valueOperand},
	{"contains", "contains", "%s.contains(%s)", textOperand},
	{"starts", "starts with", "%s.startsWith(%s)", textOperand},
	{"empty", "has no value", "%s == null", noOperand},
	{"given", "has a value", "%s != null", noOperand},
}

// condition is the controls of one comparison, by its number from 1.
type condition int

func (n condition) field() string      { return fmt.Sprintf("if.%d.field", n) }
func (n condition) comparison() string { return fmt.Sprintf("if.%d.test", n) }
func (n condition) value() string      { return fmt.Sprintf("if.%d.value", n) }

// Conditions is the part of a form that chooses among the cases of its process by
// their data: a few comparisons of a field with a value, and an expression. All must hold.
type Conditions struct {
	// Data is what they come to. It must not be used if there is a Refusal.
	Data    where.Data
	Refusal error

	form     url.Values
	fields   []versioning.Field
	versions int // 0 until a process is chosen
}

// Conditions reads them from a form, which names the process in the control "definition".
func (l *Loader) Conditions(c echo.Context, f kit.Form) (Conditions, error) {
	ctx, definition := c.Request().Context(), f.Get("definition")
	cs := Conditions{form: f.Values}
	cs.Data = where.Data{Where: strings.TrimSpace(kit.PlainLines(f.Get("where"))), DefinitionVersion: kit.Number(f.Get("definition_version"))}
	p, latest, err := l.catalog.Process(ctx, definition, 0)
	if version := cs.Data.DefinitionVersion; err == nil && version > 0 && version < latest {
		p, err = l.catalog.ProcessAt(ctx, definition, version)
	}
	if err == nil {
		cs.fields, cs.versions = kit.Where(Subject{Process: p}.AllFields(), isComparable), latest
	} else if !problem.Is(err, problem.NotFound) {
		return cs, err
	}
	// The expression is checked alone, so that a fault has the position at which it was typed.
	if _, err := l.finder.Compile(ctx, definition, cs.Data); err != nil && problem.From(err) == nil {
		return cs, err
	} else if cs.Refusal = err; err == nil {
		cs.Data.Where, cs.Refusal = cs.expression()
	}
	return cs, nil
}

func isComparable(f versioning.Field) bool {
	return f.Type != versioning.Table && process.IsNameable(f.Key)
}

func (cs Conditions) used() (used []condition) {
	for n := condition(1); n <= maxConditions; n++ {
		if cs.form.Get(n.field())+cs.form.Get(n.value()) != "" {
			used = append(used, n)
		}
	}
	return used
}

// shown are those in use, and one to fill in.
func (cs Conditions) shown() []condition {
	used := cs.used()
	for n := condition(1); n <= maxConditions && cs.versions > 0; n++ {
		if !slices.Contains(used, n) {
			return append(used, n)
		}
	}
	return used
}

// AreSet reports whether they narrow anything, or were meant to.
func (cs Conditions) AreSet() bool { return cs.Data != where.Data{} || len(cs.used()) > 0 }

// Query returns them as the parameters of another page with the same controls.
func (cs Conditions) Query() url.Values {
	names, query := []string{"definition", "definition_version", "where"}, url.Values{}
	for _, n := range cs.used() {
		names = append(names, n.field(), n.comparison(), n.value())
	}
	for _, name := range names {
		if text := cs.form.Get(name); text != "" {
			query.Set(name, text)
		}
	}
	return query
}

func (cs Conditions) expression() (string, error) {
	var clauses []string
	for _, n := range cs.used() {
		clause, err := cs.clause(n)
		if err != nil {
			return "", err
		}
		clauses = append(clauses, clause)
	}
	switch typed := cs.Data.Where; {
	case len(clauses) == 0:
		return typed, nil
	case strings.Contains(typed, "//"): // a comment would take the bracket along
		clauses = append(clauses, "("+typed+"\n)")
	case typed != "":
		clauses = append(clauses, "("+typed+")")
	}
	return strings.Join(clauses, " && "), nil
}

func (cs Conditions) fieldOf(n condition) (versioning.Field, bool) {
	i := slices.IndexFunc(cs.fields, func(f versioning.Field) bool { return f.Key == cs.form.Get(n.field()) })
	if i < 0 {
		return versioning.Field{}, false
	}
	return cs.fields[i], true
}

func (cs Conditions) clause(n condition) (string, error) {
	refuse := func(control, format string, args ...any) (string, error) {
		return "", problem.InField(problem.InvalidRequest, control, format, args...)
	}
	field, known := cs.fieldOf(n)
	i := slices.IndexFunc(comparisons, func(c comparison) bool { return c.name == cmp.Or(cs.form.Get(n.comparison()), "is") })
	typed := strings.TrimSpace(cs.form.Get(n.value()))
	switch {
	case !known:
		return refuse(n.field(), "Choose one of the process’s fields, or clear this condition.")
	case i < 0:
		return refuse(n.comparison(), "Choose one of the comparisons.")
	case comparisons[i].needs == noOperand:
		return fmt.Sprintf(comparisons[i].form, field.Key), nil
	case typed == "":
		return refuse(n.value(), "Give a value to compare “%s” with.", field.Title())
	case field.Type == versioning.File:
		return refuse(n.comparison(), "“%s” is a file, so it only has a value or has none.", field.Title())
	case comparisons[i].needs == textOperand:
		if !slices.Contains([]versioning.Type{versioning.Text, versioning.Choice, versioning.JSON}, field.Type) {
			return refuse(n.comparison(), "“%s” is not text, so choose another comparison.", field.Title())
		}
		return fmt.Sprintf(comparisons[i].form, field.Key, strconv.Quote(typed)), nil
	}
	literal, err := literalFor(field, typed)
	if err != nil {
		return refuse(n.value(), "“%s” %v.", field.Title(), err)
	}
	return fmt.Sprintf(comparisons[i].form, field.Key, literal), nil
}

// literalFor reads what was typed as a value of a field. Its error completes a sentence that begins with the field's name.
func literalFor(field versioning.Field, typed string) (string, error) {
	switch field.Type {
	case versioning.Boolean:
		typed = cmp.Or(map[string]string{"yes": "true", "no": "false"}[strings.ToLower(typed)], typed)
	case versioning.Integer:
		field.Type = versioning.Decimal
	case versioning.DateTime:
		if typed = kit.WithZone(typed); !strings.Contains(typed, ":") {
			field.Type = versioning.Date
		}
	case versioning.JSON:
		if !json.Valid([]byte(typed)) || strings.IndexAny(typed, "[{") == 0 {
			field.Type = versioning.Text
		}
	}
	v, err := field.Parse(typed)
	literal, _ := process.Literal(v)
	return literal, err
}

// SameValuePath is the address of the list of the cases in which a field has a value, or "" if
// there can be none. latest is the version of the process whose fields that list offers.
func (s Subject) SameValuePath(latest *process.Process, field versioning.Field, v versioning.Value) string {
	literal, hasLiteral := process.Literal(v)
	offered, isOffered := latest.Schema().Field(field.Key)
	_, declared := s.Schema().Field(field.Key)
	if !declared || !isComparable(field) || !hasLiteral || v.IsNull() || len(literal) > linkedBytes {
		return ""
	}
	query, text, first := url.Values{"definition": {s.Ref.Definition}}, v.String(), condition(1)
	fitsControl := text != "" && text == strings.TrimSpace(text) && !strings.ContainsFunc(text, unicode.IsControl)
	if typed, err := literalFor(offered, text); isOffered && fitsControl && err == nil && typed == literal {
		query.Set(first.field(), field.Key)
		query.Set(first.value(), text)
	} else {
		query.Set("where", field.Key+" == "+literal)
	}
	return "/cases?" + query.Encode()
}

func comparisonOptions() []kit.Option {
	options := make([]kit.Option, len(comparisons))
	for i, c := range comparisons {
		options[i] = kit.Option{Value: c.name, Label: c.label}
	}
	return options
}

// fieldOptions keeps a field that the process lacks, since dropping it would widen the selection unseen.
func (cs Conditions) fieldOptions(n condition) []kit.Option {
	options := []kit.Option{{Label: "None"}}
	for _, f := range cs.fields {
		options = append(options, kit.Option{Value: f.Key, Label: f.Title()})
	}
	if _, known := cs.fieldOf(n); !known && cs.form.Get(n.field()) != "" {
		options = append(options, kit.Option{Value: cs.form.Get(n.field()), Label: cs.form.Get(n.field())})
	}
	return options
}

func (cs Conditions) versionOptions() []kit.Option {
	options := []kit.Option{{Label: "Any"}}
	if chosen := cs.Data.DefinitionVersion; chosen > cs.versions {
		options = append(options, kit.Option{Value: strconv.Itoa(chosen), Label: strconv.Itoa(chosen)})
	}
	for version := cs.versions; version > 0; version-- {
		options = append(options, kit.Option{Value: strconv.Itoa(version), Label: strconv.Itoa(version)})
	}
	return options
}

// suggestedValues returns the few values that a field can have, or nil.
func suggestedValues(f versioning.Field) []string {
	if f.Type == versioning.Boolean {
		return []string{"Yes", "No"}
	}
	return f.Options
}

func valuesID(key string) string { return "values-of-" + key }
