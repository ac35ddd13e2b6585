package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// A chain of rules that trigger each other is stopped after this many firings.
const maxChain = 100

// Chain names the firings that follow from one happening, and counts them.
type Chain struct {
	ID    string `json:"id"`
	Count int    `json:"count"`
}

// part narrows a firing to some of its rule's actions.
type part string

const (
	whole    part = ""
	setsOnly part = "sets"    // a recovery works out again what the rule set
	noSets   part = "no_sets" // the recovery sees to what the rule sets
)

// occasion is what a firing knows of its trigger.
type occasion struct {
	// Cause is the step that triggered it, or triggered the first rule of its chain.
	Cause    *int `json:"cause,omitempty"`
	Incident int  `json:"incident,omitempty"`
	Part     part `json:"part,omitempty"`
	// Corrected takes the place of Cause for a correction. It is the step whose value was replaced.
	Corrected *int `json:"corrected,omitempty"`
	// Transfer is the one that it is to take to the cases which its rule now picks, or 0.
	Transfer int `json:"transfer,omitempty"`
}

// step returns the ID of the step that it is about, or nil.
func (on occasion) step() *int { return cmp.Or(on.Cause, on.Corrected) }

// agenda is the rules that are triggered and have yet to fire.
type agenda struct {
	// pending are in the order of their numbers.
	pending []*triggered
	// fresh has those among them that are immediate. One that does not belong stays until [agenda.immediate] meets it.
	fresh  []*triggered
	count  int
	chains map[string]int // the firings of each so far
}

// triggered is one rule on the agenda.
type triggered struct {
	number int
	rule   *process.CompiledRule
	chain  Chain
	occasion
	// given is what its expressions see beside the document: old values, or a signal.
	given casefile.Payload
	// rung is the timer that triggered it, or nil.
	rung *timer
	// progress is for a rule that goes to other cases.
	progress Progress
	// transfer is nil unless it gives other cases values that a plan could change.
	transfer *transfer

	// scope is nil until it has been evaluated. Its other actions then use that, and onGuess.
	scope   versioning.Values
	onGuess bool
	// evaluatedUnder is the plan that had last been applied by then, or nil.
	evaluatedUnder *casefile.Plan
}

// isImmediate reports whether t is to be evaluated in the command that has triggered it.
func (t *triggered) isImmediate() bool { return t.scope == nil && len(t.rule.Sets()) > 0 }

// hasJob reports whether t has any action beside what it sets in its own case.
func (t *triggered) hasJob() bool {
	return t.Part != setsOnly && doesMoreThanSet(t.rule)
}

func doesMoreThanSet(rule *process.CompiledRule) bool {
	return rule.For != nil || slices.ContainsFunc(rule.Do, func(a process.Action) bool { return len(a.Set) == 0 })
}

// find returns the firing with that number, or nil if it is over.
func (a *agenda) find(number int) *triggered {
	if i, found := slices.BinarySearchFunc(a.pending, number, func(t *triggered, number int) int { return t.number - number }); found {
		return a.pending[i]
	}
	return nil
}

// immediate returns the firings that are yet to be evaluated. Thousands of others may be waiting for a job.
func (a *agenda) immediate() []*triggered {
	a.fresh = slices.DeleteFunc(a.fresh, func(t *triggered) bool { return a.find(t.number) == nil || !t.isImmediate() })
	return a.fresh
}

// firstOf returns, of the firings that are wanted, the earliest with the highest priority, or nil.
func firstOf(firings []*triggered, wanted func(*triggered) bool) (first *triggered) {
	for _, t := range firings {
		if (first == nil || t.rule.Priority > first.rule.Priority) && wanted(t) {
			first = t
		}
	}
	return first
}

