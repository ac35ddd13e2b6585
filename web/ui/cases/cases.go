package cases

import (
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

func (h *handler) showCases(c echo.Context) error {
	page, err := h.cases.Cases(c.Request().Context(), kit.Actor(c), caseview.FilterOf(c))
	if err != nil {
		return err
	}
	list, err := caseview.Entries(h.load, c, "after", page, caseview.RefOf)
	if err != nil {
		return err
	}
	processes, err := h.load.ProcessOptions(c)
	if err != nil {
		return err
	}
	return kit.Show(c, casesPage(list, processes, kit.Queried(c)))
}
