// Package drawing puts the diagram of a process on a page.
package drawing

import (
	"fmt"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/process/bpmn"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/internal/diagram"
)

// Figure is a process, and what is laid over its diagram.
type Figure struct {
	Process *process.Process
	// Sheets are those of the version's BPMN file. With none, the diagram is made from the definition.
	Sheets []bpmn.Sheet
	// Marks and Counts are by the key of an activity or a gateway. They may be nil.
	Marks  map[string]diagram.Mark
	Counts map[string][]Count
	// Tallies say, by the key of an activity, how it is with its many rows or instances. They may be nil.
	Tallies map[string]string
	// ValueAt fills the placeholders in the names of nodes: see [versioning.FillLabel]. It may be nil.
	ValueAt func(path []string) string
}

// Count says how many of something are at a step, and may link to them.
type Count struct {
	Text, Href string
	// Alarming marks what needs someone.
	Alarming bool
}

// sheet is one picture of a figure.
type sheet struct {
	diagram.Graph
	diagram.Picture
}

func (f Figure) draw() []sheet {
	var graphs []diagram.Graph
	for _, s := range f.Sheets {
		graphs = append(graphs, diagram.OfSheet(s))
	}
	if graphs == nil {
		graphs = append(graphs, diagram.Of(f.Process.Definition(), f.Process.Constraints()))
	}
	sheets := make([]sheet, len(graphs))
	for i, g := range graphs {
		g.Name = versioning.FillLabel(g.Name, f.ValueAt)
		for j, n := range g.Nodes {
			g.Nodes[j].Title = versioning.FillLabel(n.Title, f.ValueAt)
		}
		for j, flow := range g.Flows {
			// A flow's label is a condition, which its value would make false or meaningless.
			g.Flows[j].Label = versioning.PlainLabel(flow.Label)
		}
		sheets[i] = sheet{g, diagram.Draw(g)}
	}
	return sheets
}

// markOf gives a collapsed subprocess the gravest mark inside it.
func (f Figure) markOf(n diagram.Node) diagram.Mark {
	if len(n.Hides) == 0 {
		return f.Marks[n.Step]
	}
	marks := make([]diagram.Mark, len(n.Hides))
	for i, key := range n.Hides {
		marks[i] = f.Marks[key]
	}
	return diagram.Gravest(marks)
}

// tagTop puts a shape's mark on its top edge, or under a gateway whose name is there.
func tagTop(s diagram.Shape) int {
	if s.Kind.IsGateway() && len(s.Label.Lines) > 0 && s.Label.At.Y < s.Box.Y {
		return s.Box.Y + s.Box.Height - 4
	}
	return s.Box.Y - 13
}

// markedTitles is one entry of a legend, with the nodes that bear its mark.
type markedTitles struct {
	mark   diagram.Mark
	titles string
}

func (f Figure) legend(sheets []sheet) (legend []markedTitles) {
	titles := map[diagram.Mark][]string{}
	for _, sheet := range sheets {
		for _, s := range sheet.Shapes {
			title := diagram.OneLine(s.Title)
			if tally := f.Tallies[s.Step]; tally != "" {
				title += " (" + tally + ")"
			}
			titles[f.Marks[s.Step]] = append(titles[f.Marks[s.Step]], title)
		}
	}
	for _, mark := range diagram.Marks {
		if len(titles[mark]) > 0 {
			legend = append(legend, markedTitles{mark, strings.Join(titles[mark], ", ")})
		}
	}
	return legend
}

// pill is a count in its place.
type pill struct {
	Count
	box diagram.Box
}

// pills sets a shape's counts side by side, under its bottom edge.
func (f Figure) pills(s diagram.Shape) (pills []pill) {
	const height, between, overlap = 18, 3, 4
	counts := f.Counts[s.Step]
	if tally := f.Tallies[s.Step]; tally != "" {
		counts = append(slices.Clip(counts), Count{Text: tally})
	}
	width := -between
	for _, c := range counts {
		width += diagram.PillWidth(c.Text) + between
	}
	x := s.Centre().X - width/2
	for _, c := range counts {
		box := diagram.Box{X: x, Y: s.Box.Y + s.Box.Height - overlap, Width: diagram.PillWidth(c.Text), Height: height}
		pills = append(pills, pill{c, box})
		x += box.Width + between
	}
	return pills
}

// title names the sheet with that index among those of a figure.
func (f Figure) title(s sheet, index int) string {
	switch {
	case index == 0:
		return f.Process.Definition().Title()
	case s.Name == "":
		return fmt.Sprintf("%s, part %d", f.Process.Definition().Title(), index+1)
	default:
		return s.Name
	}
}

func hasPolicy(s sheet) bool {
	return slices.ContainsFunc(s.Flows, func(f diagram.Flow) bool { return f.Dashed })
}

func viewBox(b diagram.Box) string { return fmt.Sprintf("%d %d %d %d", b.X, b.Y, b.Width, b.Height) }
