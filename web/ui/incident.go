package ui

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// The ranking shows this many candidates, and the rollback page has every execution.
const shownCandidates = 20

// diagnosis is an incident with what its pages show around it.
type diagnosis struct {
	subject
	state    cases.Case
	incident cases.Incident
	// failed is the execution that the incident is about, or nil.
	failed *task
	plans  []cases.Plan
}

func (h *handler) loadDiagnosis(c echo.Context, beta string) (d diagnosis, err error) {
	ctx := c.Request().Context()
	id, n := numbered(c)
	if d.incident, err = h.cases.Incident(ctx, actor(c), id, n, beta); err != nil {
		return d, err
	}
	if d.subject, d.state, err = h.loadCase(c, id); err != nil {
		return d, err
	}
	if d.incident.Execution != nil {
		failed, err := h.loadTask(c, id, *d.incident.Execution)
		if err != nil {
			return d, err
		}
		d.failed = &failed
	}
	for _, number := range d.incident.Plans[max(len(d.incident.Plans)-pageSize, 0):] {
		plan, err := h.cases.Plan(ctx, actor(c), id, number)
		if err != nil {
			return d, err
		}
		d.plans = append(d.plans, plan)
	}
	return d, nil
}

func (h *handler) showIncident(c echo.Context) error {
	f, status := queried(c), http.StatusOK
	d, err := h.loadDiagnosis(c, strings.TrimSpace(f.Get("beta")))
	if problem.Is(err, problem.InvalidRequest) {
		f.refusal, status = problem.From(err), problem.InvalidRequest.Status()
		d, err = h.loadDiagnosis(c, "")
	}
	if err != nil {
		return err
	}
	return render(c, status, incidentPage(d, f))
}

func (d diagnosis) address() string { return d.pathTo("incidents", d.incident.ID) }

func (d diagnosis) isOpen() bool { return d.incident.Status == cases.IncidentOpen }

func (d diagnosis) hasAborted() bool { return d.failed != nil && d.failed.run.State == process.Aborted }

// asSeen returns the document with the values that the failed execution read, which later work may have overwritten.
func (d diagnosis) asSeen(document versioning.Values) versioning.Values {
	seen := versioning.Values{}
	if seen.Write(document); d.failed != nil {
		seen.Write(d.failed.run.Inputs)
	}
	return seen
}

// betaForm holds what was typed, or else the beta in use.
func (d diagnosis) betaForm(f form) form {
	return form{Values: url.Values{"beta": {cmp.Or(f.Get("beta"), string(d.incident.Beta))}}, refusal: f.refusal}
}

func candidateCost(c cases.Candidate) string {
	cost := "Redoes " + count(c.RedoCount, "task")
	if c.CompensationCount > 0 {
		cost += ", needs " + count(c.CompensationCount, "compensation")
	}
	return cost
}
