package definitions

import (
	"context"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// StepCount is how many cases are at an activity or a gateway, and how many incidents are open there.
type StepCount = store.StepCount

// StepCounts lists the steps that have cases or incidents, in all versions of a process, by key.
func (s *Service) StepCounts(ctx context.Context, actor accounts.Actor, key string) ([]StepCount, error) {
	if err := actor.Require(accounts.ReadCases); err != nil {
		return nil, err
	}
	if key == "" || !store.IsText(key) {
		return nil, noDefinition(key, 0)
	}
	return s.store.Cases.CountByStep(ctx, key)
}

// OpenCases counts, by version, the cases of a process that are neither completed nor cancelled.
func (s *Service) OpenCases(ctx context.Context, actor accounts.Actor, key string) (map[int]int, error) {
	if err := actor.Require(accounts.ReadCases); err != nil {
		return nil, err
	}
	if key == "" || !store.IsText(key) {
		return nil, noDefinition(key, 0)
	}
	rows, err := s.store.Cases.CountByVersion(ctx, key)
	counts := make(map[int]int, len(rows))
	for _, row := range rows {
		counts[row.Version] = row.Cases
	}
	return counts, err
}
