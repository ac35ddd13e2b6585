package batches

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/batches"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/internal/typed"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/document"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// The ways to select cases, beside their incidents.
const (
	byCommit = "committed"
	byData   = "cases"
)

// batchDraft is what the form for a new batch offers, given what has been chosen so far.
type batchDraft struct {
	// by is byCommit, byData, or else stands for incidents.
	by                    string
	conditions            caseview.Conditions
	processes, activities []kit.Option
	// group describes the selection if it is a group of the inbox, which the form then holds fixed.
	group string
	// values has no fields until a process is chosen. It has the columns of tables, which are for the cells of one row.
	values document.Editor
	tables []versioning.Field
	// matches is -1 while the selection is incomplete.
	matches int
	// mayBeMore says that there was no time to count them all.
	mayBeMore bool
}

func (d batchDraft) isByIncident() bool { return d.by != byCommit && d.by != byData }

// canCount reports whether enough of the selection has been given.
func (d batchDraft) canCount(f kit.Form) bool {
	if d.by == byCommit {
		return f.Get("activity") != "" && f.Get("from")+f.Get("until") != ""
	}
	return d.isByIncident() || f.Get("definition") != ""
}

func (h *handler) showNewBatch(c echo.Context) error {
	f := kit.Queried(c)
	for _, name := range []string{"since", "from", "until"} {
		if t, err := batchTime(f, name); err == nil && !t.IsZero() && !isInboxGroup(f) {
			f.Set(name, t.UTC().Format(kit.LocalTime))
		}
	}
	f.Set("undo", cmp.Or(f.Get("undo"), string(recovery.IfChanged)))
	return h.showSelection(c, f)
}

// findCases shows the form again with all that was typed, since values do not belong in an address.
func (h *handler) findCases(c echo.Context) error { return h.showSelection(c, kit.Posted(c)) }

// showSelection shows the form with the number of cases that it selects.
func (h *handler) showSelection(c echo.Context, f kit.Form) error {
	d, err := h.draftBatch(c, f)
	if err != nil {
		return err
	}
	request, err := d.selection(f)
	if err == nil && d.canCount(f) {
		var isExact bool
		d.matches, isExact, err = h.batches.Count(c.Request().Context(), kit.Actor(c), request)
		d.mayBeMore = !isExact
	}
	if err != nil {
		if d.matches, f.Refusal = -1, problem.From(err); f.Refusal == nil {
			return err
		}
	}
	return kit.Show(c, newBatchPage(d, f))
}

func (h *handler) proposeBatch(c echo.Context) error {
	f := kit.Posted(c)
	d, err := h.draftBatch(c, f)
	if err != nil {
		return err
	}
	request, err := d.selection(f)
	request.Remedy = recovery.Remedy(f.Get("remedy"))
	if request.Remedy == recovery.Rollback && d.by != byCommit {
		request.To = f.Get("to")
	} else if err == nil && (request.Remedy == recovery.Correct || request.Remedy == recovery.Skip) {
		request.Fields, err = d.input(f)
	}
	if err == nil && request.Remedy == recovery.Correct {
		request.Set, err = formulasIn(f)
	}
	request.Undo = recovery.IfChanged
	if request.Remedy == recovery.Rollback || request.Remedy == recovery.Correct {
		request.Undo = cmp.Or(recovery.Timing(f.Get("undo")), request.Undo)
	}
	request.OrNow = request.Undo == recovery.IfChanged
	var batch batches.Batch
	if err == nil {
		batch, err = h.batches.Propose(c.Request().Context(), kit.Actor(c), request)
	}
	if err != nil {
		err = d.values.Blame(blameFormulas(f, err))
		return kit.Refuse(c, err, func(f kit.Form) templ.Component { return newBatchPage(d, f) })
	}
	return kit.Redirect(c, batchPath(batch))
}

func (h *handler) draftBatch(c echo.Context, f kit.Form) (d batchDraft, err error) {
	d.by, d.matches = f.Get("by"), -1
	if d.conditions, err = h.load.Conditions(c, f); err != nil {
		return d, err
	}
	if d.processes, err = h.load.ProcessOptions(c); err != nil {
		return d, err
	}
	var p *process.Process
	if key := f.Get("definition"); key != "" {
		if p, _, err = h.catalog.Process(c.Request().Context(), key, 0); err != nil {
			return d, err
		}
		for _, a := range p.Definition().Activities {
			d.activities = append(d.activities, kit.Option{Value: a.Key, Label: a.Title()})
		}
		d.offerValues(caseview.Subject{Process: p})
	}
	if selection, err := incidentSelectionIn(f); err == nil && isInboxGroup(f) {
		selection.Where = d.conditions.Data.Where
		d.group = incidentsText(caseview.Subject{Process: p}, selection)
	}
	// An activity that the latest version lacks must not drop out of the form, which would widen the selection.
	key := f.Get("activity")
	if key != "" && !slices.ContainsFunc(d.activities, func(o kit.Option) bool { return o.Value == key }) {
		d.activities = append(d.activities, kit.Option{Value: key, Label: key})
	}
	return d, nil
}

