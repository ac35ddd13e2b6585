package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// recipientsPerNews bounds the work that a job repeats after it is cut off.
const recipientsPerNews = 50

// News is a change to a transfer, for some of its recipients. It shares nothing that changes, so it can be carried to them.
type News struct {
	evaluation
	// id is that of the transfer's orders, and change tells this news from its earlier ones.
	id          string
	number      int
	change      int
	isWithdrawn bool
	// source is the case that it comes from, and name what people call that.
	source, name string

	to []recipient
	// through counts the recipients that have had it once these have.
	through int
}

// Cases returns the ids of those that it is for.
func (n *News) Cases() (ids []string) {
	for _, to := range n.to {
		ids = append(ids, to.id)
	}
	return ids
}

// next returns a transfer with news, or nil. News waits until its transfer has reached all the cases that it is going to.
func (ts *Transfers) next() *transfer {
	for _, tr := range ts.untold {
		isGiving := slices.ContainsFunc(ts.r.agenda.pending, func(t *triggered) bool { return t.transfer == tr })
		if !isGiving && len(ts.r.starts.pending) == 0 {
			return tr
		}
	}
	return nil
}

// NextNews returns what other cases are yet to be told, or nil.
func (ts *Transfers) NextNews() *News {
	tr, c := ts.next(), ts.r.c
	if tr == nil {
		return nil
	}
	through := min(tr.told+recipientsPerNews, len(tr.recipients))
	return &News{
		evaluation: evaluation{tr.firing.rule, tr.scope},
		id:         orderID(c, tr.number), number: tr.number, change: tr.changes, isWithdrawn: tr.isWithdrawn,
		source: c.ID, name: cmp.Or(c.Key, c.ID), to: slices.Clone(tr.recipients[tr.told:through]), through: through,
	}
}

// NoteTold records that the cases of some news have had it.
func (ts *Transfers) NoteTold(n *News) {
	tr := ts.byNumber[n.number]
	if slices.Contains(ts.untold, tr) && tr.changes == n.change && (tr.told < n.through || n.through == len(tr.recipients)) {
		ts.r.c.Emit(&newsTold{Transfer: n.number, Rule: n.Rule.Key, Through: n.through}, casefile.Payload{})
	}
}

type newsTold struct {
	Transfer int    `json:"transfer"`
	Rule     string `json:"rule"`
	Through  int    `json:"through"`
}

func (*newsTold) Type() string { return "transfer.told" }

func (f *newsTold) Apply(c *casefile.Case, _ casefile.Event) error {
	ts := &Of(c).Transfers
	tr, err := ts.get(f.Transfer)
	if err != nil {
		return err
	}
	tr.told = f.Through
	if tr.told >= len(tr.recipients) {
		ts.untold = slices.DeleteFunc(ts.untold, func(other *transfer) bool { return other == tr })
	}
	return nil
}

// Sources is the part of a case that knows what the rules of other cases have given it, and hears when that changes.
type Sources struct {
	r *Rules
	// writes are what those rules have set, and heard counts the news of each. Both go by the ids of their orders.
	writes map[string]*enact.Step
	heard  map[string]int
	// start are the start values that the latest news gave, or nil.
	start versioning.Values
}

// Hear takes news, once. If what the case was given no longer stands, it halts for a person.
func (ss *Sources) Hear(n *News) error {
	c := ss.r.c
	if c.IsErased() || ss.heard[n.id] >= n.change {
		return nil
	}
	h := hearing{Sources: ss, News: n, fact: &newsHeard{Firing: n.id, Case: n.source, Rule: n.Rule.Key, Change: n.change, Withdrawn: n.isWithdrawn}}
	to := n.to[slices.IndexFunc(n.to, func(to recipient) bool { return to.id == c.ID })]
	switch {
	case c.Ending.Cancelled:
		h.asCancelled()
	case to.isStarted:
		h.asStarted(to)
	case ss.r.taken[n.id]:
		h.asPicked()
	}

	var finding casefile.Finding
	var differs bool
	if h.values != nil {
		finding, differs = h.values.Finding(c)
		if i := slices.IndexFunc(c.Incidents.Open, h.values.IsAbout); i >= 0 {
			h.fact.Closes = c.Incidents.Open[i].Number
		}
	}
	c.Emit(h.fact, h.payload)
	c.Raise(h.doubts...)
	if differs {
		return finding.Propose(c)
	}
	c.Advance()
	return nil
}

// hearing is what some news means for one case.
type hearing struct {
	*Sources
	*News
	fact    *newsHeard
	payload casefile.Payload
	// values is nil unless there are some to compare. doubts are what no correction can mend.
	values *casefile.SourceChange
	doubts []casefile.Finding
}

