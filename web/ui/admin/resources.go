package admin

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// stock is a page of the shared resources.
type stock struct {
	kit.Paged[cases.Resource]
	// missing is the key that the address names, if no resource has it.
	missing string
}

func (h *handler) loadStock(c echo.Context) (stock, error) {
	page, err := h.cases.Resources(c.Request().Context(), kit.Actor(c), kit.Paging(c, "after"))
	return stock{Paged: kit.Paged[cases.Resource]{Items: page.Items, Pager: kit.PagerOf(c, "after", page.Next)}}, err
}

// showResources fills the form with the resource that the address names.
func (h *handler) showResources(c echo.Context) error {
	s, err := h.loadStock(c)
	if err != nil {
		return err
	}
	r := cases.Resource{Key: c.QueryParam("key"), Capacity: 1, Available: true}
	if r.Key != "" {
		switch found, err := h.cases.Resource(c.Request().Context(), kit.Actor(c), r.Key); {
		case problem.Is(err, problem.NotFound):
			s.missing = r.Key
		case err != nil:
			return err
		default:
			r = found
		}
	}
	f := kit.Form{Values: url.Values{"key": {r.Key}, "capacity": {strconv.Itoa(r.Capacity)}, "available": {strconv.FormatBool(r.Available)}}}
	return kit.Show(c, resourcesPage(s, f))
}

func (h *handler) saveResource(c echo.Context) error {
	r, refusal := h.putResource(c, kit.Posted(c))
	if refusal == nil {
		kit.Flash(c, "Saved %.200s.", r.Key)
		return kit.Redirect(c, "/resources")
	}
	s, err := h.loadStock(c)
	if err != nil {
		return err
	}
	return kit.Refuse(c, refusal, func(f kit.Form) templ.Component { return resourcesPage(s, f) })
}

func (h *handler) putResource(c echo.Context, f kit.Form) (cases.Resource, error) {
	capacity, err := strconv.Atoi(strings.TrimSpace(f.Get("capacity")))
	if err != nil {
		return cases.Resource{}, problem.InField(problem.InvalidRequest, "capacity", "The capacity must be a whole number.")
	}
	change := cases.ResourceChange{Capacity: &capacity, Available: new(f.Get("available") == "true")}
	return h.cases.PutResource(c.Request().Context(), kit.Actor(c), strings.TrimSpace(f.Get("key")), change)
}

func resourceStatus(r cases.Resource) kit.StatusWord {
	switch {
	case !r.Available:
		return kit.StatusWord{Label: "Unavailable", Tone: kit.Danger}
	case r.InUse >= r.Capacity:
		return kit.StatusWord{Label: "None free", Tone: kit.Warning}
	default:
		return kit.StatusWord{Label: strconv.Itoa(r.Capacity-r.InUse) + " free", Tone: kit.Success}
	}
}
