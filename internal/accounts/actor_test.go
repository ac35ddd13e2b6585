package accounts

import (
	"slices"
	"testing"
)

func TestWhatEachRoleMay(t *testing.T) {
	all := []Permission{
		ReadCases, ReadDefinitions, StartCases, DoTasks, DoAnyTask, SendEvents, ReportCompensations, Recover, Administer,
	}
	for role, allowed := range map[Role][]Permission{
		"":       nil,
		Viewer:   {ReadCases, ReadDefinitions},
		Worker:   {ReadDefinitions, StartCases, DoTasks},
		Engine:   {ReadCases, ReadDefinitions, StartCases, DoTasks, DoAnyTask, SendEvents, ReportCompensations},
		Operator: {ReadCases, ReadDefinitions, StartCases, DoTasks, ReportCompensations, Recover},
		Admin:    all,
	} {
		for _, p := range all {
			if err := (Actor{Role: role}).Require(p); (err == nil) != slices.Contains(allowed, p) {
				t.Errorf("%q asks to %s: %v", role, p, err)
			}
		}
	}
}

func TestInGroup(t *testing.T) {
	worker := Actor{Role: Worker, Groups: []string{"travel"}}
	if !worker.InGroup("") || !worker.InGroup("travel") || worker.InGroup("finance") {
		t.Error("a worker has the tasks of their own groups and of none")
	}
	if !(Actor{Role: Engine}).InGroup("finance") {
		t.Error("an engine has every task")
	}
}
