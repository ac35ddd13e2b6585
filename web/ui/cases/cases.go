package cases

import (
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/where"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// caseList is a page of cases, with what its filters offer.
type caseList struct {
	kit.Paged[listedCase]
	processes []kit.Option
	// step is the title of the step that the list is narrowed to, if it is.
	step       string
	conditions caseview.Conditions
	searched   *where.Searched
}

type listedCase = caseview.Entry[cases.ListedCase]

func refOfListed(item cases.ListedCase) cases.Ref { return caseview.RefOf(item.CaseSummary) }

func (h *handler) showCases(c echo.Context) (err error) {
	f := kit.Queried(c)
	var list caseList
	if list.conditions, err = h.load.Conditions(c, f); err != nil {
		return err
	}
	if list.processes, err = h.load.ProcessOptions(c); err != nil {
		return err
	}
	if list.step, err = h.stepTitle(c, f.Get("definition"), f.Get("activity")); err != nil {
		return err
	}
	err = h.loadCases(c, f, &list)
	if f.Refusal = problem.From(err); f.Refusal != nil {
		return kit.Render(c, f.Refusal.Code.Status(), casesPage(list, f))
	} else if err != nil {
		return err
	}
	return kit.Show(c, casesPage(list, f))
}

func (h *handler) loadCases(c echo.Context, f kit.Form, list *caseList) error {
	if list.conditions.Refusal != nil {
		return list.conditions.Refusal
	}
	page, err := h.cases.Cases(c.Request().Context(), kit.Actor(c), cases.CaseFilter{
		Filter: lists.Filter{Paging: kit.Paging(c, "after"), Definition: f.Get("definition"), Status: f.Get("status")},
		Data:   list.conditions.Data, Search: f.Get("key"), Step: f.Get("activity"),
	})
	if err != nil {
		return err
	}
	list.searched = page.Searched
	list.Paged, err = caseview.Entries(h.load, c, "after", page.Page, refOfListed)
	return err
}

// batchPath begins a batch of the listed cases. It is empty if a batch cannot select just those.
func (list caseList) batchPath(f kit.Form) string {
	if len(list.Items) == 0 || f.Get("definition") == "" || strings.TrimSpace(f.Get("key"))+f.Get("activity") != "" {
		return ""
	}
	query := list.conditions.Query()
	query.Set("by", "cases")
	query.Set("status", f.Get("status"))
	return "/batches/new?" + query.Encode()
}

// stepTitle falls back on the key, since any process may have a step with it.
func (h *handler) stepTitle(c echo.Context, definition, key string) (string, error) {
	if key == "" {
		return "", nil
	}
	p, _, err := h.catalog.Process(c.Request().Context(), definition, 0)
	if problem.Is(err, problem.NotFound) {
		return key, nil
	} else if err != nil {
		return "", err
	}
	return p.Title(key), nil
}

// withoutStep is the address of the list with its other filters.
func withoutStep(f kit.Form) string {
	query := f.StartingWith("activity", "").Values
	query.Del("activity")
	query.Del("after")
	return strings.TrimSuffix("/cases?"+query.Encode(), "?")
}

// currentStep says where a case is. It is empty if the status says all that is known.
func currentStep(e listedCase) string {
	switch {
	case len(e.Item.Steps) > 0:
		return "At " + kit.FewTitles(e.Item.Steps, e.Title)
	case e.Item.Driver == casefile.Engine && (e.Item.Status == casefile.Active || e.Item.Status == casefile.Resuming):
		return "With its engine"
	default:
		return ""
	}
}

// listedFields returns those that have a value, in the order in which the definition lists them.
func listedFields(e listedCase) (fields []versioning.Field) {
	for _, key := range e.Process.Definition().Listed {
		if !e.Item.Fields[key].IsNull() {
			fields = append(fields, e.Field(key))
		}
	}
	return fields
}
