package cases

import (
	"context"
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/engine"
	"github.com/backstitch-bpm/backstitch/internal/projection"
	"github.com/backstitch-bpm/backstitch/internal/shape"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// CaseSummary is what every answer about a case has.
type CaseSummary struct {
	ID                string          `json:"id"`
	Key               string          `json:"key"`
	Definition        string          `json:"definition"`
	DefinitionVersion int             `json:"definition_version"`
	Driver            casefile.Driver `json:"driver" enum:"server,engine"`
	Status            casefile.Status `json:"status" enum:"active,halted,compensating,resuming,paused,completed,cancelled"`
	StartedAt         time.Time       `json:"started_at"`
}

// Case is one run of a definition, with its document.
type Case struct {
	CaseSummary
	Version int               `json:"version" doc:"The document's latest version."`
	Fields  versioning.Values `json:"fields,omitzero" required:"false" doc:"The document. A field with no value is left out. Empty for a worker, and absent from a minimal answer."`

	ErasedAt *time.Time `json:"erased_at,omitempty" doc:"When its values and notes were erased."`

	Ready                []string `json:"ready" doc:"The activities that can start."`
	Choices              []Choice `json:"choices" doc:"The branches that can be taken although no activity comes first on them."`
	PendingCompensations []int    `json:"pending_compensations" doc:"Executions, in the order in which they are compensated."`
	OpenIncidents        []int    `json:"open_incidents"`

	Parent        *Parent  `json:"parent,omitempty" doc:"The call that it was started for. A worker is not told."`
	ReopenedCalls []int    `json:"reopened_calls,omitempty" doc:"The calls that have committed, and whose children are unfinished again. They pause the case."`
	StillHeldBy   *Holders `json:"still_held_by,omitempty" doc:"Once it is erased: the related cases that may still hold its values."`

	Awaited AwaitedCalls `json:"-"`

	Moves []casefile.Move `json:"migrations,omitempty" doc:"Each time that it went to another version of its definition."`

	IfChanged bool  `json:"if_changed" doc:"Its plans may have undo: if_changed. False under an engine that did not say so."`
	SetAside  []int `json:"set_aside,omitempty" doc:"The executions that are set aside."`

	Provisional []string `json:"provisional,omitempty" doc:"The fields that are a guess, or rest on one."`
	Unconfirmed []int    `json:"unconfirmed,omitempty" doc:"The deferred executions. The case cannot complete while there are any."`

	Deviations   []engine.Deviation `json:"deviations,omitempty" doc:"What its engine did that the definition does not allow for."`
	MissingEvent int                `json:"missing_event,omitempty" doc:"The caseseq that held events are waiting for."`
	Resume       *Resumption        `json:"resume,omitempty" doc:"How its engine is to go on, while the case is resuming."`
}

// Choice is a way out of a gateway that has no guards.
type Choice struct {
	Gateway string `json:"gateway"`
	To      string `json:"to"`
	Name    string `json:"name"`
}

// Ref says which case something belongs to.
type Ref struct {
	Case              string `json:"case"`
	CaseKey           string `json:"case_key"`
	Definition        string `json:"definition"`
	DefinitionVersion int    `json:"definition_version"`
}

// RefOf shows which case a row of a list belongs to.
func RefOf(r store.Ref) Ref { return Ref{r.CaseID, r.CaseKey, r.Definition, r.DefinitionVersion} }

func refTo(c *casefile.Case) Ref { return RefOf(projection.Ref(c)) }

// refIn is for something of a case that is in the terms of one of its versions.
func refIn(c *casefile.Case, edition casefile.Edition) Ref {
	ref := refTo(c)
	ref.DefinitionVersion = edition.Version
	return ref
}

// Case returns a case.
func (s *Service) Case(ctx context.Context, actor accounts.Actor, id string) (Case, error) {
	shown, err := read(ctx, s, actor, id, func(c *casefile.Case) (Case, error) { return showCase(c, actor), nil })
	if err != nil {
		return shown, err
	}
	if shown.ErasedAt != nil {
		holders, err := s.family.holders(ctx, id)
		if err != nil {
			return shown, err
		}
		if len(holders.Items) > 0 || holders.More {
			shown.StillHeldBy = &holders
		}
	}
	return shown, s.family.find(ctx, shown.Parent)
}

func summarizeCase(c *casefile.Case) CaseSummary {
	return CaseSummary{
		ID: c.ID, Key: c.Key, Definition: c.Definition, DefinitionVersion: c.DefinitionVersion,
		Driver: c.Driver, Status: c.Status(), StartedAt: store.At(c.StartedAt).Time,
	}
}

// caseAfter is the answer of a command that answers with its case.
func caseAfter(ctx context.Context, c *casefile.Case, actor accounts.Actor, err error) (Case, error) {
	switch {
	case err != nil:
		return Case{}, err
	case isMinimal(ctx):
		return outlineCase(c, actor), nil
	default:
		return showCase(c, actor), nil
	}
}

type minimalKey struct{}

// Minimal has commands leave out of their answers what takes the whole case to make: its document, or an incident's diagnosis.
func Minimal(ctx context.Context) context.Context { return context.WithValue(ctx, minimalKey{}, true) }

func isMinimal(ctx context.Context) bool { return ctx.Value(minimalKey{}) != nil }

// showCase leaves the document out for a worker, who sees fields only as the inputs of a task.
func showCase(c *casefile.Case, actor accounts.Actor) Case {
	shown := outlineCase(c, actor)
	shown.Fields = versioning.Values{}
	if actor.May(accounts.ReadCases) {
		shown.Fields = c.Process.Schema().Nest(c.Run.Document().Whole())
		shown.Deviations = engine.Of(c).Deviations()
		shown.Parent, shown.Awaited = showParent(c), awaitedCalls(c)
		shown.ReopenedCalls = shape.Map(c.Calls.Reopened(), func(e *casefile.Execution) int { return e.Number })
		shown.Moves = slices.Clip(c.Definitions.Moves)
		shown.MissingEvent = engine.Of(c).Missing()
		shown.Provisional = c.Run.Guesses().Guesswork().Fields
		shown.Unconfirmed = shape.Map(c.Unconfirmed(), func(e *casefile.Execution) int { return e.Number })
		for _, s := range c.Run.Aside().Steps() {
			if s.Kind == recovery.Execution {
				shown.SetAside = append(shown.SetAside, s.Number)
			}
		}
		if c.IsReadyToResume() {
			shown.Resume = new(showResumption(c))
		}
	}
	return shown
}

func outlineCase(c *casefile.Case, actor accounts.Actor) Case {
	shown := Case{
		CaseSummary: summarizeCase(c),
		Version:     c.Versions.History.Len(), ErasedAt: shape.Optional(c.ErasedAt),
		Ready: []string{}, Choices: []Choice{}, IfChanged: c.Kept.MaySetAside(),
		PendingCompensations: shape.Map(c.Queue, func(e *casefile.Execution) int { return e.Number }),
		OpenIncidents:        shape.Map(c.Incidents.Open, func(in *casefile.Incident) int { return in.Number }),
	}
	offers, choices := c.Offers()
	for _, offer := range offers {
		if sees(actor, c.Process.Activity(offer.Activity).Group) {
			shown.Ready = append(shown.Ready, offer.Activity)
		}
	}
	for _, choice := range choices {
		if sees(actor, choice.Group) {
			shown.Choices = append(shown.Choices, Choice{choice.Gateway, choice.To, choice.Title})
		}
	}
	return shown
}
