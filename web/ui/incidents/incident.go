package incidents

import (
	"maps"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// The ranking shows some candidates, and holds more for its script to bring
// forward. The rollback page has every execution.
const shownCandidates, sentCandidates = 20, 200

// diagnosis is an incident with what its pages show around it.
type diagnosis struct {
	caseview.Subject
	state    cases.Case
	incident cases.Incident
	// failed is the execution that the incident is about, or nil.
	failed *caseview.Execution
	plans  []cases.Plan
}

func (h *handler) loadDiagnosis(c echo.Context, beta string) (d diagnosis, err error) {
	ctx := c.Request().Context()
	id, n := caseview.Numbered(c)
	if d.incident, err = h.cases.Incident(ctx, kit.Actor(c), id, n, beta); err != nil {
		return d, err
	}
	if d.Subject, d.state, err = h.load.Case(c, id); err != nil {
		return d, err
	}
	if d.incident.Execution != nil {
		failed, err := h.load.Execution(c, id, *d.incident.Execution)
		if err != nil {
			return d, err
		}
		d.failed = &failed
	}
	for _, number := range d.incident.Plans[max(len(d.incident.Plans)-kit.PageSize, 0):] {
		plan, err := h.cases.Plan(ctx, kit.Actor(c), id, number)
		if err != nil {
			return d, err
		}
		d.plans = append(d.plans, plan)
	}
	return d, nil
}

func (h *handler) showIncident(c echo.Context) error {
	f, status := kit.Queried(c), http.StatusOK
	beta := askedBeta(f)
	d, err := h.loadDiagnosis(c, beta)
	if problem.Is(err, problem.InvalidRequest) {
		beta, f.Refusal, status = "", problem.From(err), problem.InvalidRequest.Status()
		d, err = h.loadDiagnosis(c, "")
	}
	if err != nil {
		return err
	}
	o, err := h.loadOutlook(c, d, f)
	if err != nil {
		return err
	}
	o.beta = beta
	return kit.Render(c, status, incidentPage(o, f))
}

func (d diagnosis) address() string { return d.PathTo("incidents", d.incident.ID) }

func (d diagnosis) isOpen() bool { return d.incident.Status == cases.IncidentOpen }

func (d diagnosis) isCancelled() bool { return d.state.Status == casefile.Cancelled }

// is reports whether the server itself opened the incident with that code.
func (d diagnosis) is(code casefile.ServerCode) bool {
	return d.incident.ByServer && d.incident.Code == string(code)
}

// timed has a request undo only what changes, if the case can take that.
func (d diagnosis) timed(req cases.PlanRequest) cases.PlanRequest {
	if d.state.IfChanged {
		req.Undo = recovery.IfChanged
	}
	return req
}

func (d diagnosis) hasAborted() bool {
	return d.failed != nil && d.failed.Run.State == recovery.Aborted
}

// asSeen returns the document, by cell, with the values that the failed execution read, which later work may have overwritten.
// Those that have changed under an irreversible execution are as it would read them now.
func (d diagnosis) asSeen(doc versioning.Values) versioning.Values {
	seen := versioning.Values{}
	seen.Write(d.Schema().Flatten(doc))
	overlay := func(key string, v versioning.Value) {
		if p, isOfTable := d.Schema().Path(key); !isOfTable || (p.IsCell() && hasRow(seen, p)) {
			seen.Write(versioning.Values{key: v})
		}
	}
	for key, v := range d.readWhole() {
		overlay(key, v)
	}
	for _, change := range d.incident.Changes {
		overlay(change.Field, change.After)
	}
	return seen
}

func hasRow(cells versioning.Values, p versioning.Path) bool {
	return !cells[versioning.CellKey(p.Table.Key, p.Row, p.Table.RowKey)].IsNull()
}

// readWhole returns what the failed execution read, by cell, but for the fields of which it was given only a part.
func (d diagnosis) readWhole() versioning.Values {
	if d.failed == nil {
		return nil
	}
	read := maps.Clone(d.Schema().Flatten(d.failed.Run.Inputs))
	for _, key := range d.failed.Activity.Reads {
		if whole, _, isPart := d.Schema().PartOf(key); isPart {
			delete(read, whole)
		}
	}
	return read
}

// provisional names those of the values of asSeen that rest on a guess.
func (d diagnosis) provisional() []string {
	if d.failed == nil {
		return d.state.Provisional
	}
	return casefile.ProvisionalAsRead(d.state.Provisional, d.readWhole(), d.failed.Run.ProvisionalInputs)
}
