package cases

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// EngineEvent is something that an engine reports about a case.
type EngineEvent struct {
	casefile.Hook
	// Key and Definition name the case. If there is none yet it begins, at DefinitionVersion or else the latest.
	Key, Definition   string
	DefinitionVersion int

	// Person is who did it, and Time when, if the engine says.
	Person string
	Time   time.Time
	Values casefile.Input
	Reason string
}

// HookAnswer is the answer to an engine's event.
type HookAnswer struct {
	Case       string            `json:"case"`
	Action     casefile.Action   `json:"action,omitempty" enum:"run,reuse,wait"`
	Execution  int               `json:"execution,omitempty"`
	EffectKey  string            `json:"effect_key,omitempty"`
	Inputs     versioning.Values `json:"inputs,omitzero" doc:"With run."`
	Outputs    versioning.Values `json:"outputs,omitzero" doc:"With reuse."`
	Incident   int               `json:"incident,omitempty"`
	Deviations []string          `json:"deviations,omitempty"`
	Note       string            `json:"note,omitempty" doc:"Why the event must wait, or changed nothing."`
}

// Heard is a [HookAnswer] as it is sent and remembered.
type Heard struct {
	JSON json.RawMessage
	// Held says that the event waits for earlier ones.
	Held bool
	// Action is set if the answer is new.
	Action casefile.Action

	toRemember []store.EngineAnswer
	remembered *bool
}

// Receive records an engine's event. An event whose source and id have been
// answered gets that answer again and changes nothing.
//
// It does not look for an earlier answer first: storing the new one fails if there is one.
func (s *Service) Receive(ctx context.Context, actor accounts.Actor, event EngineEvent) (Heard, error) {
	if err := actor.Require(accounts.SendEvents); err != nil {
		return Heard{}, err
	}
	heard, err := s.receive(ctx, actor, event)
	if err == nil && len(heard.toRemember) > 0 {
		if *heard.remembered {
			return heard, nil
		}
		if err = s.store.Log.Append(ctx, store.Change{EngineAnswers: heard.toRemember}); err == nil {
			return heard, s.sweepIfErased(context.WithoutCancel(ctx), heard.toRemember[0].CaseID)
		}
	}
	if earlier, lookup := s.store.EngineAnswers.Get(ctx, digest(event.Hook)); !errors.Is(lookup, store.ErrNotFound) {
		return Heard{JSON: []byte(earlier.Answer)}, lookup
	}
	return heard, err
}

func (s *Service) receive(ctx context.Context, actor accounts.Actor, event EngineEvent) (Heard, error) {
	decide := func(c *casefile.Case) (Heard, error) {
		c.For(event.Person, store.At(event.Time).Time)
		seq := c.Seq()
		replies, err := c.Receive(event.Hook, event.Values, event.Reason)
		if err == nil && !replies[0].IsFinal() && c.Seq() > seq {
			err = s.refuseIfHeard(ctx, event.Hook)
		}
		if err != nil {
			return Heard{}, err
		}
		return hear(c, replies)
	}
	key := caseKey{event.Definition, event.Key}
	for range maxAttempts {
		id, latest, err := s.findCase(ctx, key)
		if err != nil {
			return Heard{}, err
		} else if id != "" {
			return command(ctx, s, actor, accounts.SendEvents, id, decide)
		}
		identity := casefile.Identity{
			Key: event.Key, Definition: event.Definition, DefinitionVersion: cmp.Or(event.DefinitionVersion, latest), Driver: casefile.Engine,
		}
		heard, err := create(ctx, s, actor, "", identity, func(c *casefile.Case, identity casefile.Identity) (Heard, error) {
			if err := c.Follow(identity); err != nil {
				return Heard{}, err
			}
			id = c.ID
			return decide(c)
		})
		if err == nil {
			s.ids.add(key, id)
		}
		if !errors.Is(err, store.ErrDuplicate) && !errors.Is(err, store.ErrConflict) { // else another event took its key, or its unit of a resource
			return heard, err
		}
	}
	return Heard{}, problem.New(problem.Unavailable, "The case could not be begun. Try again.")
}

// refuseIfHeard guards the events that go with a reply which is not stored, and so cannot collide with an earlier one.
func (s *Service) refuseIfHeard(ctx context.Context, h casefile.Hook) error {
	_, err := s.store.EngineAnswers.Get(ctx, digest(h))
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return cmp.Or(err, store.ErrEventAnswered)
}

// findCase is [store.Cases.Find], which it does not ask about a case that it has met.
func (s *Service) findCase(ctx context.Context, key caseKey) (id string, latest int, err error) {
	if id, found := s.ids.get(key); found || !isText(key.definition+key.key) {
		return id, 0, nil
	}
	if id, latest, err = s.store.Cases.Find(ctx, key.definition, key.key); id != "" {
		s.ids.add(key, id)
	}
	return id, latest, err
}

func hear(c *casefile.Case, replies []casefile.Reply) (Heard, error) {
	heard := Heard{Held: replies[0].Held, Action: replies[0].Action, remembered: new(false)}
	for i, reply := range replies {
		answer, err := json.Marshal(showReply(c, reply))
		if err != nil {
			return Heard{}, err
		}
		if i == 0 {
			heard.JSON = answer
		}
		if reply.IsFinal() {
			heard.toRemember = append(heard.toRemember, store.EngineAnswer{Digest: digest(reply.Hook), CaseID: c.ID, Answer: string(answer), Waited: i > 0})
		}
	}
	return heard, nil
}

// addTo puts the answers in the transaction of the events that they are about.
func (h Heard) addTo(change *store.Change) { change.EngineAnswers, *h.remembered = h.toRemember, true }

func showReply(c *casefile.Case, r casefile.Reply) HookAnswer {
	answer := HookAnswer{Case: c.ID, Action: r.Action, Deviations: r.Deviations, Note: r.Note}
	if r.Execution != nil {
		answer.Execution = r.Execution.Number
	}
	if r.Incident != nil {
		answer.Incident = r.Incident.Number
	}
	values := r.Values
	if values == nil {
		values = versioning.Values{}
	}
	switch r.Action {
	case casefile.Run:
		answer.Inputs, answer.EffectKey = values, c.EffectKey(r.Execution)
	case casefile.Reuse:
		answer.Outputs = values
	}
	return answer
}

func digest(h casefile.Hook) string {
	source := sha256.Sum256([]byte(h.Source))
	sum := sha256.Sum256(append(source[:], h.ID...))
	return base64.RawURLEncoding.EncodeToString(sum[:18])
}
