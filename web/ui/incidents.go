package ui

import (
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
)

type incidentList = paged[entry[cases.IncidentSummary]]

// showIncidents pages the open and the resolved ones apart, so that no open one is buried.
func (h *handler) showIncidents(c echo.Context) error {
	lists := map[string]incidentList{}
	statuses := []string{cases.IncidentOpen, cases.IncidentResolved}
	if status := c.QueryParam("status"); status != "" {
		statuses = []string{status}
	}
	for _, status := range statuses {
		filter := filterOf(c)
		filter.Status, filter.Paging = status, paging(c, status)
		page, err := h.cases.Incidents(c.Request().Context(), actor(c), filter)
		if err != nil {
			return err
		}
		if lists[status], err = entries(h, c, status, page, func(in cases.IncidentSummary) cases.Ref { return in.Ref }); err != nil {
			return err
		}
	}
	processes, err := h.processOptions(c)
	if err != nil {
		return err
	}
	return show(c, incidentsPage(lists, processes, queried(c)))
}
