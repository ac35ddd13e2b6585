package diagram

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
)

// A layout gives flows this many waypoints in all. The flows beyond that are drawn direct.
const waypointBudget = 100_000

// vertex is a node, or a place where a flow passes through a layer.
type vertex struct {
	node          *Node // nil for a waypoint
	text          Text
	width, height int
	layer         int
	y             float64
	before, after []*vertex
	// beside is, for the ends of a loop, the node in the same layer that it turns round.
	beside *vertex
	exits  []*route
}

// route is a flow with its waypoints, from left to right.
type route struct {
	Flow
	from, to *vertex
	// loops marks a flow that leads back, against the layers.
	loops bool
	via   []*vertex
}

// layered sorts a graph into layers, so that every flow but a loop's leads to a later one.
func layered(g Graph) (layers [][]*vertex, routes []*route) {
	nodes, routes := connect(g)
	order := flowOrder(nodes)
	last := 0
	for _, v := range order {
		last = max(last, v.layer)
		for _, r := range v.exits {
			if !r.loops {
				r.to.layer = max(r.to.layer, v.layer+r.span())
			}
		}
	}
	layers = make([][]*vertex, last+1)
	for _, v := range nodes {
		layers[v.layer] = append(layers[v.layer], v)
	}
	budget := waypointBudget
	for _, r := range routes {
		if budget -= abs(r.to.layer - r.from.layer); budget >= 0 {
			r.thread(layers)
		}
	}
	return layers, routes
}

// span leaves a layer free for a flow's label.
func (r *route) span() int {
	if r.Label != "" {
		return 2
	}
	return 1
}

// connect leaves out the built-in start and end if no flow touches them.
func connect(g Graph) (nodes []*vertex, routes []*route) {
	byKey, touched := map[string]*vertex{}, map[*vertex]bool{}
	for i, n := range g.Nodes {
		byKey[n.Key] = measure(&g.Nodes[i])
		nodes = append(nodes, byKey[n.Key])
	}
	for _, f := range g.Flows {
		if r := (&route{Flow: f, from: byKey[f.From], to: byKey[f.To]}); r.from != nil && r.to != nil {
			routes, r.from.exits = append(routes, r), append(r.from.exits, r)
			touched[r.from], touched[r.to] = true, true
		}
	}
	return slices.DeleteFunc(nodes, func(v *vertex) bool {
		return !touched[v] && (v.node.Key == process.Start || v.node.Key == process.End)
	}), routes
}

// flowOrder marks the flows that close loops, and returns the nodes in an order that the others follow.
func flowOrder(nodes []*vertex) (order []*vertex) {
	seen, open := map[*vertex]bool{}, map[*vertex]bool{}
	var visit func(*vertex)
	visit = func(v *vertex) {
		if seen[v] {
			return
		}
		seen[v], open[v] = true, true
		for _, r := range v.exits {
			r.loops = open[r.to]
			visit(r.to)
		}
		open[v], order = false, append(order, v)
	}
	for _, v := range nodes {
		visit(v)
	}
	slices.Reverse(order)
	return order
}

// thread gives the route a waypoint in each layer that it crosses. A loop also passes its own two nodes.
func (r *route) thread(layers [][]*vertex) {
	first, last := r.from.layer+1, r.to.layer-1
	if r.loops {
		first, last = r.to.layer, r.from.layer
	}
	for layer := first; layer <= last; layer++ {
		v := &vertex{layer: layer}
		layers[layer], r.via = append(layers[layer], v), append(r.via, v)
	}
	chain := slices.Concat([]*vertex{r.from}, r.via, []*vertex{r.to})
	if r.loops {
		chain, r.via[0].beside, r.via[len(r.via)-1].beside = r.via, r.to, r.from
	}
	for i, v := range chain[1:] {
		chain[i].after, v.before = append(chain[i].after, v), append(v.before, chain[i])
	}
	if r.Label != "" {
		v := r.labelled()
		v.text = caption(r.Label, captionWidth)
		v.width, v.height = v.text.width(), 2*v.text.height()
	}
}

// labelled returns the waypoint that carries the label: the one nearest to where the flow begins.
func (r *route) labelled() *vertex {
	if r.loops {
		return r.via[max(len(r.via)-2, 0)]
	}
	return r.via[0]
}