// queue puts a rule on the agenda, unless its chain has grown too long.
func (r *Rules) queue(rule *process.CompiledRule, on occasion, given casefile.Payload) {
	c := r.c
	chain := cmp.Or(r.chain, Chain{ID: fmt.Sprint(c.ID, "/", c.Log.Seq())})
	chain.Count = max(chain.Count, r.agenda.chains[chain.ID]) + 1
	if chain.Count <= maxChain {
		c.Emit(&ruleTriggered{Number: r.agenda.count + 1, Rule: rule.Key, Chain: chain, occasion: on}, given)
		return
	}
	if !slices.ContainsFunc(c.Incidents.Open, func(in *casefile.Incident) bool { return in.Is(casefile.RuleChain) }) {
		reason := fmt.Sprintf("Rules kept triggering each other, and were stopped at %q after %d firings.",
			rule.Key, maxChain)
		c.Raise(casefile.Finding{Code: casefile.RuleChain, Reason: reason})
	}
}

// Within runs a command as part of a chain, so that the rules which it triggers count toward that.
func (r *Rules) Within(chain Chain, command func() error) error {
	outer := r.chain
	r.chain = chain
	defer func() { r.chain = outer }()
	return command()
}

type ruleTriggered struct {
	Number int    `json:"firing"`
	Rule   string `json:"rule"`
	Chain  Chain  `json:"chain"`
	occasion
}

func (*ruleTriggered) Type() string { return "rule.triggered" }

func (f *ruleTriggered) Apply(c *casefile.Case, e casefile.Event) error {
	r, rule := Of(c), c.Process.Rule(f.Rule)
	if rule == nil {
		return fmt.Errorf("there is no rule %q", f.Rule)
	}
	t := &triggered{number: f.Number, rule: rule, chain: f.Chain, occasion: f.occasion, given: e.Payload}
	if rang := r.timers.lastRung; rang != nil && rang.Rule == f.Rule && f.Transfer == 0 {
		t.rung = rang
	}
	if f.Transfer != 0 {
		tr, err := r.Transfers.get(f.Transfer)
		if err != nil {
			return err
		}
		t.transfer, t.scope = tr, tr.scope
	}
	r.agenda.fresh = append(r.agenda.immediate(), t)
	r.agenda.pending = append(r.agenda.pending, t)
	r.agenda.count = f.Number
	put(&r.agenda.chains, f.Chain.ID, f.Chain.Count)
	return nil
}

// ruleFired takes a rule off the agenda. If it failed, the payload's note says why.
type ruleFired struct {
	Number int    `json:"firing"`
	Rule   string `json:"rule"`
	Fired  bool   `json:"fired"`
	Failed bool   `json:"failed,omitempty"`
	// Barred says that its conditions were false or had no answer, or that what it sets could not be worked out.
	Barred bool `json:"barred,omitempty"`
	// Blank is the empty write that it leaves if it set nothing, or nil: see [leavesBlank].
	Blank *casefile.FieldsChanged `json:"blank,omitempty"`
}

// noteOf returns the payload of a [ruleFired]. The failure may be nil.
func noteOf(failure error) casefile.Payload {
	if failure == nil {
		return casefile.Payload{}
	}
	return casefile.Payload{Note: failure.Error()}
}

// noteFailure lists the failure of a rule that is not on the agenda, if there is one.
func (r *Rules) noteFailure(rule string, failure error) {
	if failure != nil {
		r.asRule(rule, r.chain, func() { r.c.Emit(&ruleFired{Rule: rule, Failed: true}, noteOf(failure)) })
	}
}

// Describe implements [casefile.Describer].
func (f *ruleFired) Describe(*casefile.Case) string { return nameOf(f.Rule) + " was tried" }

func (*ruleFired) Type() string { return "rule.fired" }

func (f *ruleFired) Apply(c *casefile.Case, e casefile.Event) error {
	r := Of(c)
	if f.Blank != nil {
		if err := f.Blank.AddStep(c, nil); err != nil {
			return err
		}
		r.keepRecipe(f.Blank, casefile.Payload{})
	}
	if t := r.agenda.find(f.Number); t != nil && !f.Barred {
		r.missed.note(t)
	}
	r.agenda.pending = slices.DeleteFunc(r.agenda.pending, func(t *triggered) bool { return t.number == f.Number })
	if f.Fired || f.Failed {
		r.Firings = append(r.Firings, Firing{f.Rule, e.Payload.Note, e.OccurredAt})
	}
	return nil
}
