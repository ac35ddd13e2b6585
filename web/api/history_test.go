package api_test

import (
	"bytes"
	"encoding/csv"
	"io"
	"mime"
	"net/http"
	"testing"
)

func (c client) download(path string) (name string, content []byte) {
	c.t.Helper()
	r, _ := http.NewRequestWithContext(c.t.Context(), http.MethodGet, c.url+"/api/v1"+path, nil)
	r.Header.Set("Authorization", "Bearer "+c.token)
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		c.t.Fatal(err)
	}
	defer response.Body.Close()
	_, parameters, _ := mime.ParseMediaType(response.Header.Get("Content-Disposition"))
	if content, err = io.ReadAll(response.Body); err != nil || response.StatusCode != http.StatusOK {
		c.t.Fatal(response.Status, err)
	}
	return parameters["filename"], content
}

func TestExportsKeepTextAndDigits(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		admin.ok("POST /definitions", fixture(t, "claim.yaml"))
		path := "/cases/" + admin.ok("POST /cases", `{"definition": "claim", "key": "../é\"; x=1", "fields": {"count": 9007199254740993}}`).at("id").String()
		notes := map[string]string{"=1+1": "'=1+1", " @A1": "' @A1", "-2": "'-2", "007": "'007", "'a": "''a", "a,\"b\"\nc": "a,\"b\"\nc"} //nolint:gocritic // the space is meant
		var want []string
		for range 35 { // more than one page of events
			for note, cell := range notes {
				admin.ok("POST "+path+"/incidents", object{"reason": note})
				want = append(want, cell)
			}
		}
		name, content := admin.download(path + "/export?format=csv")
		rows, err := csv.NewReader(bytes.NewReader(content)).ReadAll()
		if err != nil || name != "history-é-x-1.csv" || len(rows) != len(want)+2 || rows[1][11] != `{"count":9007199254740993}` {
			t.Fatalf("%q has %d rows: %v\n%.500s", name, len(rows), err, content)
		}
		for i, cell := range want {
			if got := rows[i+2][10]; got != cell {
				t.Errorf("got the note %q, want %q", got, cell)
			}
		}
		_, content = admin.download(path + "/export")
		parse(t, content).has(t, "definition", "claim", "items", admin.ok("GET "+path+"/history?limit=1000", nil).at("items").String())
		admin.refused("422 invalid_request", "GET "+path+"/export?format=xml", nil)
		admin.refused("404 not_found", "GET /cases/none/export", nil)
	})
}

func TestProvenanceAndDiff(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		path := admin.packed(shop)
		admin.run(path, "charge", `{"receipt": "R1"}`)
		admin.ok("GET "+path+"/provenance", nil).has(t, "items.*.field", `["item","label","price","receipt"]`, "items.0.how", "start",
			"items.3.author", admin.name, "items.3.activity", "charge", "items.3.from", `[{"execution":1,"field":"price","value":"9.99"}]`)

		operator := admin.as("operator")
		operator.ok("POST "+path+"/incidents", `{"reason": "wrong", "suspects": ["price"]}`)
		operator.ok("POST "+path+"/incidents/1/plans", `{"remedy": "correct", "fields": {"price": "19.99"}}`)
		admin.ok("POST "+path+"/plans/1/approve", nil)
		admin.ok("GET "+path+"/provenance", nil).has(t, "items.*.how", `["start","execution","correction"]`, "items.2.author", operator.name, "items.2.plan", "1")
		admin.ok("GET "+path+"/diff?from=5&to=2", nil).has(t, "changes",
			`[{"after":null,"before":"L","field":"label"},{"after":"9.99","before":"19.99","field":"price"}]`)
		admin.refused("404 not_found", "GET "+path+"/diff?from=1&to=6", nil)

		admin.ok("POST /events", `{"specversion": "1.0", "id": "1", "source": "e", "type": "backstitch.fields.changed", "subject": "E1",
			"data": {"definition": "shop", "actor": "clerk", "fields": {"label": "M"}}}`)
		driven := admin.ok("GET /cases?key=E1", nil).at("items.0.id").String()
		admin.ok("GET /cases/"+driven+"/provenance", nil).has(t, "items.0.how", "outside", "items.0.author", "clerk")
	})
}
