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

// JudgedGuesses names, by execution, the provisional fields among the changed inputs of the rows that a
// plan set aside, as of when each was judged. A case that never had a guess costs no copy.
func (s *Service) JudgedGuesses(
	ctx context.Context, actor accounts.Actor, id string, n int,
) (map[int]casefile.Guesses, error) {
	if err := actor.Require(accounts.ReadCases); err != nil {
		return nil, err
	}
	events, err := caselog.Read(ctx, s.log, id, func(c *casefile.Case) (int, error) {
		plan, err := c.Plans.Get(n)
		if err != nil || plan.Course == nil || len(plan.IfChanged) == 0 || !hasGuessed(c) {
			return 0, err
		}
		return c.Log.Seq(), nil
	})
	if err != nil || events == 0 {
		return nil, err
	}
	log, err := s.events.Events(ctx, id, 0, events)
	if err != nil {
		return nil, err
	}
	return s.replayJudgements(ctx, id, n, log)
}

// replayJudgements takes the marks of an execution's old inputs from just before it was set aside.
func (s *Service) replayJudgements(
	ctx context.Context, id string, n int, log []store.Event,
) (map[int]casefile.Guesses, error) {
	c, err := s.log.Fold(ctx, id, nil, log[:1])
	if err != nil {
		return nil, err
	}
	guesses, asRead := map[int]casefile.Guesses{}, map[int][]string{}
	for i := 1; i < len(log); i++ {
		event, err := caselog.Decode(c, log[i])
		if err != nil {
			return nil, err
		}
		if applied, isApproval := event.Fact.(*casefile.PlanApplied); isApproval {
			inputs := c.Run.Guesses().Guesswork().Inputs
			for _, step := range c.Plans.All[applied.Plan-1].SetAside {
				if !c.Run.Step(step).IsSetAside() {
					asRead[step] = inputs[step]
				}
			}
		}
		if err := c.Fold(event); err != nil {
			return nil, err
		}
		undone, isJudgement := event.Fact.(*casefile.StepsUndone)
		if !isJudgement || undone.Differs == 0 || len(c.Plans.All) < n || c.Plans.All[n-1].Course == nil {
			continue
		}
		execution := c.Run.Step(undone.Differs).Number
		if _, isKnown := guesses[execution]; !isKnown { // an irreversible one may be set aside again
			guesses[execution] = casefile.Guesses{Before: asRead[undone.Differs], After: c.GuessesIn(event).After}
		}
	}
	return guesses, nil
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
	event, err := caselog.Decode(c, last)
	return c.GuessesIn(event), err
}
