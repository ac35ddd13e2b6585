package batches

import (
	"context"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/caselog"
	"github.com/backstitch-bpm/backstitch/internal/files"
)

// resolver returns a batch's values with the server's records of the files among them.
// Each case is asked anew, since its definition says which fields are files.
type resolver func(*casefile.Case) (casefile.Input, error)

func (s *Service) resolver(ctx context.Context, r BatchRequest) resolver {
	return func(c *casefile.Case) (_ casefile.Input, err error) {
		p := c.Process
		if r.DefinitionVersion != 0 { // a migration gives values for the new version's fields
			if p, err = c.Definitions.Find(r.DefinitionVersion); err != nil {
				return nil, err
			}
		}
		return files.Resolve(ctx, s.store, p.Schema(), r.Fields, files.Any)
	}
}

// resolvedFor gives the values that a batch stores, so that its approver sees files as the server knows them.
// It refuses a migration to a version that does not exist.
func (s *Service) resolvedFor(ctx context.Context, first candidate, r BatchRequest) (casefile.Input, error) {
	return caselog.Read(ctx, s.log, first.Case, s.resolver(ctx, r))
}
