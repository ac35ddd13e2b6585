package ui

import "github.com/labstack/echo/v4"

func (h *handler) showCases(c echo.Context) error {
	page, err := h.cases.Cases(c.Request().Context(), actor(c), filterOf(c))
	if err != nil {
		return err
	}
	list, err := entries(h, c, "after", page, refOf)
	if err != nil {
		return err
	}
	processes, err := h.processOptions(c)
	if err != nil {
		return err
	}
	return show(c, casesPage(list, processes, queried(c)))
}
