package batches

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/inbox"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/shape"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/recovery"
)

const (
	// maxSelected keeps a preview within the time of one request.
	maxSelected  = 5000
	maxNoteRunes = 2000
)

// BatchRequest selects cases in one of two ways, and names their remedy.
type BatchRequest struct {
	Incidents *IncidentSelection `json:"incidents,omitempty" doc:"Selects the cases with such an open incident."`
	Committed *CommitSelection   `json:"committed,omitempty" doc:"Selects the cases with such a commit, and reports an incident in each."`

	Remedy recovery.Remedy `json:"remedy" doc:"rollback, retry, correct, skip or cancel."`
	To     string          `json:"to,omitempty" doc:"With incidents, the activity whose last execution a rollback goes back to."`
	Fields casefile.Input  `json:"fields,omitempty" doc:"The corrected values, or the outputs of the skipped executions."`

	Undo  recovery.Timing `json:"undo,omitempty" doc:"now or if_changed, as for a plan."`
	OrNow bool            `json:"or_now,omitempty" doc:"With if_changed, a case whose engine cannot follow that gets now, and is not refused."`
}

// IncidentSelection matches open incidents. An empty field narrows nothing.
type IncidentSelection struct {
	Definition string    `json:"definition,omitempty"`
	Activity   string    `json:"activity,omitempty"`
	Code       string    `json:"code,omitempty" doc:"It also matches the codes below it."`
	Since      time.Time `json:"since,omitzero" required:"false"`
	Through    time.Time `json:"through,omitzero" required:"false" doc:"Leaves out the incidents that opened later."`
	Key        string    `json:"key,omitempty" doc:"A case's key."`
	Exact      bool      `json:"exact,omitempty" doc:"Compares activity and code as they are, even if empty, which selects one group of the inbox."`
	Words      []string  `json:"words,omitempty" doc:"Whole words that must all occur, where a search of the inbox looks."`
	Prefixes   []string  `json:"prefixes,omitempty" doc:"Each must begin a word there."`
}

// CommitSelection matches the executions whose results have proved wrong.
type CommitSelection struct {
	Definition string    `json:"definition"`
	Activity   string    `json:"activity"`
	From       time.Time `json:"from"`
	Until      time.Time `json:"until" doc:"A commit at this very time is left out."`
	Reason     string    `json:"reason" doc:"What was wrong. It becomes the reason of each incident."`
}

// remedies are those that a batch can give.
var remedies = []recovery.Remedy{recovery.Rollback, recovery.Retry, recovery.Correct, recovery.Skip, recovery.Cancel}

func invalid(field, message string) error {
	return problem.InField(problem.InvalidRequest, field, "%s", message)
}

// check refuses what could fit no case. Whether the remedy fits each is for the preview to find.
func (r BatchRequest) check() error {
	misfit := func(field, message string) error { return problem.InField(problem.InvalidRemedy, field, "%s", message) }
	goesBack := r.Remedy == recovery.Rollback && r.Committed == nil
	switch {
	case (r.Incidents == nil) == (r.Committed == nil):
		return invalid("incidents", "Select cases either by incidents or by committed.")
	case !slices.Contains(remedies, r.Remedy):
		return misfit("remedy", "Choose a remedy: rollback, retry, correct, skip or cancel.")
	case r.Undo != "" && r.Undo != recovery.Now && r.Undo != recovery.IfChanged:
		return misfit("undo", "Choose when to undo: now or if_changed.")
	case r.OrNow && r.Undo != recovery.IfChanged:
		return misfit("or_now", "Only undo: if_changed takes or_now.")
	case r.Committed != nil && (r.Remedy == recovery.Retry || r.Remedy == recovery.Skip):
		return misfit("remedy", "Nothing failed in these cases, so there is nothing to retry or skip.")
	case goesBack && r.To == "":
		return misfit("to", "Choose the activity to go back to.")
	case !goesBack && r.To != "":
		return misfit("to", "Only a rollback of incidents takes an activity to go back to.")
	case r.Remedy == recovery.Correct && len(r.Fields) == 0:
		return misfit("fields", "A correction needs at least one field with its new value.")
	case r.Remedy != recovery.Correct && r.Remedy != recovery.Skip && len(r.Fields) > 0:
		return misfit("fields", "Only correct and skip take fields.")
	case r.Committed != nil:
		return checkNote("reason", r.Committed.Reason, "Say what was wrong with the results.")
	default:
		return nil
	}
}

