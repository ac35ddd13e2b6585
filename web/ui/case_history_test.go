package ui_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/demo"
)

const endlessCount = `
key: counting
fields: [{key: n, type: integer}]
activities: [{key: add, reads: [n], writes: [n]}]
gateways: [{key: more, type: exclusive}]
flows: [{from: start, to: add}, {from: add, to: more}, {from: more, to: add, when: n > 0}, {from: more, to: end}]`

func TestALongCaseIsShownFromItsEnd(t *testing.T) {
	const passes = 2000
	eachSite(t, func(t *testing.T, s *site) {
		ctx, admin := t.Context(), accounts.Actor{Name: "admin", Role: accounts.Admin}
		_, err := s.Definitions.Define(ctx, admin, []byte(endlessCount))
		s.check(err)
		c, err := s.Cases.StartCase(ctx, admin, cases.NewCase{Definition: "counting"})
		s.check(err)
		for n := 1; n <= passes; n++ {
			_, err = s.Cases.Start(ctx, admin, c.ID, "add")
			s.check(err)
			_, err = s.Cases.Commit(ctx, admin, c.ID, n, casefile.Input{"n": fmt.Append(nil, n)})
			s.check(err)
		}
		viewer, began := s.signedIn(accounts.Viewer), time.Now()
		page := viewer.get("/cases/" + c.ID)
		t.Logf("%d bytes in %v", len(page.html), time.Since(began))
		if page.is(http.StatusOK, "Version 2001<", "Older events", "Older versions"); len(page.html) > 64<<10 {
			t.Errorf("the page has %d bytes", len(page.html))
		}
		viewer.get("/cases/"+c.ID+"?events=3&versions=2").is(http.StatusOK, "admin started the case.", "Version 1<", "Newest events")
		viewer.get("/cases/" + c.ID + "/diff?from=1&to=x").is(http.StatusNotFound)
	})
}

func TestTheDashboardFollowsFromTheLog(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		viewer := s.signedIn(accounts.Viewer)
		viewer.get("/dashboard").is(http.StatusOK, "No incidents in this period")
		s.check(demo.LoadOrders(t.Context(), s.Store, accounts.Actor{Name: "admin", Role: accounts.Admin}))
		viewer.get("/dashboard?days=30").is(http.StatusOK, "18 resolved", "35 min", "Nine in ten within 1 h 35 min", "41 tasks not done twice")
		viewer.get("/dashboard?days=0").is(http.StatusUnprocessableEntity)
		_, err := s.CaseLog.Verify(t.Context(), func(id, what string) { t.Errorf("case %s: %s", id, what) })
		s.check(err)
	})
}
