package bpmn

import "github.com/backstitch-bpm/backstitch/process"

// Sheet is one picture of a process, as its author drew it. It may show other processes too, in their pools.
type Sheet struct {
	// Name is that of the subprocess which the sheet opens up, or else the diagram's own.
	Name string
	// Unplaced marks a sheet for what the author did not draw. Nothing on it has a place.
	Unplaced bool
	Shapes   []Shape
	Edges    []Edge
}

// Shape is a flow node, a pool, a lane, data or an artifact.
type Shape struct {
	// ID tells the shape from the others on its sheet.
	ID string
	// Key is that of the shape's node in the definition, if it has one.
	Key string
	// Hides are the keys of all that the shape stands for, if that is more than Key: the activities in
	// a collapsed subprocess, or a node together with its listeners.
	Hides []string
	// Host is the ID of the shape that a boundary event is attached to.
	Host string
	// Name has the author's line breaks.
	Name string
	Symbol
	Box process.Box
	// Label is nil unless the author placed the name.
	Label *process.Box
}

// Symbol is how BPMN draws a shape.
type Symbol struct {
	Kind Kind
	// Icon is the type of a task, such as "user", the trigger of an event, such as "timer",
	// or for a data object "input" or "output". It may be empty.
	Icon string
	// Markers go along the bottom edge: "loop", "parallel", "sequential", "compensate", "adHoc" and "collapsed".
	Markers []string
	Border  Border
	// Throws marks an event that causes its trigger, where others wait for it.
	Throws bool
	// Upright marks a pool or a lane that runs from top to bottom.
	Upright bool
	// Band is the width of the strip that has a pool's or a lane's name. A pool that shows no process has none.
	Band int
}

// UsualBand is a [Symbol.Band] for which the author left enough room.
const UsualBand = 30

// Kind decides a shape's outline.
type Kind string

// The kinds of shape.
const (
	Activity   Kind = "activity"
	Subprocess Kind = "subprocess" // one that is drawn around its contents
	Exclusive  Kind = "exclusive"
	Parallel   Kind = "parallel"
	Inclusive  Kind = "inclusive"
	EventBased Kind = "event-based"
	Complex    Kind = "complex"
	Start      Kind = "start"
	Event      Kind = "event"
	End        Kind = "end"
	Pool       Kind = "pool"
	Lane       Kind = "lane"
	DataObject Kind = "data-object"
	DataStore  Kind = "data-store"
	Message    Kind = "message"
	Annotation Kind = "annotation"
	Group      Kind = "group"
)

// IsEvent reports whether the shape is a circle.
func (k Kind) IsEvent() bool { return k == Start || k == Event || k == End }

// IsGateway reports whether the shape is a diamond.
func (k Kind) IsGateway() bool {
	return k == Exclusive || k == Parallel || k == Inclusive || k == EventBased || k == Complex
}

// IsArea reports whether other shapes lie inside the shape.
func (k Kind) IsArea() bool { return k == Pool || k == Lane || k == Subprocess || k == Group }

// Border is a variant of an outline. The zero Border is a plain line.
type Border string

// The borders.
const (
	Heavy  Border = "heavy"  // of a call activity
	Double Border = "double" // of a transaction
	Dotted Border = "dotted" // of an event subprocess
	Dashed Border = "dashed" // of an event that does not interrupt
)

// Edge is a line between two shapes.
type Edge struct {
	Kind EdgeKind
	// From and To are the IDs of shapes. An end that is no shape of the sheet is empty.
	From, To string
	Name     string
	// Points may be too few to make a line.
	Points []process.Point
	// Label is nil unless the author placed the name.
	Label *process.Box
}

// EdgeKind decides how a line and its ends are drawn.
type EdgeKind string

// The kinds of edge.
const (
	SequenceFlow    EdgeKind = ""
	DefaultFlow     EdgeKind = "default"
	ConditionalFlow EdgeKind = "conditional"
	MessageFlow     EdgeKind = "message"
	Association     EdgeKind = "association"
	// DirectedAssociation leads to or from data, or to a compensation's handler.
	DirectedAssociation EdgeKind = "directed"
	MutualAssociation   EdgeKind = "mutual"
)

// IsSequence reports whether control passes along the edge.
func (k EdgeKind) IsSequence() bool {
	return k == SequenceFlow || k == DefaultFlow || k == ConditionalFlow
}
