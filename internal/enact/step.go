package enact

import (
	"cmp"
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Step is one thing that happened in a run, with the interpreter's notes on it. Only this package
// changes it. [recovery.Step] explains the fields that the two share, and [Run.Validate] says
// which combinations are legal.
type Step struct {
	ID, Number int
	Kind       recovery.Kind
	State      recovery.State

	// Inputs and Outputs of an execution stay as they were, whatever a plan does later.
	// A decision has inputs only if it aborted.
	Inputs, Outputs versioning.Values
	// Corrections replace outputs for as long as the step is in the trace.
	Corrections versioning.Values

	Cause       *Step
	Remade      recovery.Remaking
	Acted       bool
	Compensates []*Step
	Compensated bool
	Provisional bool
	// Failed says that it has no outputs, and counts as committed only because its process went on.
	Failed bool
	// Arguments are what an engine gave an execution beside the document, or null.
	Arguments versioning.Value

	node          *process.Node
	activity      *process.Activity // nil unless it ran as another than its node declares
	items         *items            // nil unless it has an item, or is a listing
	sources       sources
	reportedReads []string // nil unless an engine has said; the node then knows
	reportedNames []string // the same, without the inputs of formulas
	startValues   []string // see [Run.NextStartValues]
	stepsAtCommit int      // how many steps the run had when this one committed
	pin           *pin
	stray         bool
	echo          bool
	isCall        bool     // see [Calls]
	heir          *Step    // the call that has taken over its child
	startOf       *Step    // see [KeepStart]
	covered       bool     // see [Items.cover]
	unreported    bool     // see [Step.MarkUnreported]
	unknownSets   bool     // see [Reports.ForgetSets]
	isSetAgain    bool     // it is a rule's write from while steps were set aside
	unwritten     []string // see [Step.Unwrite]

	live     bool // it is in the trace
	reached  bool // control has come to it since the last rewind
	migrated bool // control has not come to it since the run changed its version: see [Migration]
	aside    bool // it is set aside, which a running step other than a call is for no longer than one command
	// accepted are inputs that an operator has let it stand with, although it ran with others.
	accepted          versioning.Values
	acceptedArguments *versioning.Value

	under  *Step     // the innermost decision that it is under
	branch *branch   // nil unless it is a decision or a gap
	float  *floating // nil unless it has no place in the graph
	delay  *delay    // nil unless it is a delayed rule's write
	event  *Event    // nil unless it is a write that came with one
	old    oldOrder
}

// pin says that an operator kept a step although some fields may differ. It lasts until control passes the step.
type pin struct{ accepted []string }

// branch is the way that control took from a decision or a gap.
type branch struct {
	flows []*process.Edge
	// chosenBy is the execution that was started to take it.
	chosenBy *Step
	// remadeAs is, for a decision that has left the trace with steps still under it, the one that took its place.
	remadeAs *Step
	// depth counts the decision and those that it is under.
	depth int
	// scope is that of the steps under it, and rounds the length of that.
	scope  *recovery.Scope
	rounds int
}

// Node returns the key of the step's activity or gateway.
func (s *Step) Node() string { return s.node.Key }

// Place returns where in the case the step happened.
func (s *Step) Place() recovery.Place { return s.site().place() }

// site returns a token such as control has at the step's place. One that floats is in no round.
func (s *Step) site() token {
	t := tokenAt(s.node)
	t.item = s.Item()
	if !s.Floats() {
		t.under = s.under
	}
	return t
}

// Title returns what people call the step: its activity or gateway, with any item.
func (s *Step) Title() string { return s.node.TitleFor(s.Item()) }

// Activity returns what an execution runs. For any other step it is the zero Activity.
func (s *Step) Activity() process.Activity {
	if s.node.Activity == nil {
		return process.Activity{}
	}
	return *s.ranAs()
}

// ranAs returns what an execution runs, and nil for a step that has no activity.
func (s *Step) ranAs() *process.Activity { return cmp.Or(s.activity, s.node.Activity) }

// DenyEffect says that an execution which has just started has no effect, whatever its activity may have.
func (s *Step) DenyEffect() {
	harmless := s.Activity()
	harmless.Effect = ""
	s.activity = &harmless
}

// HasUnknownSets reports whether an execution may read and write anything, whatever its activity declares.
func (s *Step) HasUnknownSets() bool { return s.unknownSets }

func (s *Step) readsAnything() bool { return s.unknownSets || s.node.ReadsAnything() }

// RulesSet reports whether the step can trigger a rule that sets fields.
func (s *Step) RulesSet() bool { return len(s.node.Rules.Writes) > 0 }

// MayWrite returns the fields that a write from outside any activity has, or may come to when it is worked out again.
func (s *Step) MayWrite() []string { return s.node.Writes }

// InTrace reports whether the step counts: it is neither undone nor cancelled, nor an abort that a plan has
// dealt with. One that is set aside still counts. The origin is before the trace, and not in it.
func (s *Step) InTrace() bool { return s.live }

// Reached reports whether control has come to the step since the last rewind.
func (s *Step) Reached() bool { return s.reached }

// Floats reports whether the step has no place in the graph, so that no token can come to it.
func (s *Step) Floats() bool { return s.float != nil }

// Source returns the step that wrote a stored field which s read, or nil if it is a start value or was never written.
func (s *Step) Source(field string) *Step { return s.sources.of(field) }

// ReportedReads returns what an execution read, or nil if no engine has said.
// The caller must not change it.
func (s *Step) ReportedReads() []string { return s.reportedReads }

// Writes returns what the step puts in the document: its [Step.Result], unless it is set aside.
func (s *Step) Writes() versioning.Values {
	if s.aside {
		return nil
	}
	return s.Result()
}

// Result returns the step's outputs, as corrected. The caller must not change it.
func (s *Step) Result() versioning.Values {
	if s.echo {
		return nil
	}
	if len(s.Corrections)+len(s.unwritten) == 0 {
		return s.Outputs
	}
	writes := merged(s.Outputs, s.Corrections)
	for _, field := range s.unwritten {
		delete(writes, field)
	}
	return writes
}

// Echo says that a stray which has just started repeats an execution with the same result. It has that
// one's inputs and is undone with it. It writes nothing, since later work may have overwritten those outputs.
func (s *Step) Echo(original *Step) {
	s.echo = true
	s.Cause = original
	s.Inputs = original.Inputs
	s.sources = slices.Clone(original.sources)
	s.reportedReads = original.reportedReads
	s.reportedNames = original.reportedNames
	s.Compensates = nil
}

// IsEcho reports whether the step is nothing but a second effect: see [Step.Echo].
func (s *Step) IsEcho() bool { return s.echo }

// writes reports whether a field is among [Step.Writes].
func (s *Step) writes(field string) bool {
	_, isOutput := s.Outputs[field]
	_, isCorrected := s.Corrections[field]
	return (isOutput || isCorrected) && !s.aside && !s.echo && !slices.Contains(s.unwritten, field)
}

func (s *Step) wrote(field string) versioning.Value {
	if v, corrected := s.Corrections[field]; corrected {
		return v
	}
	return s.Outputs[field]
}

// merged lays one write over another. Null entries stay, since they are writes too.
func merged(below, above versioning.Values) versioning.Values {
	both := make(versioning.Values, len(below)+len(above))
	maps.Copy(both, below)
	maps.Copy(both, above)
	return both
}
