package definitions

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/caselog"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/shape"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/process/bpmn"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// sampledCases bounds the recent cases in which reads and writes are looked for.
const sampledCases = 50

// OverlayState is an imported definition's overlay, and what there is to go on in writing it.
type OverlayState struct {
	Overlay bpmn.Overlay    `json:"overlay"`
	Seen    map[string]Seen `json:"seen" doc:"By activity, from the 50 latest cases."`
	// Inferred is what the file gives with no overlay.
	Inferred process.Definition `json:"-"`
}

// Seen is what an activity's executions have used. Reads is nil unless an engine reported some.
type Seen struct {
	Executions int      `json:"executions"`
	Reads      []string `json:"reads,omitzero"`
	Writes     []string `json:"writes"`
}

// Overlay returns the overlay of an imported definition.
func (s *Service) Overlay(ctx context.Context, actor accounts.Actor, key string) (state OverlayState, err error) {
	if err := actor.Require(accounts.Administer); err != nil {
		return state, err
	}
	in, err := s.reopen(ctx, key)
	if err != nil {
		return state, err
	}
	plain, err := in.file.Import(key, bpmn.Overlay{})
	if err != nil {
		return state, invalidDefinition(err)
	}
	seen, err := s.seen(ctx, key)
	return OverlayState{in.overlays[key], seen, plain.Definition()}, err
}

// SetOverlay replaces a definition's overlay, and applies it to the file that was last imported.
func (s *Service) SetOverlay(
	ctx context.Context, actor accounts.Actor, key string, overlay []byte,
) (d DefinitionVersion, err error) {
	if err := actor.Require(accounts.Administer); err != nil {
		return d, err
	}
	in, err := s.reopen(ctx, key)
	if err != nil {
		return d, err
	}
	if in.overlays[key], err = parseOverlay(overlay); err != nil {
		return d, err
	}
	err = s.storeImport(ctx, actor, in, func(items []DefinitionVersion) any {
		d = items[0]
		return d
	})
	return d, err
}

// reopen returns the last import of a definition, ready to be made again.
func (s *Service) reopen(ctx context.Context, key string) (importing, error) {
	source, overlay, err := s.storedImport(ctx, key)
	if err != nil {
		return importing{}, err
	}
	file, err := bpmn.Read(source)
	return importing{source, file, []string{key}, map[string]bpmn.Overlay{key: overlay}}, err
}

func (s *Service) storedImport(ctx context.Context, key string) (source []byte, overlay bpmn.Overlay, err error) {
	var row store.Import
	err = store.ErrNotFound
	if store.IsText(key) {
		row, err = s.store.Definitions.Import(ctx, key)
	}
	if errors.Is(err, store.ErrNotFound) {
		return nil, overlay, problem.New(problem.NotFound,
			"No definition %.80q has been imported from BPMN, so it has no overlay.", key)
	} else if err != nil {
		return nil, overlay, err
	}
	err = json.Unmarshal([]byte(row.Overlay), &overlay)
	return row.File, overlay, err
}

func parseOverlay(text []byte) (bpmn.Overlay, error) {
	overlay, err := bpmn.ParseOverlay(text)
	findings, refused := errors.AsType[process.Findings](err)
	if !refused {
		return overlay, err
	}
	for i := range findings {
		findings[i].Message = "in the overlay, " + findings[i].Message
	}
	return overlay, invalidDefinition(findings)
}

// seen sums up what each activity has read and written in the latest cases of a definition.
func (s *Service) seen(ctx context.Context, key string) (map[string]Seen, error) {
	rows, err := s.store.Cases.List(ctx, store.Filter{Definition: key, Limit: sampledCases})
	if err != nil {
		return nil, err
	}
	seen := map[string]Seen{}
	for _, row := range rows {
		_, err := caselog.Read(ctx, s.log, row.CaseID, func(c *casefile.Case) (struct{}, error) {
			addSeen(seen, c)
			return struct{}{}, nil
		})
		if err != nil {
			return nil, err
		}
	}
	return seen, nil
}

func addSeen(seen map[string]Seen, c *casefile.Case) {
	for _, e := range c.Executions {
		if e.State != recovery.Committed && e.State != recovery.Undone {
			continue
		}
		earlier := seen[e.Node()]
		seen[e.Node()] = Seen{
			Executions: earlier.Executions + 1,
			Reads:      union(earlier.Reads, e.ReportedReads()),
			Writes:     union(shape.List(earlier.Writes), e.Outputs.Keys()),
		}
	}
}

// union is nil only if a and b both are.
func union(a, b []string) []string {
	if b == nil {
		return a
	}
	both := append(append([]string{}, a...), b...)
	slices.Sort(both)
	return slices.Compact(both)
}
