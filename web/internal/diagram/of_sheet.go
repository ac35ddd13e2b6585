package diagram

import (
	"cmp"
	"strings"

	"github.com/backstitch-bpm/backstitch/process/bpmn"
)

// unnamed is what the diagram in words calls a shape that has no name.
var unnamed = map[bpmn.Kind]string{
	bpmn.Activity: "A step", bpmn.Subprocess: "A subprocess",
	bpmn.Exclusive: "An exclusive gateway", bpmn.Parallel: "A parallel gateway", bpmn.Inclusive: "An inclusive gateway",
	bpmn.EventBased: "An event-based gateway", bpmn.Complex: "A complex gateway",
	bpmn.Start: "Start", bpmn.Event: "An event", bpmn.End: "End",
	bpmn.Pool: "A pool", bpmn.Lane: "A lane", bpmn.Group: "A group", bpmn.Annotation: "A note",
	bpmn.DataObject: "Some data", bpmn.DataStore: "A data store", bpmn.Message: "A message",
}

// OfSheet returns the graph of one sheet of a BPMN file.
func OfSheet(sheet bpmn.Sheet) Graph {
	g := Graph{Name: sheet.Name, Placed: !sheet.Unplaced}
	for _, s := range sheet.Shapes {
		name := strings.TrimSpace(s.Name)
		if s.Kind == bpmn.Activity {
			name = cmp.Or(name, s.Key) // as every other page calls it
		}
		g.Nodes = append(g.Nodes, Node{
			Key: s.ID, Step: s.Key, Hides: s.Hides, Host: s.Host, Symbol: s.Symbol,
			Title: cmp.Or(name, unnamed[s.Kind]), Captioned: name != "", Box: s.Box, LabelBox: s.Label,
		})
		if sheet.Unplaced && s.Host != "" { // a layout cannot put it on its host's edge
			g.Flows = append(g.Flows, Flow{From: s.Host, To: s.ID, Kind: bpmn.Association})
		}
	}
	for _, e := range sheet.Edges {
		g.Flows = append(g.Flows, Flow{
			From: e.From, To: e.To, Label: e.Name, Kind: e.Kind, Course: e.Points, LabelBox: e.Label,
		})
	}
	return g
}
