package history

import (
	"context"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/caselog"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// PlanGuesses names the provisional fields among a plan's values and on each side of its
// changes, as of when it was proposed. A plan that meets no guess costs no copy of its case.
func (s *Service) PlanGuesses(
	ctx context.Context, actor accounts.Actor, id string, n int,
) (none casefile.Guesses, err error) {
	if err := actor.Require(accounts.ReadCases); err != nil {
		return none, err
	}
	proposal, err := caselog.Read(ctx, s.log, id, func(c *casefile.Case) (int, error) {
		plan, err := c.Plans.Get(n)
		if err != nil || !plan.MeetsGuess {
			return 0, err
		}
		return plan.ProposedIn, nil
	})
	if err != nil || proposal == 0 {
		return none, err
	}
	log, err := s.events.Events(ctx, id, 0, proposal)
	if err != nil {
		return none, err
	}
	return s.tryProposal(ctx, id, log)
}

// tryProposal applies, to a copy of the case, the plan with whose proposal a log ends.
func (s *Service) tryProposal(ctx context.Context, id string, log []store.Event) (casefile.Guesses, error) {
	c, err := s.log.Fold(ctx, id, nil, log)
	if err != nil {
		return casefile.Guesses{}, err
	}
	return c.TryLastPlan()
}

func hasGuessed(c *casefile.Case) bool {
	return slices.ContainsFunc(c.Plans.All, func(p *casefile.Plan) bool { return p.MeetsGuess })
}

// guessesByEvent replays a case's first events, to find what was provisional in each at the time.
func (s *Service) guessesByEvent(ctx context.Context, id string, events int) (map[int]casefile.Guesses, error) {
	log, err := s.events.Events(ctx, id, 0, events)
	if err != nil {
		return nil, err
	}
	var c *casefile.Case
	guesses := map[int]casefile.Guesses{}
	for i, row := range log {
		if c, err = s.log.Fold(ctx, id, c, log[i:i+1]); err != nil {
			return nil, err
		}
		if guesses[row.Seq], err = s.guessesInLast(ctx, c, log[:i+1]); err != nil {
			return nil, err
		}
	}
	return guesses, nil
}

// guessesInLast takes a case with the log that it was folded from.
func (s *Service) guessesInLast(ctx context.Context, c *casefile.Case, log []store.Event) (casefile.Guesses, error) {
	last := log[len(log)-1]
	if n := len(c.Plans.All); n > 0 && c.Plans.All[n-1].ProposedIn == last.Seq && c.Plans.All[n-1].MeetsGuess {
		return s.tryProposal(ctx, c.ID, log)
	}
	event, err := caselog.Decode(c.Process, last)
	return c.GuessesIn(event), err
}
