package incidents

import (
	"cmp"
	"fmt"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/inbox"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/shape"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/web/internal/diagram"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// Only the best candidates get exact costs, and only in a case of moderate length,
// since each takes an approval on a copy of the case.
const rehearsedCandidates, rehearsedExecutions = 5, 1000

// preview is the plan that one way out would make.
type preview struct {
	// plan has no remedy if there is none, as while the page asks which value is wrong.
	plan cases.Plan
	// refused says why there is no such plan.
	refused string
	// awaitsValues says that it is for a correction whose values are yet to be typed.
	awaitsValues bool
}

// outlook is an incident with its ways out, and the preview of one.
type outlook struct {
	diagnosis
	chosen wayOut
	preview
	// isAsked says that the address names the chosen way out.
	isAsked bool
	// beta is the one that the address asks for, or empty.
	beta string
	// cancellation is the plan that a cancel would make.
	cancellation cases.Plan
	// rollbacks are the plans of the best candidates, and advisedPoints the titles of the tasks
	// that the advice goes back to. Both go by execution.
	rollbacks     map[int]cases.Plan
	advisedPoints map[int]string

	// An open incident has precedents, and a resolved one is one.
	precedents  []precedent
	asPrecedent *inbox.Precedent
}

// loadOutlook previews the way out that f names, or else the one that the page leads with.
func (h *handler) loadOutlook(c echo.Context, d diagnosis, f kit.Form) (o outlook, err error) {
	o = outlook{diagnosis: d, chosen: wayIn(f), isAsked: f.Get("remedy") != ""}
	if err := h.loadPrecedents(c, &o); err != nil || !d.isOpen() {
		return o, err
	}
	if !o.isAsked {
		o.chosen = d.leadingWay()
	}
	if !d.isCancelled() {
		if err := h.loadCosts(c, &o); err != nil {
			return o, err
		}
	}
	if plan, isRehearsed := o.rollbacks[o.chosen.point]; isRehearsed && o.chosen.is(rollbackTo(o.chosen.point)) {
		o.plan = plan
	} else if plan := o.readyPlan(); plan != nil {
		o.plan = *plan
	} else {
		o.preview, err = h.explore(c, d, o.chosen)
	}
	return o, err
}

// loadCosts adds what the lists of ways out say beyond the diagnosis.
func (h *handler) loadCosts(c echo.Context, o *outlook) error {
	cancellation, err := h.explore(c, o.diagnosis, wayOut{remedy: recovery.Cancel})
	if err != nil {
		return err
	}
	o.cancellation = cancellation.plan

	o.advisedPoints = map[int]string{}
	for _, advice := range o.incident.Advice {
		if advice.Point == 0 {
			continue
		}
		point, err := h.load.Execution(c, o.Case, advice.Point)
		if err != nil {
			return err
		}
		o.advisedPoints[advice.Point] = o.TitleFor(point.Run.Activity, point.Run.Item)
	}

	if !o.state.IfChanged || o.incident.Executions > rehearsedExecutions {
		return nil
	}
	o.rollbacks = map[int]cases.Plan{}
	for _, candidate := range o.incident.Candidates[:min(len(o.incident.Candidates), rehearsedCandidates)] {
		rollback, err := h.explore(c, o.diagnosis, rollbackTo(candidate.Execution))
		if err != nil {
			return err
		}
		if rollback.refused == "" {
			o.rollbacks[candidate.Execution] = rollback.plan
		}
	}
	return nil
}

// explore previews a way out before any of its values are known.
func (h *handler) explore(c echo.Context, d diagnosis, w wayOut) (p preview, err error) {
	if w.lacksFields() {
		return preview{awaitsValues: true}, nil
	}
	req := cases.PlanRequest{Remedy: w.remedy, Point: w.point, Fields: casefile.Input{}}
	if req.Remedy == recovery.Defer && d.hasAborted() { // it is drawn as a skip is, which needs no values yet
		req.Remedy = recovery.Skip
	}
	seen := d.asSeen(d.state.Fields)
	for _, key := range d.valuesIn(w.fields, seen) { // the present values stand in for the new ones
		if req.Fields[key], err = seen[key].MarshalJSON(); err != nil {
			return p, err
		}
	}
	p, err = previewOf(h.cases.Explore(c.Request().Context(), kit.Actor(c), d.Case, d.incident.ID, d.timed(req)))
	p.awaitsValues = w.remedy == recovery.Correct
	return p, err
}

// previewOf turns a refusal into a preview that says why.
func previewOf(plan cases.Plan, err error) (preview, error) {
	refusal := problem.From(err)
	if refusal == nil {
		return preview{plan: plan}, err
	}
	return preview{refused: kit.Sentence(refusal.Message)}, nil
}

func (p preview) hasPlan() bool { return p.plan.Remedy != "" }

func (d diagnosis) marks(p preview) map[string]diagram.Mark {
	if d.hasAborted() {
		return caseview.PlanMarks(p.plan, d.failed.Activity.Key)
	}
	return caseview.PlanMarks(p.plan, "")
}

// group names the tasks that a plan treats alike.
type group struct{ title, tasks string }

func (d diagnosis) groups(plan cases.Plan) []group {
	named := func(title string, rows []casefile.PlanRow) group {
		var tasks []string
		isNamed := map[string]bool{}
		for _, task := range d.BundleTitles(rows) {
			if !isNamed[task] {
				isNamed[task] = true
				tasks = append(tasks, task)
			}
		}
		return group{title, cmp.Or(kit.Few(tasks), "Nothing")}
	}
	groups := []group{named("Redone now", plan.Redo)}
	if plan.UndoMode == recovery.IfChanged {
		setAside := shape.Map(plan.IfChanged, func(row cases.SetAsideRow) casefile.PlanRow { return row.PlanRow })
		groups = append(groups, named("Redone only if its inputs change", setAside))
	}
	return append(groups, named("Kept", plan.Keep))
}

// cost says what a previewed plan does, or why there is none.
func (d diagnosis) cost(p preview) string {
	switch {
	case p.refused != "":
		return p.refused
	case !p.hasPlan():
		return "The plan follows from the value that is changed."
	case p.awaitsValues && len(p.plan.IfChanged) > 0:
		most := kit.Count(len(p.plan.Redo)+len(p.plan.IfChanged), "task")
		return fmt.Sprintf("This redoes at most %s and keeps %d. The new value decides the rest.", most, len(p.plan.Keep))
	default:
		return "This " + d.PlanCost(p.plan)
	}
}

func (o outlook) previewPath(w wayOut) string {
	query := w.query()
	if o.beta != "" {
		query.Set("beta", o.beta)
	}
	return o.address() + "?" + query.Encode() + "#preview"
}
