package ui

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// subject is the case that a page or a row is about, with the process that gives its keys their titles.
type subject struct {
	cases.Ref
	*process.Process
}

func (h *handler) subjectOf(c echo.Context, ref cases.Ref) (subject, error) {
	p, _, err := h.catalog.Process(c.Request().Context(), ref.Definition, ref.DefinitionVersion)
	return subject{ref, p}, err
}

func refOf(s cases.CaseSummary) cases.Ref {
	return cases.Ref{Case: s.ID, CaseKey: s.Key, Definition: s.Definition, DefinitionVersion: s.DefinitionVersion}
}

// loadCase returns the case with that id, to an actor who may read cases.
func (h *handler) loadCase(c echo.Context, id string) (subject, cases.Case, error) {
	state, err := h.cases.Case(c.Request().Context(), actor(c), id)
	if err != nil {
		return subject{}, state, err
	}
	s, err := h.subjectOf(c, refOf(state.CaseSummary))
	return s, state, err
}

func (s subject) processTitle() string { return s.Process.Definition().Title() }

// caseName is the key, or else the end of the id: ids made at the same time begin alike.
func (s subject) caseName() string { return cmp.Or(s.CaseKey, "#"+s.Case[max(len(s.Case)-8, 0):]) }

func (s subject) caseTitle() string { return s.processTitle() + " · " + s.caseName() }

func (s subject) path() string { return "/cases/" + url.PathEscape(s.Case) }

// pathTo is the address of one of the case's executions, incidents, plans or versions.
func (s subject) pathTo(list string, n int) string { return fmt.Sprintf("%s/%s/%d", s.path(), list, n) }

func (s subject) field(key string) versioning.Field {
	f, _ := s.Schema().Field(key)
	return f
}

func (s subject) allFields() []versioning.Field { return s.Process.Definition().Fields }

// fields returns the named fields in the definition's order. Nil names them all, as in a read or write set.
func (s subject) fields(keys []string) []versioning.Field {
	return where(s.allFields(), func(f versioning.Field) bool { return keys == nil || slices.Contains(keys, f.Key) })
}

func (s subject) storedFields(keys []string) []versioning.Field {
	return slices.DeleteFunc(s.fields(keys), versioning.Field.IsDerived)
}

// fieldsIn returns the fields that values has an entry for, any undeclared ones last.
func (s subject) fieldsIn(values versioning.Values) []versioning.Field {
	fields := where(s.allFields(), func(f versioning.Field) bool { _, has := values[f.Key]; return has })
	for _, key := range values.Keys() {
		if f, declared := s.Schema().Field(key); !declared {
			fields = append(fields, f)
		}
	}
	return fields
}

func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// numbered returns the case and the number that the address names. No item has
// the number 0, which stands for anything that is not a number.
func numbered(c echo.Context) (id string, n int) { return param(c, "case"), number(c.Param("n")) }

func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		return 0
	}
	return n
}

func can(ctx context.Context, p accounts.Permission) bool { return visitOf(ctx).actor.May(p) }

// documentFields returns the declared fields, then any that an engine has added to the document.
func (s subject) documentFields(doc versioning.Values) []versioning.Field {
	return slices.Concat(s.allFields(), where(s.fieldsIn(doc), func(f versioning.Field) bool {
		_, declared := s.Schema().Field(f.Key)
		return !declared
	}))
}