// checkNote refuses a blank note with need, unless that is empty.
func checkNote(field, text, need string) error {
	switch {
	case need != "" && strings.TrimSpace(text) == "":
		return invalid(field, need)
	case utf8.RuneCountInString(text) > maxNoteRunes:
		return problem.InField(problem.LimitExceeded, field,
			"The %s is over the limit of %d characters.", field, maxNoteRunes)
	case text != storable(text):
		return invalid(field, "The "+field+" is not plain text.")
	default:
		return nil
	}
}

// match is a case that a request selects, with those of its incidents that match.
type match struct {
	Case      string
	Incidents []int
}

// selected returns the cases that a request selects, or refuses if they are too many.
func (s *Service) selected(ctx context.Context, r BatchRequest) ([]match, error) {
	switch {
	case r.Committed != nil:
		ids, err := s.casesThatCommitted(ctx, *r.Committed)
		found := shape.Map(ids, func(id string) match { return match{id, []int{}} })
		return found, cmp.Or(checkSelected(len(ids)), err)
	case r.Incidents != nil:
		rows, err := s.openIncidents(ctx, *r.Incidents)
		return byCase(rows), cmp.Or(checkSelected(len(rows)), err)
	default:
		return nil, nil
	}
}

func checkSelected(matches int) error {
	if matches <= maxSelected {
		return nil
	}
	return problem.New(problem.LimitExceeded,
		"The selection is over the limit of %d for one batch. Narrow it.", maxSelected)
}

func (s *Service) casesThatCommitted(ctx context.Context, f CommitSelection) ([]string, error) {
	if !f.From.Before(f.Until) || f.From.IsZero() {
		return nil, invalid("until", "Give two times, the second later than the first.")
	}
	isOfActivity := func(fact []byte) (bool, error) {
		var commit struct{ Activity string }
		err := json.Unmarshal(fact, &commit)
		return commit.Activity == f.Activity, err
	}
	return s.store.Log.CasesThatCommitted(ctx, store.CommitFilter{
		Definition: storable(f.Definition), From: store.At(f.From), Until: store.At(f.Until), Matches: isOfActivity,
	}, maxSelected+1)
}

func (s *Service) openIncidents(ctx context.Context, f IncidentSelection) ([]store.Incident, error) {
	words, errWords := inbox.ListedWords("words", f.Words)
	prefixes, errPrefixes := inbox.ListedWords("prefixes", f.Prefixes)
	if err := cmp.Or(errWords, errPrefixes); err != nil {
		return nil, err
	}
	return s.store.Incidents.Search(ctx, store.Filter{
		Status: cases.IncidentOpen, Definition: storable(f.Definition),
		Activity: storable(f.Activity), Code: storable(f.Code),
		CaseKey: storable(f.Key), Since: store.At(f.Since), Through: store.At(f.Through), Limit: maxSelected + 1,
	}, store.Search{Words: words, Prefixes: prefixes, Exact: f.Exact})
}

// byCase takes incidents newest first, and puts the case that has waited longest first.
func byCase(incidents []store.Incident) (found []match) {
	place := map[string]int{}
	for _, in := range slices.Backward(incidents) {
		i, seen := place[in.CaseID]
		if !seen {
			i = len(found)
			place[in.CaseID] = i
			found = append(found, match{Case: in.CaseID})
		}
		found[i].Incidents = append(found[i].Incidents, in.Number)
	}
	return found
}
