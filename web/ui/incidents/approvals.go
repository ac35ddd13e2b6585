package incidents

import (
	"fmt"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/batches"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

const (
	approvalsPath = "/approvals"
	// The inbox has the plans of about this many incidents, and this many batches. Their own page has the rest.
	shownApprovals = 5
)

// approvals are the plans and batches that the visitor could approve.
type approvals struct {
	plans   kit.Paged[caseview.Entry[cases.Plan]]
	batches kit.Paged[batches.Batch]
}

func (h *handler) showApprovals(c echo.Context) error {
	a, err := h.loadApprovals(c, kit.Paging(c, "plans"), kit.Paging(c, "batches"))
	if err != nil {
		return err
	}
	return kit.Show(c, approvalsPage(a))
}

func (h *handler) loadApprovals(c echo.Context, ofPlans, ofBatches lists.Paging) (a approvals, err error) {
	ctx := c.Request().Context()
	waiting, err := h.batches.Awaiting(ctx, kit.Actor(c), ofBatches)
	if err != nil {
		return a, err
	}
	a.batches = kit.Paged[batches.Batch]{Items: waiting.Items, Pager: kit.PagerOf(c, "batches", waiting.Next)}
	plans, err := h.inbox.Awaiting(ctx, kit.Actor(c), ofPlans)
	if err != nil {
		return a, err
	}
	a.plans, err = caseview.Entries(h.load, c, "plans", plans, func(p cases.Plan) cases.Ref { return p.Ref })
	return a, err
}

func (a approvals) isEmpty() bool { return len(a.plans.Items)+len(a.batches.Items) == 0 }

func (a approvals) hasMore() bool { return a.plans.Pager.Next+a.batches.Pager.Next != "" }

func batchPath(b batches.Batch) string { return "/batches/" + url.PathEscape(b.ID) }

func batchTitle(b batches.Batch) string {
	remedy := caseview.RemedyPhrases[string(b.Remedy)]
	return fmt.Sprintf("%s: %s, in %s", b.Name(), remedy, kit.Count(b.Counts[batches.Ready], "case"))
}
