package ui

import (
	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
)

func reportOf(f form) cases.Report {
	return cases.Report{Reason: plainLines(f.Get("reason")), Suspects: f.Values["suspects"]}
}

func (h *handler) showReport(c echo.Context) error {
	s, _, err := h.loadCase(c, param(c, "case"))
	if err != nil {
		return err
	}
	return show(c, reportPage(s, form{}))
}

func (h *handler) report(c echo.Context) error {
	s, _, err := h.loadCase(c, param(c, "case"))
	if err != nil {
		return err
	}
	in, err := h.cases.Report(c.Request().Context(), actor(c), s.Case, reportOf(posted(c)))
	if err != nil {
		return refuse(c, err, func(f form) templ.Component { return reportPage(s, f) })
	}
	return redirect(c, s.pathTo("incidents", in.ID))
}
