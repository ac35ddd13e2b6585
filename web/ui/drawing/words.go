package drawing

import (
	"fmt"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/process/bpmn"
	"github.com/backstitch-bpm/backstitch/web/internal/diagram"
)

// inWords says for each node where it leads, and what else is joined to it.
func (s sheet) inWords() (sentences []string) {
	nodes := map[string]diagram.Node{}
	for _, n := range s.Nodes {
		n.Title = diagram.OneLine(n.Title)
		nodes[n.Key] = n
	}
	exits, ties := map[string][]string{}, map[string][]string{}
	for _, f := range s.Flows {
		from, hasFrom := nodes[f.From]
		to, hasTo := nodes[f.To]
		switch {
		case !hasFrom || !hasTo || to.Host == f.From:
		case f.Kind.IsSequence():
			exits[f.From] = append(exits[f.From], to.Title+remarks(f))
		default:
			ties[f.From] = append(ties[f.From], tieInWords(f, from, to))
		}
	}
	for _, shape := range slices.Concat(s.Shapes, s.Areas) {
		n := nodes[shape.Key]
		subject := n.Title
		if n.Host != "" {
			subject += ", during " + nodes[n.Host].Title + ","
		}
		if len(exits[n.Key]) > 0 {
			sentences = append(sentences, subject+" leads to "+strings.Join(exits[n.Key], joint(n.Kind))+".")
		} else if n.Kind == bpmn.Activity {
			sentences = append(sentences, n.Title+".")
		}
		sentences = append(sentences, ties[n.Key]...)
	}
	return sentences
}

func joint(after bpmn.Kind) string {
	if after.IsGateway() && after != bpmn.Parallel {
		return " or "
	}
	return " and "
}

func remarks(f diagram.Flow) (text string) {
	if label := diagram.OneLine(f.Label); label != "" {
		text += " (" + label + ")"
	}
	if f.Kind == bpmn.DefaultFlow {
		text += " (by default)"
	}
	if f.Dashed {
		text += " (by policy)"
	}
	return text
}

func tieInWords(f diagram.Flow, from, to diagram.Node) string {
	isData := func(n diagram.Node) bool { return n.Kind == bpmn.DataObject || n.Kind == bpmn.DataStore }
	format := "%s is linked to %s."
	switch {
	case f.Kind == bpmn.MessageFlow:
		return fmt.Sprintf("%s sends a message to %s%s.", from.Title, to.Title, remarks(f))
	case from.Kind == bpmn.Annotation:
		format = "A note on %[2]s says: %[1]s"
	case to.Kind == bpmn.Annotation:
		format = "A note on %s says: %s"
	case from.Icon == "compensate":
		format = "%s starts the compensation %s."
	case f.Kind == bpmn.DirectedAssociation && isData(from):
		format = "%s is read by %s."
	case f.Kind == bpmn.DirectedAssociation && isData(to):
		format = "%s writes %s."
	}
	return fmt.Sprintf(format, from.Title, to.Title)
}
