package inbox

import (
	"context"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/caselog"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// A search for the plans that someone may approve looks at no more pages than this before it hands back a cursor.
const maxPagesSearched = 20

// Awaiting lists the plans that the actor could approve, those of the newest incident first. It opens only cases
// that have a plan to approve. The limit counts incidents, and a page may be short and still have a next.
func (s *Service) Awaiting(
	ctx context.Context, actor accounts.Actor, p lists.Paging,
) (found lists.Page[cases.Plan], err error) {
	if !actor.May(accounts.Recover) {
		return found, nil
	}
	asItIs := func(row store.Incident) store.Incident { return row }
	for range maxPagesSearched {
		page, err := lists.Stored(ctx, p, store.Filter{}, s.store.Incidents.AwaitingApproval, asItIs)
		if err != nil {
			return found, err
		}
		for _, row := range page.Items {
			plans, err := s.approvable(ctx, actor, row)
			if err != nil {
				return found, err
			}
			found.Items = append(found.Items, plans...)
		}
		found.Next = page.Next
		if page.Next == nil || len(found.Items) >= p.Size() {
			break
		}
		p.After = *page.Next
	}
	return found, nil
}

func (s *Service) approvable(ctx context.Context, actor accounts.Actor, row store.Incident) ([]cases.Plan, error) {
	return caselog.Read(ctx, s.log, row.CaseID, func(c *casefile.Case) (plans []cases.Plan, err error) {
		in, err := c.Incidents.Get(row.Number)
		if err != nil {
			return nil, err
		}
		for _, plan := range in.Plans {
			if cases.MayApprove(c, plan, actor) {
				plans = append(plans, cases.PlanOf(c, plan))
			}
		}
		return plans, nil
	})
}
