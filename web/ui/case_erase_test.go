package ui_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/demo"
	"github.com/backstitch-bpm/backstitch/internal/lists"
)

func TestAnErasedCaseKeepsItsPagesAndNoValue(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.check(demo.LoadPrecedents(t.Context(), s.Store, boss))
		found, err := s.Cases.Cases(t.Context(), boss, cases.CaseFilter{Filter: lists.Filter{Key: "TRIP-0"}})
		s.check(err)
		id, halted, admin := found.Items[0].ID, s.haltedTrip(), s.signedIn(accounts.Admin)
		path := "/cases/" + id
		s.signedIn(accounts.Operator).get(path).lacks("/erase")
		admin.get(halted.path).lacks("/erase")
		admin.post(halted.path+"/erase", "understood", "yes").is(http.StatusConflict, "Only a completed or cancelled case")

		admin.post(path+"/erase").is(http.StatusUnprocessableEntity, "Tick the box")
		admin.get(path).is(http.StatusOK, path+"/erase", "Peak Lodge")
		admin.post(path+"/erase", "understood", "yes").goesTo(path)
		admin.get(path).is(http.StatusOK, "admin erased the case’s data.")
		admin.get(path).lacks("/erase", "Report a problem", "/versions/")
		admin.get(path + "/plans/2").lacks("No field changes")
		admin.get(halted.path + "/incidents/1").lacks("TRIP-0")
		for _, page := range []string{"", "/versions/2", "/diff?from=1&to=2", "/executions/1", "/incidents/1", "/plans/2"} {
			admin.get(path+page).is(http.StatusOK, "This case was erased")
		}

		values := map[string][]string{":case": {id}, ":n": {"1", "2", "4", "7"}}
		for _, route := range slices.DeleteFunc(s.routes(), isAPI) {
			if route.Method != http.MethodGet || !strings.HasPrefix(route.Path, "/cases/:case") {
				continue
			}
			for _, address := range addresses(route, values) {
				p := admin.get(address + neededQuery[route.Path])
				if p.lacks("Earlier traveller", "Park Gate", "Peak Lodge", "Disneyland", "hiking", "Ask the traveller"); p.StatusCode >= http.StatusInternalServerError {
					t.Errorf("%s: %d", address, p.StatusCode)
				}
			}
		}
	})
}