func (d batchDraft) selection(f kit.Form) (r batches.BatchRequest, err error) {
	data, reason := d.conditions.Data, kit.PlainLines(f.Get("reason"))
	switch {
	case d.conditions.Refusal != nil:
		return r, d.conditions.Refusal
	case d.by == byData:
		r.Cases = &batches.CaseSelection{
			Definition: f.Get("definition"), Reason: reason, Status: f.Get("status"),
			Where: data.Where, DefinitionVersion: data.DefinitionVersion,
		}
		return r, nil
	case data.DefinitionVersion != 0:
		return r, problem.InField(problem.InvalidRequest, "definition_version", "Only a selection by data takes a version.")
	case d.isByIncident():
		selection, err := incidentSelectionIn(f)
		selection.Where = data.Where
		return batches.BatchRequest{Incidents: &selection}, err
	}
	from, errFrom := batchTime(f, "from")
	until, errUntil := batchTime(f, "until")
	r.Committed = &batches.CommitSelection{
		Definition: f.Get("definition"),
		Activity:   f.Get("activity"),
		From:       from,
		Until:      until,
		Reason:     reason,
		Where:      data.Where,
	}
	return r, cmp.Or(errFrom, errUntil)
}

// inboxGroupNames are the parameters that select a group of the inbox, beside those of its process and conditions.
var inboxGroupNames = []string{"exact", "activity", "code", "key", "since", "through", "words", "prefixes"}

func isInboxGroup(f kit.Form) bool {
	return f.Get("exact") == "true" && f.Get("definition") != "" && f.Get("by") == ""
}

func incidentSelectionIn(f kit.Form) (batches.IncidentSelection, error) {
	since, errSince := batchTime(f, "since")
	s := batches.IncidentSelection{
		Definition: f.Get("definition"),
		Activity:   f.Get("activity"),
		Code:       strings.TrimSpace(f.Get("code")),
		Since:      since,
	}
	if !isInboxGroup(f) {
		return s, errSince
	}
	through, errThrough := batchTime(f, "through")
	s.Exact, s.Code, s.Key, s.Through = true, f.Get("code"), f.Get("key"), through
	s.Words, s.Prefixes = f.Values["words"], f.Values["prefixes"]
	return s, cmp.Or(errSince, errThrough)
}

// batchTime reads a time or a date. A blank control gives the zero time.
func batchTime(f kit.Form, name string) (time.Time, error) {
	text := strings.TrimSpace(f.Get(name))
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if t, err := time.Parse(layout, kit.WithZone(text)); text == "" || (err == nil && !typed.HasDoubtfulYear(t)) {
			return t, nil
		}
	}
	return time.Time{}, problem.InField(problem.InvalidRequest, name,
		"Give a date with its whole year and a time, such as 2027-03-01T09:30, not “%.40s”.", text)
}

var timings = []kit.Option{
	{
		Value: string(recovery.IfChanged), Label: "Undo only what changes",
		Help: "Later work is set aside, and redone only if its inputs change. An engine that cannot wait undoes it now.",
	},
	{Value: string(recovery.Now), Label: "Undo it all now", Help: "For when bookings must go today."},
}

func (d batchDraft) remedies() []kit.Option {
	correct := kit.Option{Value: "correct", Label: "Correct a value", Help: "Replace it in every case, and redo what read it."}
	cancel := kit.Option{Value: "cancel", Label: "Cancel the cases", Help: "Undo everything in them. This is final."}
	goBack := kit.Option{Value: "rollback", Label: "Go back to an earlier task", Help: "Redo it and what depended on it. Keep the rest."}
	if d.by == byData {
		return []kit.Option{correct, goBack, cancel}
	}
	if d.by == byCommit {
		return []kit.Option{
			{Value: "rollback", Label: "Do that task again", Help: "Undo its result and what depended on it. Keep the rest."},
			correct,
			cancel,
		}
	}
	return []kit.Option{
		{Value: "retry", Label: "Try again", Help: "For an outage that is over. Nothing else is undone."},
		goBack,
		correct,
		{Value: "skip", Label: "Skip the failed task", Help: "Count it as done, with any results that you give."},
		cancel,
	}
}
