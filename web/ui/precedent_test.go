package ui_test

import (
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/demo"
	"github.com/backstitch-bpm/backstitch/internal/inbox"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// apply proposes and approves a plan for an incident.
func (r run) apply(incident int, req cases.PlanRequest) {
	r.t.Helper()
	plan, err := r.Cases.Propose(r.t.Context(), boss, r.id, incident, req)
	r.check(err)
	_, err = r.Cases.Approve(r.t.Context(), boss, r.id, *plan.ID, cases.Approval{})
	r.check(err)
}

func TestTheDemosPrecedentIsReused(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.check(demo.LoadPrecedents(t.Context(), s.Store, boss))
		r, b := s.haltedTrip(), s.signedIn(accounts.Operator)
		incident := r.path + "/incidents/1"
		p := b.get(incident)
		p.is(http.StatusOK, "Went back to Choose amusement", "It worked", "Tried again", "It failed again",
			"Travel date was", "6 Feb 2027", "would as gladly go hiking", "Ask the traveller first.")
		_, precedents, _ := strings.Cut(p.html, `aria-label="Precedents"`)
		if !regexp.MustCompile(`value="rollback">\s*<input type="hidden" name="point" value="4"`).MatchString(precedents) {
			t.Errorf("no button goes back to execution 4:\n%s", precedents)
		}
		s.signedIn(accounts.Viewer).get(incident).lacks("Do the same", "Annotate or retire")
	})
}

func TestAPrecedentIsAnnotatedAndRetired(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		earlier, b := s.haltedTrip(), s.signedIn(accounts.Operator)
		earlier.apply(1, cases.PlanRequest{Remedy: recovery.Correct, Fields: s.input(`{"amusement": "Hiking"}`)})
		resolved, open := earlier.path+"/incidents/1", s.haltedTrip().path+"/incidents/1"
		b.get(open).is(http.StatusOK, "Corrected Amusement", "Too soon to say", "The same in all", open+`/correct" aria-label="Do the same`)
		b.post(open+"/annotation", "annotation", "Early").is(http.StatusNotFound, "no resolved incident")

		long := strings.Repeat("a", 5000)
		b.post(resolved+"/annotation", "annotation", long).is(http.StatusUnprocessableEntity, `id="field-annotation-fault"`, long)
		b.post(resolved+"/annotation", "annotation", "Ring first", "retired", "true").goesTo(resolved)
		b.get(resolved).is(http.StatusOK, "It was retired by operator", "Ring first")
		b.get(open).lacks("Corrected Amusement")
		b.post(resolved+"/annotation", "annotation", "Write first", "retired", "false").goesTo(resolved)
		b.get(open).is(http.StatusOK, "Corrected Amusement", "Write first")
	})
}

func TestAStalePageKeepsAnothersAnnotation(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r, ann, bob := s.haltedTrip(), s.operator("ann"), s.operator("bob")
		r.apply(1, cases.PlanRequest{Remedy: recovery.Retry})
		incident := r.path + "/incidents/1"
		revisionOf := func(p page) string { return html.UnescapeString(revisionInput.FindStringSubmatch(p.html)[1]) }
		blank := revisionOf(bob.get(incident))
		ann.post(incident+"/annotation", "_revision", blank, "annotation", "Ring first").goesTo(incident)

		bob.post(incident+"/annotation", "_revision", blank, "annotation", "", "retired", "true").goesTo(incident)
		bob.get(incident).is(http.StatusOK, "retired by bob", "Ring first", "annotation is by ann")

		clash := bob.post(incident+"/annotation", "_revision", blank, "annotation", "Write first")
		clash.is(http.StatusConflict, "“Ring first”", "Write first")
		bob.post(incident+"/annotation", "_revision", revisionOf(clash), "annotation", "Write first").goesTo(incident)
		ann.get(incident).is(http.StatusOK, "Write first", "annotation is by bob")

		late := inbox.Annotation{Annotation: new("Wait"), Replaces: new("Ring first")}
		if _, err := s.Inbox.Annotate(t.Context(), boss, r.id, 1, late); !problem.Is(err, problem.Changed) {
			t.Errorf("replacing an annotation that has changed gave %v", err)
		}
	})
}
