package cases

import (
	"context"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// DefinitionVersions lists the latest versions of a process, latest first, up to a page of them.
func (s *Service) DefinitionVersions(ctx context.Context, actor accounts.Actor, key string) ([]DefinitionSummary, error) {
	if err := actor.Require(accounts.ReadDefinitions); err != nil {
		return nil, err
	}
	if !isText(key) {
		return nil, noDefinition(key, 0)
	}
	rows, err := s.store.Definitions.Versions(ctx, key, defaultPageSize)
	if err == nil && len(rows) == 0 {
		err = noDefinition(key, 0)
	}
	return mapped(rows, func(d store.Definition) DefinitionSummary {
		return DefinitionSummary{d.Key, d.Name, d.Version, d.CreatedBy, d.CreatedAt.Time}
	}), err
}
