package ui

import (
	"errors"
	"fmt"
	"slices"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// review is a plan with the present state of its case.
type review struct {
	progress
	plan cases.Plan
	// irreversible are the rows that make the plan infeasible.
	irreversible []obstacle
}

// obstacle is an irreversible execution that a plan would undo or interrupt.
type obstacle struct {
	casefile.PlanRow
	// unpinnable says why the execution cannot be kept, or is empty if it can.
	unpinnable string
}

func (h *handler) loadReview(c echo.Context) (r review, err error) {
	id, n := numbered(c)
	if r.plan, err = h.cases.Plan(c.Request().Context(), actor(c), id, n); err != nil {
		return r, err
	}
	if r.progress, err = h.loadProgress(c, id); err != nil {
		return r, err
	}
	for _, row := range slices.Concat(r.plan.Undo, r.plan.Redo, r.plan.Interrupt) {
		if !row.Irreversible || slices.ContainsFunc(r.irreversible, func(o obstacle) bool { return o.Execution == row.Execution }) {
			continue
		}
		o := obstacle{PlanRow: row}
		if r.plan.Status == casefile.Proposed && actor(c).May(accounts.Recover) {
			if o.unpinnable, err = h.whyNotPinned(c, r.plan, row.Execution); err != nil {
				return r, err
			}
		}
		r.irreversible = append(r.irreversible, o)
	}
	return r, nil
}

func (h *handler) whyNotPinned(c echo.Context, plan cases.Plan, execution int) (string, error) {
	req, err := requestOf(plan, execution)
	if err == nil {
		_, err = h.cases.Preview(c.Request().Context(), actor(c), plan.Case, plan.Incident, req)
	}
	if refusal, refused := errors.AsType[*problem.Error](err); refused {
		return refusal.Message, nil
	}
	return "", err
}

func (h *handler) showPlan(c echo.Context) error {
	r, err := h.loadReview(c)
	if err != nil {
		return err
	}
	return show(c, planPage(r, form{}))
}

// refusePlan shows the plan as it is after the refusal, since that is often because it went stale.
func (h *handler) refusePlan(c echo.Context, refusal error) error {
	r, err := h.loadReview(c)
	if err != nil {
		return err
	}
	return refuse(c, refusal, func(f form) templ.Component { return planPage(r, f) })
}

func (r review) address() string { return r.pathTo("plans", *r.plan.ID) }

func (r review) incidentIsOpen() bool { return slices.Contains(r.state.OpenIncidents, r.plan.Incident) }

func (r review) needsFourEyes() bool { return r.Process.Definition().Approval == process.FourEyes }

func (r review) mayApprove(a accounts.Actor) bool {
	return a.May(accounts.Recover) && (!r.needsFourEyes() || r.plan.ProposedBy != a.Name)
}

// consequence says in a sentence or two what approval does.
func (r review) consequence() string {
	p := r.plan
	text := fmt.Sprintf("Approving undoes %s, redoes %d and keeps %d.", count(len(p.Undo), "task"), len(p.Redo), len(p.Keep))
	if p.Remedy == recovery.Cancel {
		text = fmt.Sprintf("Approving undoes %s and ends the case for good.", count(len(p.Undo), "task"))
	}
	if n := len(where(p.Undo, func(row casefile.PlanRow) bool { return row.Compensate })); n > 0 {
		text += fmt.Sprintf(" Someone must then confirm %s.", count(n, "compensation"))
	}
	return text
}
