package cases

import (
	"context"
	"errors"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// Erase removes a finished case's values and notes, and leaves its outline.
// Erasing it again adds nothing to its history.
func (s *Service) Erase(ctx context.Context, actor accounts.Actor, id string) (Case, error) {
	// A receipt in the erasure's own transaction would be erased with the rest.
	_, err := command(WithClaim(ctx, nil), s, actor, accounts.Administer, id, func(c *casefile.Case) (*erasure, error) {
		if c.IsErased() {
			return nil, nil
		}
		return s.erase(ctx, c, actor)
	})
	if err == nil {
		err = s.sweepIfErased(context.WithoutCancel(ctx), id)
	}
	if err != nil {
		return Case{}, err
	}
	return s.Case(ctx, actor, id)
}

type erasure struct {
	store.Erasure
	incidents []store.Incident
	words     []store.Word
}

func (e *erasure) addTo(change *store.Change) {
	change.Erasure, change.Incidents, change.Words = &e.Erasure, e.incidents, e.words
}

// erase folds the log as it is about to be, so that what is stored is known to load again.
func (s *Service) erase(ctx context.Context, c *casefile.Case, actor accounts.Actor) (*erasure, error) {
	events, err := s.store.Log.Events(ctx, c.ID, 0, c.Seq())
	if err != nil {
		return nil, err
	}
	e := &erasure{Erasure: store.Erasure{Note: casefile.ErasedNote, By: actor.Name}}
	for i, row := range events {
		if events[i].Payload, err = outlinePayload(c, row); err != nil {
			return nil, err
		}
		if events[i].Payload != row.Payload {
			e.Events = append(e.Events, events[i])
		}
	}
	outline, err := s.fold(ctx, c.ID, nil, events)
	if err != nil {
		return nil, err
	}
	if err := c.Erase(outline); err != nil {
		return nil, err
	}
	e.incidents, e.words = incidentRows(c, c.Incidents)
	e.Document = store.Document{CaseID: c.ID, Fields: encodeTyped(c.Run.Document())}
	return e, nil
}

// outlinePayload returns a stored event's payload as an erasure leaves it.
func outlinePayload(c *casefile.Case, row store.Event) (string, error) {
	event, err := casefile.Decode(c.Process.Schema(), row.Type, row.Fact, row.Payload)
	if err != nil {
		return "", err
	}
	event.Payload = event.Payload.Outline()
	_, payload, err := event.Encode()
	return payload, err
}

// sweepIfErased follows an erasure, and each write of a case's values that goes
// with no event. Whichever of two such commits last, one of them then sees the other.
func (s *Service) sweepIfErased(ctx context.Context, id string) error {
	erased, err := inspect(ctx, s, id, func(c *casefile.Case) (bool, error) { return c.IsErased(), nil })
	if err != nil || !erased {
		return err
	}
	if err := s.store.Erasures.Sweep(ctx, id); err != nil {
		return err
	}
	if err := s.store.Erasures.DropOldPages(ctx); !errors.Is(err, store.ErrLogInUse) {
		return err
	}
	return problem.New(problem.Unavailable,
		"The case is erased, but SQLite keeps old copies of it while a long read, such as an export, goes on. Erase it again after that.")
}
