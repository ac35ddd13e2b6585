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

// availability words the checkbox for a merge, in which a clear one must differ from no resource at all.
var availability = map[bool]string{true: "available", false: "unavailable"}

// settingsOf returns what a form of the resource is made from, which is nothing if it is not set up.
func settingsOf(stored *cases.Resource) url.Values {
	if stored == nil {
		return url.Values{}
	}
	return url.Values{"capacity": {strconv.Itoa(stored.Capacity)}, "available": {availability[stored.Available]}}
}

func resourceForm(key string, stored *cases.Resource) kit.Form {
	f := kit.Stored(settingsOf(stored))
	f.Set("key", key)
	f.Set("available", strconv.FormatBool(stored == nil || stored.Available))
	return f.StartingWith("capacity", "1")
}

// saveResource takes the form to be made from the resource that its action's address names.
func (h *handler) saveResource(c echo.Context) error {
	f := kit.Posted(c)
	key := strings.TrimSpace(f.Get("key"))
	stored, err := h.storedResource(c, key)
	if err != nil {
		return err
	}
	refusal := mergeResource(f, stored, c.QueryParam("key") == key)
	if refusal == nil {
		refusal = h.replaceResource(c, key, stored, f)
	}
	if refusal == nil {
		kit.Flash(c, "Saved %.200s.", key)
		return kit.Redirect(c, "/resources")
	}
	s, err := h.loadStock(c, key)
	if err != nil {
		return err
	}
	return kit.Refuse(c, refusal, func(f kit.Form) templ.Component { return resourcesPage(s, f) })
}

// mergeResource is [kit.Form.Merge] for the form of [resourceForm], which may have been made from another resource.
func mergeResource(f kit.Form, stored *cases.Resource, isMadeFromIt bool) error {
	if !f.Has(kit.RevisionField) {
		return nil
	}
	if !isMadeFromIt || stored == nil {
		f.Set(kit.RevisionField, "")
	}
	f.Set("available", availability[f.Get("available") == "true"])
	titles := map[string]string{"capacity": "The capacity", "available": "The resource"}
	conflict := f.Merge(settingsOf(stored), func(name string) string { return titles[name] })
	f.Set("available", strconv.FormatBool(f.Get("available") == availability[true]))
	if conflict == nil || isMadeFromIt || stored == nil {
		return conflict
	}
	return problem.InField(problem.Changed, "key",
		"“%s” is set up already: it has a capacity of %d and is %s. Save again to replace that.",
		stored.Key, stored.Capacity, availability[stored.Available])
}

func (h *handler) replaceResource(c echo.Context, key string, stored *cases.Resource, f kit.Form) error {
	capacity, err := strconv.Atoi(strings.TrimSpace(f.Get("capacity")))
	if err != nil {
		return problem.InField(problem.InvalidRequest, "capacity",
			"The capacity must be a whole number, not “%.40s”.", f.Get("capacity"))
	}
	typed := cases.Resource{Key: key, Capacity: capacity, Available: f.Get("available") == "true"}
	return h.cases.ReplaceResource(c.Request().Context(), kit.Actor(c), stored, typed)
}
