package incidents

import (
	"net/url"
	"slices"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/inbox"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/web/internal/diagram"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// wayOut is a remedy as the address of the incident page names it.
type wayOut struct {
	remedy recovery.Remedy
	point  int
	field  string
}

// outlook is an incident with the plan that one way out would make.
type outlook struct {
	diagnosis
	chosen wayOut
	plan   cases.Plan
	// refused says why there is no such plan.
	refused string
	// beta is the one that the address asks for, or empty.
	beta string
	// cancellation is the plan that a cancel would make.
	cancellation cases.Plan

	// An open incident has precedents, and a resolved one is one.
	precedents  []precedent
	asPrecedent *inbox.Precedent
}

// alternative is a way out that the score does not rank.
type alternative struct {
	wayOut
	title, text string
	feasible    bool
}

func (w wayOut) query() url.Values {
	query := url.Values{"remedy": {string(w.remedy)}}
	if w.point != 0 {
		query.Set("point", strconv.Itoa(w.point))
	}
	if w.field != "" {
		query.Set("field", w.field)
	}
	return query
}

// loadOutlook previews the way out that f names, or else the best candidate, or else a retry.
func (h *handler) loadOutlook(c echo.Context, d diagnosis, f kit.Form) (o outlook, err error) {
	o = outlook{diagnosis: d, chosen: wayOut{recovery.Remedy(f.Get("remedy")), kit.Number(f.Get("point")), f.Get("field")}}
	if err := h.loadPrecedents(c, &o); err != nil || !d.isOpen() {
		return o, err
	}
	if d.state.Status != casefile.Cancelled {
		cancel := cases.PlanRequest{Remedy: recovery.Cancel}
		o.cancellation, err = h.cases.Explore(c.Request().Context(), kit.Actor(c), d.Case, d.incident.ID, cancel)
		if err != nil && problem.From(err) == nil {
			return o, err
		}
	}
	if o.chosen.remedy == "" {
		o.chosen = wayOut{remedy: recovery.Retry}
		if ranked := d.incident.Candidates; len(ranked) > 0 && ranked[0].Feasible && d.state.Status != casefile.Cancelled {
			o.chosen = wayOut{remedy: recovery.Rollback, point: ranked[0].Execution}
		}
	}
	req := cases.PlanRequest{Remedy: o.chosen.remedy, Point: o.chosen.point, Fields: casefile.Input{}}
	if req.Remedy == recovery.Defer && d.hasAborted() { // it is drawn as a skip is, which needs no values yet
		req.Remedy = recovery.Skip
	}
	if key := o.chosen.field; key != "" { // what is redone does not depend on the new value
		if req.Fields[key], err = d.asSeen(d.state.Fields)[key].MarshalJSON(); err != nil {
			return o, err
		}
	}
	o.plan, err = h.cases.Explore(c.Request().Context(), kit.Actor(c), d.Case, d.incident.ID, req)
	if refusal := problem.From(err); refusal != nil {
		o.refused, err = kit.Sentence(refusal.Message), nil
	}
	return o, err
}

func (o outlook) previewPath(w wayOut) string {
	query := w.query()
	if o.beta != "" {
		query.Set("beta", o.beta)
	}
	return o.address() + "?" + query.Encode() + "#preview"
}

func (o outlook) marks() map[string]diagram.Mark {
	if o.hasAborted() {
		return caseview.PlanMarks(o.plan, o.failed.Activity.Key)
	}
	return caseview.PlanMarks(o.plan, "")
}

func (o outlook) previewTitle() string {
	if o.refused != "" {
		return "That remedy is not possible"
	}
	if i := slices.IndexFunc(o.alternatives(), func(a alternative) bool { return a.wayOut == o.chosen }); i >= 0 {
		return o.alternatives()[i].title
	}
	return o.PlanTitle(o.plan)
}

func (o outlook) alternatives() (list []alternative) {
	d := o.diagnosis
	for _, a := range d.incident.Alternatives {
		item := alternative{wayOut{remedy: a.Remedy}, "Try again", a.Reason, a.Feasible}
		if a.Remedy == recovery.Correct {
			item.field, item.title = a.Fields[0], "Correct "+d.Field(a.Fields[0]).Title()
		} else if a.RedoCount == 0 && !caseview.IsStuck(d.incident.IncidentSummary) {
			item.title = "Dismiss the incident"
		}
		if a.Feasible && a.RedoCount > 0 {
			item.text += " Redoes " + kit.Count(a.RedoCount, "task") + "."
		}
		if list = append(list, item); d.state.Status == casefile.Cancelled {
			return list // only a retry, which comes first, applies to a cancelled case
		}
	}
	if d.hasAborted() {
		text := "Count " + d.failed.Activity.Title() + " as done, with the results that you give."
		list = append(list, alternative{wayOut{remedy: recovery.Skip}, "Skip the failed task", text, true})
		text = "Go on with a guess, and confirm the real result later."
		list = append(list, alternative{wayOut{remedy: recovery.Defer}, "Defer the failed task", text, true})
	}
	return append(list, o.cancelAlternative())
}

func (o outlook) cancelAlternative() alternative {
	const text = "Undo everything and end the case for good."
	a := alternative{wayOut{remedy: recovery.Cancel}, "Cancel the case", text, true}
	if rows := caseview.IrreversibleRows(o.cancellation); len(rows) > 0 {
		a.feasible = false
		a.text += " " + o.RowTitles(rows) + " cannot be taken back."
	}
	return a
}
