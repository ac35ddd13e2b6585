package ui

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/problem"
)

// stock is a page of the shared resources.
type stock struct {
	paged[cases.Resource]
	// missing is the key that the address names, if no resource has it.
	missing string
}

func resourcePath(key string) string { return "/resources?key=" + url.QueryEscape(key) }

func (h *handler) loadStock(c echo.Context) (stock, error) {
	page, err := h.cases.Resources(c.Request().Context(), actor(c), paging(c, "after"))
	return stock{paged: paged[cases.Resource]{page.Items, pagerOf(c, "after", page.Next)}}, err
}

// showResources fills the form with the resource that the address names.
func (h *handler) showResources(c echo.Context) error {
	s, err := h.loadStock(c)
	if err != nil {
		return err
	}
	r := cases.Resource{Key: c.QueryParam("key"), Capacity: 1, Available: true}
	if r.Key != "" {
		switch found, err := h.cases.Resource(c.Request().Context(), actor(c), r.Key); {
		case problem.Is(err, problem.NotFound):
			s.missing = r.Key
		case err != nil:
			return err
		default:
			r = found
		}
	}
	f := form{Values: url.Values{"key": {r.Key}, "capacity": {strconv.Itoa(r.Capacity)}, "available": {strconv.FormatBool(r.Available)}}}
	return show(c, resourcesPage(s, f))
}

func (h *handler) saveResource(c echo.Context) error {
	r, refusal := h.putResource(c, posted(c))
	if refusal == nil {
		flash(c, "Saved %.200s.", r.Key)
		return redirect(c, "/resources")
	}
	s, err := h.loadStock(c)
	if err != nil {
		return err
	}
	return refuse(c, refusal, func(f form) templ.Component { return resourcesPage(s, f) })
}

func (h *handler) putResource(c echo.Context, f form) (cases.Resource, error) {
	capacity, err := strconv.Atoi(strings.TrimSpace(f.Get("capacity")))
	if err != nil {
		return cases.Resource{}, problem.InField(problem.InvalidRequest, "capacity", "The capacity must be a whole number.")
	}
	change := cases.ResourceChange{Capacity: &capacity, Available: new(f.Get("available") == "true")}
	return h.cases.PutResource(c.Request().Context(), actor(c), strings.TrimSpace(f.Get("key")), change)
}

func resourceStatus(r cases.Resource) statusWord {
	switch {
	case !r.Available:
		return statusWord{"Unavailable", danger}
	case r.InUse >= r.Capacity:
		return statusWord{"None free", warning}
	default:
		return statusWord{strconv.Itoa(r.Capacity-r.InUse) + " free", success}
	}
}
