package cases

import (
	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

func (h *handler) showReport(c echo.Context) error {
	s, _, err := h.load.Case(c, kit.Param(c, "case"))
	if err != nil {
		return err
	}
	return kit.Show(c, reportPage(s, kit.Form{}))
}

func (h *handler) report(c echo.Context) error {
	s, _, err := h.load.Case(c, kit.Param(c, "case"))
	if err != nil {
		return err
	}
	in, err := h.cases.Report(c.Request().Context(), kit.Actor(c), s.Case, caseview.ReportOf(kit.Posted(c)))
	if err != nil {
		return kit.Refuse(c, err, func(f kit.Form) templ.Component { return reportPage(s, f) })
	}
	return kit.Redirect(c, s.PathTo("incidents", in.ID))
}
