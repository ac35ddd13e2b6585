package process

import "fmt"

// NeedsEngine says why only an engine can drive a case of the process: the definition's own reasons or, if
// it gives none, the activities of which this server would run one instance in place of many.
func (d Definition) NeedsEngine() (reasons []string) {
	if len(d.EngineOnly) > 0 {
		return d.EngineOnly
	}
	for _, a := range d.Activities {
		if a.hasUnlistedInstances() {
			reasons = append(reasons, d.whyInstancesNeedEngine(a))
		}
	}
	return reasons
}

func (a Activity) hasUnlistedInstances() bool { return a.MultiInstance && a.ForEach == "" }

func (d Definition) whyInstancesNeedEngine(a Activity) string {
	cure := "give it for_each over a table"
	if d.Imported {
		cure = "make its collection a table in the overlay"
	}
	return fmt.Sprintf("%q runs many times, and nothing tells this server for what (%s)", a.Title(), cure)
}

// InstanceWarnings are those that [Process.Check] gives of the activities that only an engine can run many times.
// An import that gives its own reasons gets none, since those can name a subprocess.
func (d Definition) InstanceWarnings() Findings {
	l := findingList{lines: d.lines}
	d.checkInstances(&l)
	return l.sorted()
}

func (d Definition) checkInstances(l *findingList) {
	if d.Imported && len(d.EngineOnly) > 0 {
		return
	}
	for i, a := range d.Activities {
		if a.hasUnlistedInstances() {
			l.warn("engine_only", itemPath("activities", i)+".multi_instance",
				"only an engine can run this process: %s", d.whyInstancesNeedEngine(a))
		}
	}
}
