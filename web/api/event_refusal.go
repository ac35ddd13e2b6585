package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strconv"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/intake"
	"github.com/backstitch-bpm/backstitch/internal/problem"
)

// noteRefusal tells an event's case if err refuses the event, and returns the error to answer with.
func (a *api) noteRefusal(ctx context.Context, actor accounts.Actor, e cloudEvent, err error) error {
	if refusal, refused := errors.AsType[*problem.Error](err); refused && refusal.Code != problem.Unavailable {
		return cmp.Or(a.Intake.Refused(ctx, actor, e.address(), refusal), err)
	}
	return err
}

// address reads just what tells whose event it is.
func (e cloudEvent) address() (event intake.Event) {
	seq, err := strconv.ParseInt(string(e.CaseSeq), 10, 32)
	if err != nil {
		return event
	}
	d := e.decoded
	if d == nil {
		part := salvage[struct {
			Definition string `json:"definition"`
			Version    int    `json:"definition_version"`
			Run        scalar `json:"run"`
		}](e.data())
		d = &eventData{Definition: part.Definition, DefinitionVersion: part.Version, Run: part.Run}
	}
	event.Key, event.Definition, event.DefinitionVersion = e.Subject, d.Definition, d.DefinitionVersion
	event.Run, event.Seq = string(d.Run), int(seq)
	return event
}

// salvage returns as much as can be read of JSON that has been refused.
func salvage[T any](raw []byte) (v T) {
	_ = json.Unmarshal(bytes.TrimPrefix(raw, []byte("\uFEFF")), &v) // it goes on past a member of the wrong type
	return v
}
