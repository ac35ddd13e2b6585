package definitions

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/automation"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

const shownFirings = 3

// ruleRecord is a rule with a page of its latest firings, in any version of its definition.
type ruleRecord struct {
	process.Rule
	firings []automation.Firing
}

func (h *handler) loadRules(c echo.Context, def process.Definition) (records []ruleRecord, err error) {
	for _, r := range def.Rules {
		filter := automation.FiringFilter{Paging: lists.Paging{Limit: kit.PageSize}, Definition: def.Key, Rule: r.Key}
		page, err := h.automation.Firings(c.Request().Context(), kit.Actor(c), filter)
		if err != nil {
			return nil, err
		}
		records = append(records, ruleRecord{r, page.Items})
	}
	return records, nil
}

func (h *handler) showFirings(c echo.Context) error {
	ctx := c.Request().Context()
	d, err := h.definitions.Definition(ctx, kit.Actor(c), kit.Param(c, "key"), 0)
	if err != nil {
		return err
	}
	filter := automation.FiringFilter{Paging: kit.Paging(c, "after"), Definition: d.Key, Rule: c.QueryParam("rule"), Status: c.QueryParam("status")}
	page, err := h.automation.Firings(ctx, kit.Actor(c), filter)
	if err != nil {
		return err
	}
	return kit.Show(c, firingsPage(d.Definition, filter, kit.Paged[automation.Firing]{Items: page.Items, Pager: kit.PagerOf(c, "after", page.Next)}))
}

func firingsPath(definition, rule, status string) string {
	return caseview.DefinitionPath(definition) + "/firings?" + url.Values{"rule": {rule}, "status": {status}}.Encode()
}

func (r ruleRecord) failures() []automation.Firing {
	return kit.Where(r.firings, func(f automation.Firing) bool { return f.Error != "" })
}

// recent returns the newest firings, and the newest failure if that is not among them.
func (r ruleRecord) recent() []automation.Firing {
	recent := slices.Clone(r.firings[:min(len(r.firings), shownFirings)])
	if failures := r.failures(); len(failures) > 0 && !slices.Contains(recent, failures[0]) {
		recent = append(recent, failures[0])
	}
	return recent
}

// ruleWords puts the rules of a process into words.
type ruleWords struct{ caseview.Subject }

// clause is some words, and then perhaps an expression or a key.
type clause struct{ words, code string }

func (s ruleWords) triggerClause(t process.Trigger) clause {
	switch {
	case t.At != "":
		return clause{"At", t.At}
	case t.Every != "":
		return clause{"On a schedule, in " + cmp.Or(t.TimeZone, "UTC") + ":", t.Every}
	case t.Since != nil:
		since := s.happening(*t.Since)
		return clause{t.After + " after " + since.words, since.code}
	default:
		when := s.happening(t)
		return clause{"When " + when.words, when.code}
	}
}

func (s ruleWords) happening(t process.Trigger) clause {
	switch {
	case t.Modified != "":
		return clause{words: "“" + s.TitleOfField(t.Modified) + "” changes"}
	case t.Started != "":
		return clause{words: "“" + s.Title(t.Started) + "” starts"}
	case t.Committed != "":
		return clause{words: "“" + s.Title(t.Committed) + "” is finished"}
	case t.Aborted != "" && t.Code != "":
		return clause{"“" + s.Title(t.Aborted) + "” fails with the code", t.Code}
	case t.Aborted != "":
		return clause{words: "“" + s.Title(t.Aborted) + "” fails"}
	case t.Case != "":
		return clause{words: "the case is " + t.Case}
	default:
		return clause{"this signal is raised:", t.Signal}
	}
}

func (s ruleWords) actionClauses(a process.Action) (clauses []clause) {
	switch {
	case a.Notify != "" && a.Message != "":
		return []clause{{"Notifies " + a.Notify + ":", a.Message}}
	case a.Notify != "":
		return []clause{{words: "Notifies " + a.Notify}}
	case a.StartCase != "":
		return []clause{{"Starts a case of", a.StartCase}}
	case a.Reassign != "":
		return []clause{{"Gives “" + s.Title(a.Reassign) + "” to", a.To}}
	case a.Abort != "":
		return []clause{{words: "Makes “" + s.Title(a.Abort) + "” fail"}}
	case len(a.Report) > 0:
		return []clause{{words: "Opens an incident that suspects " + kit.FewTitles(a.Report, s.TitleOfField)}}
	case a.Report != nil:
		return []clause{{words: "Opens an incident"}}
	case a.Recover != "":
		return []clause{{words: s.recoveryWords(a)}}
	}
	for _, key := range slices.Sorted(maps.Keys(a.Set)) {
		clauses = append(clauses, clause{"Sets “" + s.TitleOfField(key) + "” to", a.Set[key]})
	}
	return clauses
}

func (s ruleWords) recoveryWords(a process.Action) string {
	remedy := caseview.RemedyPhrases[a.Recover]
	switch {
	case a.Recover == "best":
		return "Proposes a plan to go back to the best earlier task"
	case a.Recover == string(recovery.Rollback):
		remedy = "go back to “" + s.Title(a.Point) + "”"
	case a.Within != "":
		remedy += " for at most " + a.Within
	}
	if a.Apply && s.Process.Definition().Approval != process.FourEyes {
		return fmt.Sprintf("Proposes a plan to %s, and approves it if it is feasible", remedy)
	}
	return "Proposes a plan to " + remedy
}
