package casefile_test

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/codec"
	"github.com/backstitch-bpm/backstitch/internal/casefile/engine"
	"github.com/backstitch-bpm/backstitch/internal/seeded"
	"github.com/backstitch-bpm/backstitch/process"
)

func TestMain(m *testing.M) { seeded.Run(m, 400) }

// failer is what testing.T and rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func ok(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func must[T any](v T, err error) func(failer) T {
	return func(t failer) T {
		t.Helper()
		ok(t, err)
		return v
	}
}

func same[T any](t failer, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func compile(t failer, def process.Definition) *process.Process {
	t.Helper()
	p := must(process.Compile(def))(t)
	if errs := p.Check().Errors(); len(errs) > 0 {
		t.Fatalf("%v", errs)
	}
	return p
}

var noon = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)

func begin(t failer, p *process.Process, fields casefile.Input) *casefile.Case {
	t.Helper()
	c := codec.NewCase("c", p).As(casefile.Stamp{Actor: "clerk", OccurredAt: noon, RecordedAt: noon})
	identity := casefile.Identity{Definition: p.Definition().Key, DefinitionVersion: 1, Driver: casefile.Server}
	ok(t, c.Begin(identity, fields))
	return c
}

func follow(t failer, p *process.Process) *casefile.Case {
	c := codec.NewCase("c", p).As(casefile.Stamp{Actor: "engine", OccurredAt: noon, RecordedAt: noon})
	ok(t, engine.Of(c).Begin(casefile.Identity{Key: "K", DefinitionVersion: 1, Driver: casefile.Engine}))
	return c
}

// checkLogFoldsBack stores a case's events as text and loads a second case from them.
func checkLogFoldsBack(t failer, c *casefile.Case) {
	t.Helper()
	checkEventsFoldBack(t, c, must(c.Log.Take())(t))
}

// blankLike returns a case into which the log of another can be folded. That must have begun on version 1.
func blankLike(t failer, c *casefile.Case) *casefile.Case {
	blank := codec.NewCase(c.ID, must(c.Definitions.Find(1))(t))
	blank.Definitions.Catalog = c.Definitions.Catalog
	return blank
}

func checkEventsFoldBack(t failer, c *casefile.Case, events []casefile.Event) {
	t.Helper()
	ok(t, c.Validate())
	loaded, erased := blankLike(t, c), blankLike(t, c)
	same(t, "a copy of the case", describe(must(c.Copier.Copy())(t)), describe(c))
	var listed lists
	for _, e := range events {
		fact, payload, err := codec.Encode(e)
		ok(t, err)
		stored := must(codec.DecodeIn(loaded, e.Seq, e.Fact.Type(), fact, payload))(t)
		stored.Seq, stored.Stamp = e.Seq, e.Stamp
		if loaded.Run == nil {
			ok(t, loaded.Fold(stored))
			listed = listsOf(t, loaded)
		} else {
			listed.fold(t, loaded, stored)
		}
		outlined := must(codec.DecodeIn(erased, e.Seq, e.Fact.Type(), fact, ""))(t)
		outlined.Seq, outlined.Stamp, outlined.Payload = e.Seq, e.Stamp, e.Payload.Outline()
		ok(t, erased.Fold(outlined))
	}
	same(t, "the outline that an erasure would leave", outline(erased), outline(c))
	same(t, "the case loaded from its log", describe(loaded), describe(c))
	same(t, "the rows that its events have written", listed, listsOf(t, loaded))
}

func outline(c *casefile.Case) []string {
	lines := []string{fmt.Sprint(c.Status(), len(c.Incidents.Open), len(c.Queue))}
	for _, s := range c.Run.Steps() {
		lines = append(lines, fmt.Sprint(s.ID, s.Node(), s.State, s.Acted, s.Reached()))
	}
	for _, e := range c.Executions {
		lines = append(lines, fmt.Sprint(e.Node(), e.State, e.Assignee, e.StartedAt, e.EndedAt, c.EffectKey(e)))
	}
	for _, in := range c.Incidents.All {
		lines = append(lines, fmt.Sprint(in.Code, in.ResolvedAt, in.Outcome))
	}
	for _, p := range c.Plans.All {
		lines = append(lines, fmt.Sprint(p.Status, p.Undo, p.Redo, p.Keep, p.Givers.People()))
	}
	return lines
}

func describe(c *casefile.Case) []string {
	offers, choices := c.Offers()
	lines := []string{fmt.Sprint(c.Status(), c.Run.Document().Whole(), choices, len(c.Incidents.Open), len(c.Queue))}
	for _, offer := range offers {
		lines = append(lines, fmt.Sprint(offer.Activity, offer.Via))
	}
	for _, s := range c.Run.Steps() {
		lines = append(lines, fmt.Sprint(s.ID, s.Node(), s.State, s.Writes()))
	}
	for _, e := range c.Executions {
		lines = append(lines, fmt.Sprint(e.Node(), e.State, e.Inputs, e.Results(), c.EffectKey(e), e.Compensation))
	}
	for n, stored := range c.Versions.History.From(1) {
		lines = append(lines, fmt.Sprint(stored, c.Versions.History.Parents(n), c.Versions.All[n-1]))
	}
	for _, p := range c.Plans.All {
		lines = append(lines, fmt.Sprint(p.Status, p.Changes, p.Undo, p.Redo, p.Keep, recordOf(p)))
	}
	return lines
}
