package admin

import (
	"maps"
	"slices"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// A row names this many holders, or the greater number if the address names its resource.
const (
	fewHolders  = 5
	manyHolders = 500
)

// stock is a page of the shared resources.
type stock struct {
	kit.Paged[heldResource]
	// wanted are the resources that activities need, and that have not been set up.
	wanted []wantedResource
	// addressed is the key that the address names. isMissing says that no resource has it.
	addressed string
	isMissing bool
}

type heldResource struct {
	cases.Resource
	// holders are those that the visitor may see.
	holders []caseview.Entry[cases.Task]
}

type wantedResource struct {
	key        string
	activities []namedActivity
}

// showResources fills the form with the resource that the address names.
func (h *handler) showResources(c echo.Context) error {
	s, err := h.loadStock(c, c.QueryParam("key"))
	if err != nil {
		return err
	}
	stored, err := h.storedResource(c, s.addressed)
	if err != nil {
		return err
	}
	s.isMissing = stored == nil && s.addressed != ""
	return kit.Show(c, resourcesPage(s, resourceForm(s.addressed, stored)))
}

func (h *handler) loadStock(c echo.Context, addressed string) (stock, error) {
	s := stock{addressed: addressed}
	page, err := h.cases.Resources(c.Request().Context(), kit.Actor(c), kit.Paging(c, "after"))
	if err != nil {
		return s, err
	}
	s.Pager = kit.PagerOf(c, "after", page.Next)
	for _, r := range page.Items {
		holders, err := h.holders(c, r, r.Key == addressed)
		if err != nil {
			return s, err
		}
		s.Items = append(s.Items, heldResource{r, holders})
	}
	s.wanted, err = h.wantedResources(c)
	return s, err
}

func (h *handler) holders(c echo.Context, r cases.Resource, many bool) ([]caseview.Entry[cases.Task], error) {
	if r.InUse == 0 {
		return nil, nil
	}
	limit := fewHolders
	if many {
		limit = manyHolders
	}
	tasks, err := h.cases.Holders(c.Request().Context(), kit.Actor(c), r.Key, limit)
	if err != nil {
		return nil, err
	}
	list, err := caseview.Entries(h.load, c, "after", tasks, func(t cases.Task) cases.Ref { return t.Ref })
	return list.Items, err
}

// wantedResources goes by the latest version of each process.
func (h *handler) wantedResources(c echo.Context) (wanted []wantedResource, err error) {
	processes, err := h.load.Processes(c)
	if err != nil {
		return nil, err
	}
	needs := map[string][]namedActivity{}
	for _, p := range processes {
		for _, a := range p.Process.Definition().Activities {
			for _, key := range a.Needs {
				needs[key] = append(needs[key], namedActivity{p.Value, p.Label, a.Title()})
			}
		}
	}
	missing, err := h.cases.MissingResources(c.Request().Context(), kit.Actor(c), slices.Sorted(maps.Keys(needs)))
	for _, key := range missing {
		wanted = append(wanted, wantedResource{key, needs[key]})
	}
	return wanted, err
}

// storedResource returns nil if no resource has the key.
func (h *handler) storedResource(c echo.Context, key string) (*cases.Resource, error) {
	r, err := h.cases.Resource(c.Request().Context(), kit.Actor(c), key)
	if problem.Is(err, problem.NotFound) {
		return nil, nil
	}
	return &r, err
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
