package cases

import (
	"context"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
)

// Confirm gives a deferred execution its real outputs. Its group may, and so may an operator.
func (s *Service) Confirm(
	ctx context.Context, actor accounts.Actor, id string, n int, outputs casefile.Input,
) (Case, error) {
	return command(ctx, s, actor, accounts.DoTasks, id, func(c *casefile.Case) (Case, error) {
		e, err := c.Execution(n)
		if err == nil && !actor.May(accounts.Recover) {
			err = requireGroup(actor, e.Title(), e.Activity().Group)
		}
		if err != nil {
			return Case{}, err
		}
		outputs, err := s.withFiles(ctx, c, actor, outputs)
		if err != nil {
			return Case{}, err
		}
		return caseAfter(ctx, c, actor, c.Confirm(n, outputs))
	})
}
