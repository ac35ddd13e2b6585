package cases

import (
	"context"
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/caselog"
)

// sayWhichReturn marks the tasks that a plan has sent back. It opens only the cases in which a plan has redone work.
func (s *Service) sayWhichReturn(ctx context.Context, tasks []Task) error {
	byCase := map[string][]*Task{}
	for i, t := range tasks {
		if t.Kind == ActivityTask {
			byCase[t.Case] = append(byCase[t.Case], &tasks[i])
		}
	}
	ids, err := s.store.Incidents.CasesWithRedo(ctx, slices.Collect(maps.Keys(byCase)))
	if err != nil {
		return err
	}
	for _, id := range ids {
		_, err := caselog.Read(ctx, s.log, id, func(c *casefile.Case) (none struct{}, _ error) {
			for _, t := range byCase[id] {
				t.markReturn(returnOf(c, t))
			}
			return none, nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func returnOf(c *casefile.Case, t *Task) casefile.Return {
	if e, err := c.Execution(t.Execution); err == nil {
		return e.Return()
	}
	offers, _ := c.Offers()
	for _, offer := range offers {
		if offer.Activity == t.Activity {
			return c.ReturnAt(offer)
		}
	}
	return casefile.Return{}
}

func (t *Task) markReturn(back casefile.Return) {
	if back.Of != nil {
		t.RedoOf = new(back.Of.Number)
		t.RedoMessage, t.RedoMessageBy = back.Message()
	}
}
