package process

// Diagram is where the author drew the parts of a process, in pixels from the
// top left. It may leave any part out, and has no bearing on how a case runs.
type Diagram struct {
	// Nodes has a box by node key, which may be "start" or "end". A box with no
	// size is a point where flows meet and the author drew nothing.
	Nodes map[string]Box `json:"nodes,omitempty"`
	Flows []Line         `json:"flows,omitempty"`
	// Frames are drawn behind the nodes, in order.
	Frames []Frame `json:"frames,omitempty"`
}

// Box is a rectangle, by its top left corner.
type Box struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Width  int `json:"width"`
	Height int `json:"height"`
}

// Line is the course of one flow.
type Line struct {
	// Flow is an index into [Definition.Flows].
	Flow      int     `json:"flow"`
	Waypoints []Point `json:"waypoints"`
}

// Point is a place in a diagram.
type Point struct {
	X int `json:"x"`
	Y int `json:"y"`
}

// Frame is a titled area around some nodes.
type Frame struct {
	// Kind is "pool", "lane" or "subprocess".
	Kind string `json:"kind"`
	Name string `json:"name,omitempty"`
	Box  Box    `json:"box"`
}

// checkDiagram only warns, so that a stale picture never stops an edit to the graph.
func (c *checker) checkDiagram() {
	d := c.def.Diagram
	if d == nil {
		return
	}
	for _, key := range sortedKeys(d.Nodes) {
		if c.byKey[key] == nil {
			c.warn("stale_diagram", "diagram.nodes."+key,
				"the diagram has a box for %s, which is not a node", quoted(key))
		}
	}
	for i, line := range d.Flows {
		if line.Flow < 0 || line.Flow >= len(c.def.Flows) {
			c.warn("stale_diagram", itemPath("diagram.flows", i),
				"the diagram has a line for flow %d, which does not exist", line.Flow)
		}
	}
}
