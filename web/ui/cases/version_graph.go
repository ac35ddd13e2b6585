package cases

import (
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/cases"
)

// The version graph is drawn beside a list, in units of a sixteenth of a rem.
const (
	graphRow   = 56 // the height of an item of the list
	graphLane  = 12
	graphLanes = 4
	graphEdge  = 10
)

// versionGraph is a run of versions, newest at the top. Each hangs from the one
// before on a straight line, and from any second parent on an arc to its left.
type versionGraph struct {
	width, height, x int
	// trunk goes on past an edge where there are more versions.
	trunk string
	arcs  []string
}

func graphY(row int) int { return row*graphRow + graphRow/2 }

func drawVersions(versions []cases.Version, newest int) (g versionGraph) {
	type arc struct{ from, to, lane int }
	var arcs []arc
	var busyUntil []int // by lane
	for row, v := range versions {
		if len(v.Parents) < 2 {
			continue
		}
		a := arc{from: row, to: row + v.Number - v.Parents[1]}
		a.lane = slices.IndexFunc(busyUntil, func(end int) bool { return end <= row })
		if a.lane < 0 {
			a.lane, busyUntil = len(busyUntil), append(busyUntil, 0)
		}
		busyUntil[a.lane], arcs = a.to, append(arcs, a)
	}

	g.x = graphEdge
	if len(arcs) > 0 {
		g.x += graphLane * (1 + min(len(busyUntil), graphLanes))
	}
	g.width, g.height = g.x+graphEdge, len(versions)*graphRow
	top, bottom := 0, g.height
	if versions[0].Number == newest {
		top = graphY(0)
	}
	if versions[len(versions)-1].Number == 1 {
		bottom = graphY(len(versions) - 1)
	}
	g.trunk = fmt.Sprintf("M%d %dV%d", g.x, top, bottom)
	for _, a := range arcs {
		out := graphLane * (2 + a.lane%graphLanes)
		path := fmt.Sprintf("M%d %dq%d 0 %d 20", g.x, graphY(a.from), -out, -out)
		if a.to < len(versions) {
			path += fmt.Sprintf("V%dq0 20 %d 20", graphY(a.to)-20, out)
		} else {
			path += fmt.Sprintf("V%d", g.height)
		}
		g.arcs = append(g.arcs, path)
	}
	return g
}

func inRem(units int) string { return fmt.Sprintf("%grem", float64(units)/16) }
