package compat

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

type listedCase struct{ ID, Key string }

// shown returns the answers to every request that reads, by its path. A case's key stands for its id there.
func (s *site) shown() map[string]any {
	answers := map[string]any{}
	show := func(name, path string) {
		var answer json.RawMessage
		s.call("GET "+path, "", &answer)
		answers[name] = answer
	}
	for _, path := range []string{
		"cases", "incidents", "tasks", "tasks?kind=choice", "tasks?kind=compensation", "tasks?kind=confirmation",
		"firings", "notifications", "deliveries", "resources", "batches", "definitions", "definitions/letter",
	} {
		show(path, "/"+path)
	}
	for _, batch := range list[struct{ ID string }](s, "/batches") {
		show("batches/"+batch.ID+"/cases", "/batches/"+batch.ID+"/cases")
	}
	for _, c := range list[listedCase](s, "/cases") {
		parts := []string{"", "/history", "/executions", "/versions", "/incidents", "/plans", "/provenance"}
		for _, incident := range list[struct{ ID int }](s, "/cases/"+c.ID+"/incidents") {
			parts = append(parts, fmt.Sprint("/incidents/", incident.ID))
		}
		for _, part := range parts {
			show("cases/"+c.Key+part, "/cases/"+c.ID+part)
		}
	}
	return answers
}

// ends is what the stories come to. It has no times, and no ids that are made after the stop.
type ends struct {
	Cases map[string]end `json:"cases"`
	// Batch has the result for each case of the batch.
	Batch []string `json:"batch"`
	// Letter has the names in the imported definition, whose file has been read again by then.
	Letter []string `json:"letter"`
}

type end struct {
	Status        string          `json:"status"`
	Fields        json.RawMessage `json:"fields"`
	Executions    []string        `json:"executions"`
	Incidents     []string        `json:"incidents,omitempty"`
	Notifications []string        `json:"notifications,omitempty"`
	Deliveries    []string        `json:"deliveries,omitempty"`
}

// ends takes the ids of the deliveries that waited at the stop, which must arrive with those ids.
func (s *site) ends(waiting []string) ends {
	all := ends{Cases: map[string]end{}}
	for _, c := range list[listedCase](s, "/cases") {
		all.Cases[c.Key] = s.endOf(c, waiting)
	}
	for _, result := range s.batchResults() {
		all.Batch = append(all.Batch, result.Result)
	}
	var letter struct {
		Name       string
		Activities []struct{ Name, Effect string }
	}
	s.call("GET /definitions/letter", "", &letter)
	all.Letter = []string{letter.Name}
	for _, activity := range letter.Activities {
		all.Letter = append(all.Letter, words(activity.Name, activity.Effect))
	}
	return all
}

func (s *site) endOf(c listedCase, waiting []string) (e end) {
	path := "/cases/" + c.ID
	var state struct {
		Status string
		Fields json.RawMessage
	}
	s.call("GET "+path, "", &state)
	e.Status = state.Status
	e.Fields = state.Fields
	for _, x := range list[execution](s, path+"/executions") {
		e.Executions = append(e.Executions, x.String())
	}
	for _, incident := range list[struct{ Code, Status string }](s, path+"/incidents") {
		e.Incidents = append(e.Incidents, words(incident.Code, incident.Status))
	}
	for _, notification := range list[struct{ Message string }](s, "/notifications?case="+c.ID) {
		e.Notifications = append(e.Notifications, notification.Message)
	}
	for _, d := range s.receiver.deliveriesOf(c.Key) {
		if !slices.Contains(waiting, d.ID) {
			d.ID = ""
		}
		e.Deliveries = append(e.Deliveries, words(d.Type, d.Data.Activity, d.ID))
	}
	return e
}

type execution struct {
	Activity     string
	State        string
	Inputs       map[string]json.RawMessage
	Outputs      map[string]json.RawMessage
	Compensation *struct{ Result string }
}

func (x execution) String() string {
	text := fmt.Sprintf("%s %s, read %s, wrote %s", x.Activity, x.State, x.Inputs, x.Outputs)
	if x.Compensation != nil {
		text += ", compensation " + x.Compensation.Result
	}
	return strings.NewReplacer("map[", "[", `"`, "'").Replace(text)
}

func (s *site) deliveryIDs() (ids []string) {
	for _, d := range list[struct{ ID string }](s, "/deliveries") {
		ids = append(ids, d.ID)
	}
	return ids
}

type batchResult struct{ Result string }

// batchResults is for the one batch that the stories make.
func (s *site) batchResults() []batchResult {
	batch := list[struct{ ID string }](s, "/batches")[0]
	return list[batchResult](s, "/batches/"+batch.ID+"/cases")
}

// words joins those that are not empty.
func words(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}
