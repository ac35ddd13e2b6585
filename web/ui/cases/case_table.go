package cases

import (
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/web/ui/document"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

func (h *handler) downloadTable(c echo.Context) error {
	s, state, err := h.load.Case(c, kit.Param(c, "case"))
	if err != nil {
		return err
	}
	return document.SendCSV(c, s.AllFields(), state.Fields)
}
