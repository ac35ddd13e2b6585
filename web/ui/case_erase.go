package ui

import (
	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/problem"
)

func isErasable(state cases.Case) bool {
	return state.ErasedAt == nil && (state.Status == casefile.Completed || state.Status == casefile.Cancelled)
}

func (h *handler) showErase(c echo.Context) error {
	s, _, err := h.loadCase(c, param(c, "case"))
	if err != nil {
		return err
	}
	return show(c, erasePage(s, form{}))
}

func (h *handler) erase(c echo.Context) error {
	s, _, err := h.loadCase(c, param(c, "case"))
	if err != nil {
		return err
	}
	if posted(c).Get("understood") == "" {
		err = problem.InField(problem.InvalidRequest, "understood", "Tick the box to confirm the erasure.")
	} else {
		_, err = h.cases.Erase(c.Request().Context(), actor(c), s.Case)
	}
	if err != nil {
		return refuse(c, err, func(f form) templ.Component { return erasePage(s, f) })
	}
	flash(c, "Erased %.200s.", s.caseName())
	return redirect(c, s.path())
}
