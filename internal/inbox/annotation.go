package inbox

import (
	"context"
	"errors"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

const maxAnnotationBytes = 4 << 10

// Annotation changes what operators say of a precedent. What is left out stays as it is.
type Annotation struct {
	Annotation *string `json:"annotation,omitempty"`
	Replaces   *string `json:"replaces,omitempty" doc:"The annotation as the caller last saw it. If it is another by now, nothing changes."`
	Retired    *bool   `json:"retired,omitempty" doc:"A retired precedent is offered no more."`
}

// Annotate changes a precedent's annotation, or retires it, or brings it back.
// An annotation keeps its author for as long as its text stays.
func (s *Service) Annotate(
	ctx context.Context, actor accounts.Actor, id string, n int, a Annotation,
) (Precedent, error) {
	for {
		was, err := s.precedent(ctx, actor, accounts.Recover, id, n)
		if err != nil {
			return Precedent{}, err
		}
		if err := a.check(was); err != nil {
			return Precedent{}, err
		}
		row := a.applyTo(was, actor.Name, s.log.Now())
		err = s.store.Precedents.Annotate(ctx, was, row)
		if !errors.Is(err, store.ErrNotFound) { // else someone else wrote first
			return showPrecedent(row), err
		}
	}
}

func (a Annotation) check(was store.Precedent) error {
	switch {
	case a.Annotation != nil && (len(*a.Annotation) > maxAnnotationBytes || !store.IsText(*a.Annotation)):
		return problem.InField(problem.InvalidRequest, "annotation", "The annotation must be text of at most 4 KB.")
	case a.Replaces != nil && *a.Replaces != was.Annotation:
		return problem.InField(problem.Changed, "annotation",
			"The annotation was changed to “%s” meanwhile, by %s.", was.Annotation, was.AnnotatedBy)
	default:
		return nil
	}
}

func (a Annotation) applyTo(row store.Precedent, by string, now store.Time) store.Precedent {
	if a.Annotation != nil && *a.Annotation != row.Annotation {
		row.Annotation, row.AnnotatedBy = *a.Annotation, by
	}
	switch {
	case a.Retired == nil:
	case !*a.Retired:
		row.RetiredBy, row.RetiredAt = "", store.Time{}
	case row.RetiredAt.IsZero():
		row.RetiredBy, row.RetiredAt = by, now
	}
	return row
}
