package casefile

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
)

// Startable is the latest version of a definition that a rule starts cases of, or why there is none.
type Startable struct {
	Process *process.Process
	Version int
	Refusal error
}

// StartRequest is a case that a rule has asked for. It is stored with the
// rule's other actions, so that a case starts if and only if they took effect.
type StartRequest struct {
	// Number tells it from the others that this case has made.
	Number int
	Rule   string
	Identity
	Fields Input
	Chain  Chain
}

// NextStartRequest returns the first request whose case is yet to be started, or nil.
func (c *Case) NextStartRequest() *StartRequest {
	if len(c.toStart) == 0 {
		return nil
	}
	return c.toStart[0]
}

// SettleStart records the id of a requested case or, if that is empty, why it could not start.
func (c *Case) SettleStart(o *StartRequest, id, why string) {
	if slices.ContainsFunc(c.toStart, func(other *StartRequest) bool { return other.Number == o.Number }) {
		c.emit(&startSettled{o.Number, o.Rule, id}, Payload{Note: why})
	}
}

func (c *Case) startCaseByRule(o *Order, a process.Action) error {
	target := o.Startable[a.StartCase]
	if target.Refusal != nil {
		return target.Refusal
	}
	key, err := o.text(a.Key)
	if err != nil {
		return err
	}
	fields, err := o.values(a.Fields, target.Process.Schema())
	if err != nil {
		return err
	}
	if _, err := New("", target.Process).checkStart(key, fields); err != nil {
		return err
	}
	// The count doubles, so that rules which start several cases each cannot multiply for long.
	chain := Chain{o.Chain.ID, 2 * o.Chain.Count}
	c.emit(&startRequested{c.requested + 1, o.Rule.Key, a.StartCase, target.Version, chain}, Payload{Start: fields, Note: key})
	return nil
}

// Continue makes the rules that the next command triggers part of a chain.
func (c *Case) Continue(chain Chain) { c.chain = chain }

type startRequested struct {
	Number            int    `json:"request"`
	Rule              string `json:"rule"`
	Definition        string `json:"definition"`
	DefinitionVersion int    `json:"definition_version"`
	Chain             Chain  `json:"chain"`
}

func (*startRequested) Type() string { return "start.requested" }

func (f *startRequested) apply(c *Case, e Event) error {
	identity := Identity{e.Payload.Note, f.Definition, f.DefinitionVersion, Server}
	c.requested, c.toStart = f.Number, append(c.toStart, &StartRequest{f.Number, f.Rule, identity, e.Payload.Start, f.Chain})
	return nil
}

type startSettled struct {
	Number int    `json:"request"`
	Rule   string `json:"rule"`
	// Case is empty if it could not start.
	Case string `json:"case,omitempty"`
}

func (*startSettled) Type() string { return "start.settled" }

func (f *startSettled) apply(c *Case, e Event) error {
	c.toStart = slices.DeleteFunc(c.toStart, func(o *StartRequest) bool { return o.Number == f.Number })
	if f.Case == "" {
		c.Firings = append(c.Firings, Firing{Rule: f.Rule, Error: e.Payload.Note, At: e.OccurredAt})
	}
	return nil
}
