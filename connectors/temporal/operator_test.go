package temporal_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// api calls Backstitch as an admin: a POST if there is a body.
func (r *rig) api(path, body string, into any) {
	r.t.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(r.ctx, method, r.url+"/api/v1"+path, strings.NewReader(body))
	must(r.t, err)
	request.Header.Set("Authorization", "Bearer "+r.admin)
	if strings.HasPrefix(body, "{") {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := http.DefaultClient.Do(request)
	must(r.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	must(r.t, err)
	if response.StatusCode >= http.StatusMultipleChoices {
		r.t.Fatalf("%s %s: %s", method, path, answer)
	}
	if into != nil {
		must(r.t, json.Unmarshal(answer, into))
	}
}

type caseView struct {
	ID            string
	Status        string
	Fields        trip
	OpenIncidents []int `json:"open_incidents"`
}

func (r *rig) theCase() caseView {
	r.t.Helper()
	var list struct{ Items []struct{ ID string } }
	r.api("/cases?key="+r.id, "", &list)
	var view caseView
	r.api("/cases/"+list.Items[0].ID, "", &view)
	return view
}

// approve applies a remedy to the open incident, and waits until the workflow has been reset.
// With no remedy it rolls back to the best candidate.
func (r *rig) approve(remedy string) {
	r.t.Helper()
	halted := r.theCase()
	if len(halted.OpenIncidents) != 1 {
		r.t.Fatalf("open incidents: %v, want one", halted.OpenIncidents)
	}
	path := fmt.Sprintf("/cases/%s/incidents/%d", halted.ID, halted.OpenIncidents[0])
	if remedy == "" {
		var incident struct{ Candidates []struct{ Execution int } }
		r.api(path, "", &incident)
		remedy = fmt.Sprintf(`{"remedy": "rollback", "point": %d}`, incident.Candidates[0].Execution)
	}
	var plan struct{ ID int }
	r.api(path+"/plans", remedy, &plan)
	r.happened.Delete("backstitch.recovery.ready")
	r.api(fmt.Sprintf("/cases/%s/plans/%d/approve", halted.ID, plan.ID), "{}", nil)
	must(r.t, r.until("backstitch.recovery.ready"))
}
