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

func (s *Service) resolver(ctx context.Context, values casefile.Input) resolver {
	return func(c *casefile.Case) (casefile.Input, error) {
		return files.Resolve(ctx, s.store, c.Process.Schema(), values, files.Any)
	}
}

// resolvedFor gives the values that a batch stores, so that its approver sees files as the server knows them.
func (s *Service) resolvedFor(ctx context.Context, first candidate, values casefile.Input) (casefile.Input, error) {
	if len(values) == 0 {
		return values, nil
	}
	return caselog.Read(ctx, s.log, first.Case, s.resolver(ctx, values))
}
