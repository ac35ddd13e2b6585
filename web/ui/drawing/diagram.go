// Package drawing puts the diagram of a process on a page.
package drawing

import (
	"fmt"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/web/internal/diagram"
)

// markedTitles is one entry of a legend, with the nodes that bear its mark.
type markedTitles struct {
	mark   diagram.Mark
	titles string
}

func legendOf(p diagram.Picture, marks map[string]diagram.Mark) (legend []markedTitles) {
	for _, mark := range diagram.Marks {
		var titles []string
		for _, s := range p.Shapes {
			if marks[s.Key] == mark {
				titles = append(titles, s.Title)
			}
		}
		if len(titles) > 0 {
			legend = append(legend, markedTitles{mark, strings.Join(titles, ", ")})
		}
	}
	return legend
}

// flowsInWords says for each node where it leads.
func flowsInWords(g diagram.Graph, p diagram.Picture) (sentences []string) {
	titles, exits := map[string]string{}, map[string][]string{}
	for _, n := range g.Nodes {
		titles[n.Key] = n.Title
	}
	for _, f := range g.Flows {
		exit := titles[f.To]
		if f.Label != "" {
			exit += " (" + f.Label + ")"
		}
		if f.Dashed {
			exit += " (by policy)"
		}
		exits[f.From] = append(exits[f.From], exit)
	}
	for _, s := range p.Shapes {
		joint := " and "
		if slices.Contains([]diagram.Kind{diagram.Exclusive, diagram.Inclusive}, s.Kind) {
			joint = " or "
		}
		if len(exits[s.Key]) > 0 {
			sentences = append(sentences, fmt.Sprintf("%s leads to %s.", s.Title, strings.Join(exits[s.Key], joint)))
		} else if s.Kind == diagram.Activity {
			sentences = append(sentences, s.Title+".")
		}
	}
	return sentences
}

// fitsPage reports whether a picture is near enough to the page's width to be scaled to it.
func fitsPage(p diagram.Picture) bool { return p.Bounds.Width > 960 && p.Bounds.Width < 1500 }

func viewBox(b diagram.Box) string { return fmt.Sprintf("%d %d %d %d", b.X, b.Y, b.Width, b.Height) }
