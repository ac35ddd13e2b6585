package bpmn

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
)

// builder is one process on its way to a definition.
type builder struct {
	*File
	root    *element
	overlay Overlay
	// engine is the family whose extensions the process uses, or "".
	engine string
	// executable marks a process that is set up for an engine. Any other is
	// descriptive: a person stands in for whatever the engine would do.
	executable bool
	customs

	keys       keySet
	start, end *node
	nodes      []*node
	flows      []*flow
	parts      []*part
	partsByID  map[string][]*part
	sequences  []*sequence
	scopes     []*scope
	fields     fields
	forms      map[string][]string // the variables of each embedded form, by its id
	exits      []*part             // the end events that stop whatever runs beside them

	limitedLoops []limitedLoop
	setByEvents  map[string]bool // the fields that some event is known to write
	whole        reading         // of the process itself
	uses         int             // the reads and writes so far
	followed     int             // the bytes that references have led to so far

	warnings process.Findings
	reasons  []string
}

// node is an activity or a gateway of the definition.
type node struct {
	key      string
	activity *process.Activity
	gateway  process.Gateway
	// el is the element that it stands for or, if it is a helper, belongs to.
	el      *element
	helper  bool
	scope   *scope
	in, out []*flow
	// access is what its activity uses, if it has one.
	access access
}

func (n *node) isTask() bool { return n.activity != nil && !n.activity.Event }

// flow is a flow of the definition. Its From and To are set last.
type flow struct {
	process.Flow
	from, to *node
	el       *element // its sequence flow, if it has one
	test     *expression
	// awaited is the event that decides by happening whether it is taken, or nil.
	awaited *part
}

func (f *File) build(key string, overlay Overlay) (*builder, error) {
	root := f.processes[key]
	if root == nil {
		return nil, refusal("unknown_name", 1, "the file has no process %q", key)
	}
	b := &builder{
		File: f, root: root, overlay: overlay, fields: fields{table: overlay.table},
		keys: keySet{process.Start: 1, process.End: 1}, partsByID: map[string][]*part{},
		start: &node{key: process.Start, el: root, helper: true}, end: &node{key: process.End, el: root, helper: true},
	}
	if key != root.id() {
		b.warn("renamed", root, "the process id %.200q cannot be its key, so the key is %q", root.id(), key)
	}
	if b.survey() > maxNodes {
		return nil, refusal(codeLimit, root.line, "the process is over the limit of 5,000 nodes")
	}
	b.addScope(root, nil, b.start, b.end)
	if len(b.sequences) > maxFlows {
		return nil, refusal(codeLimit, root.line, "the process is over the limit of 20,000 flows")
	}
	b.readSequences()
	b.attachBoundaries()
	b.surveyCustoms()
	b.whole = b.read(root)
	for _, p := range b.parts {
		p.rows = b.findRows(p)
		b.readData(p)
		if b.uses > maxUses {
			return nil, tooManyUses(p.el)
		}
	}
	b.findCompensations()
	for _, p := range b.parts {
		b.watchInterruptions(p)
		b.repeat(p)
		b.listen(p)
		if len(b.flows)+len(b.sequences) > maxFlows {
			return nil, refusal(codeLimit, root.line, "the process is over the limit of 20,000 flows")
		}
	}
	b.connect()
	b.placeCode()
	b.markEffects()
	b.assignLanes()
	b.readConditions()
	b.settleSets()
	if b.uses > maxUses {
		return nil, tooManyUses(root)
	}
	return b, nil
}

func tooManyUses(at *element) error {
	return refusal(codeLimit, at.line, "the process is over the limit of 200,000 reads and writes")
}

// survey finds the engine that the process is written for, and counts its nodes.
func (b *builder) survey() (nodes int) {
	b.root.walk(func(e *element) bool {
		b.engine = cmp.Or(b.engine, engineOf(e.space))
		for _, a := range e.attrs {
			b.engine = cmp.Or(b.engine, engineOf(a.Name.Space))
		}
		if e.isFlowNode() {
			nodes++
		}
		return true
	})
	b.executable = b.engine != "" && !b.root.isFalse("isExecutable")
	return nodes
}

func (b *builder) warn(code string, at *element, format string, args ...any) {
	if len(b.warnings) < maxWarnings {
		b.warnings = append(b.warnings, warning(code, at.line, format, args...))
	}
}

// needEngine gives a reason why this server cannot drive the process.
func (b *builder) needEngine(at *element, format string, args ...any) {
	reason := fmt.Sprintf(format, args...)
	b.warn("engine_only", at, "only an engine can run this process: %s", reason)
	b.addReason(reason)
}

func (b *builder) addReason(reason string) {
	if len(b.reasons) < maxReasons && !slices.Contains(b.reasons, reason) {
		b.reasons = append(b.reasons, reason)
	}
}

// standIn reports an engine's job: a reason if the process is executable, and
// otherwise a warning that says what happens instead.
func (b *builder) standIn(at *element, what, instead string) {
	if b.executable {
		b.needEngine(at, "%q %s", at.title(), what)
	} else {
		b.warn("simplified", at, "%q %s; when this server drives, %s", at.title(), what, instead)
	}
}

// helper adds a gateway that the file implies and does not draw.
func (b *builder) helper(owner *node, role, name string, t process.GatewayType) *node {
	n := &node{key: b.keys.claim(toKey(owner.key + ":" + role)), el: owner.el, helper: true, scope: owner.scope}
	n.gateway = process.Gateway{Key: n.key, Name: name, Type: t}
	b.nodes = append(b.nodes, n)
	return n
}

func (b *builder) link(from, to *node, name string) *flow {
	f := &flow{Flow: process.Flow{Name: name}, from: from, to: to}
	b.flows = append(b.flows, f)
	from.out = append(from.out, f)
	to.in = append(to.in, f)
	return f
}

// redirect makes f lead to another node.
func (f *flow) redirect(to *node) {
	f.to.in = slices.DeleteFunc(f.to.in, func(other *flow) bool { return other == f })
	f.to = to
	to.in = append(to.in, f)
}
