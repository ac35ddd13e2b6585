package store

import "context"

// DefinitionVersions lists the versions of a process, latest first, without their sources.
func (s *Store) DefinitionVersions(ctx context.Context, key string, limit int) ([]Definition, error) {
	var list []Definition
	err := s.versions(ctx, key, 0).Omit("source", "warnings").Limit(limit).Find(&list).Error
	return list, err
}