// reason says what the rule did here, and what it would do since its case was mended.
func (h *hearing) reason(did, would string) string {
	return fmt.Sprintf("The rule “%s” of the case %s %s. After a recovery there, %s.", h.Rule.Key, h.name, did, would)
}

func (h *hearing) doubt(code casefile.ServerCode, reason string) {
	h.doubts = append(h.doubts, casefile.Finding{Code: code, Reason: reason})
}

func (h *hearing) asStarted(to recipient) {
	const did = "started this case"
	c := h.r.c
	if h.isWithdrawn || to.action >= len(h.Rule.Do) || h.Rule.Do[to.action].StartCase != to.definition {
		h.doubt(casefile.SourceGone, h.reason(did, "it would not"))
		return
	}
	action := h.Rule.Do[to.action]
	if key, err := h.text(action.Key); err != nil || key != c.Key {
		h.doubt(casefile.SourceChanged, h.reason(did, "it would give it another key"))
	}
	now, err := casefile.CheckStart(c.Process, "", h.input(action.Fields, c.Process.Schema()))
	if err != nil {
		h.doubt(casefile.SourceChanged, h.reason(did, "it would give start values that do not fit")+" "+err.Error())
		return
	}
	h.values = &casefile.SourceChange{Reason: h.reason(did, "it would give other start values"), Before: h.start, Now: now}
	if h.start == nil {
		h.values.Before = c.Run.Origin().Outputs
	}
	h.fact.Started, h.payload.Values = true, now
}

func (h *hearing) asPicked() {
	const did = "set fields here"
	if slices.ContainsFunc(h.Rule.Do, func(a process.Action) bool { return a.StartCase != "" || a.Recover != "" }) {
		h.doubt(casefile.SourceChanged, h.reason("started a case or made a plan from this one", "it may not do the same"))
	}
	write := h.writes[h.id]
	if write == nil || !write.InTrace() {
		return
	}
	if !h.isWithdrawn {
		h.payload = recipeOf(h.evaluation)
	}
	if h.r.owed[write.ID] != noRules && len(write.Result()) == 0 { // it is about to be worked out again, and now from the news
		return
	}
	h.values = &casefile.SourceChange{Reason: h.reason(did, "it would set none"), Write: write}
	if h.isWithdrawn {
		return
	}
	here := h.boundTo(write.Inputs)
	matches, err := here.matches()
	if matches {
		h.values.Reason = h.reason(did, "it would set other values")
		h.values.Now, err = here.assigned(h.r.c)
	}
	if err != nil {
		h.values.Reason = h.reason(did, "it would fail") + " " + err.Error()
	}
}

// asCancelled asks a person only if the rule may be what cancelled the case. Otherwise nothing of it stands.
func (h *hearing) asCancelled() {
	if plan := h.r.c.Plans.LastApplied; h.r.taken[h.id] && plan != nil && plan.ProposedBy == Actor(h.Rule.Key) {
		h.doubt(casefile.SourceChanged, h.reason("had this case cancelled", "it may not do the same"))
	}
}

// newsHeard records that another case's rule would now give other values, or none. The payload has
// the start values that it would give, or all that its write here is worked out from.
type newsHeard struct {
	// Firing is as in [ruleReceived], and Case the id of the other case.
	Firing    string `json:"firing"`
	Case      string `json:"case"`
	Rule      string `json:"rule"`
	Change    int    `json:"change"`
	Withdrawn bool   `json:"withdrawn,omitempty"`
	Started   bool   `json:"started,omitempty"`
	// Closes is the incident that earlier news has left open, or 0.
	Closes int `json:"closes,omitempty"`
}

func (*newsHeard) Type() string { return "transfer.heard" }

// Describe implements [casefile.Describer].
func (f *newsHeard) Describe(*casefile.Case) string {
	return "what " + nameOf(f.Rule) + " of another case gave has changed"
}

func (f *newsHeard) Apply(c *casefile.Case, e casefile.Event) error {
	r := Of(c)
	put(&r.Sources.heard, f.Firing, f.Change)
	if f.Started {
		r.Sources.start = e.Payload.Values
	}
	if write := r.Sources.writes[f.Firing]; write != nil && r.recipes[write.ID] != nil {
		from := r.recipes[write.ID]
		from.isVoid = f.Withdrawn
		if e.Payload.Assignment != nil {
			from.foreign = e.Payload
		}
	}
	if f.Closes != 0 {
		c.Run.Revise()
		c.Resolve(e, nil, func(in *casefile.Incident) bool { return in.Number == f.Closes })
	}
	return nil
}
