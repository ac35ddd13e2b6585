package cases

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/process/bpmn"
)

// Imported is the definitions that a BPMN file gave.
type Imported struct {
	Items []DefinitionVersion `json:"items"`
}

// Import stores each process of a BPMN file as the latest version of its
// definition, or none of them. An overlay, in YAML or JSON, replaces the stored
// ones. If it is empty, those are applied.
func (s *Service) Import(ctx context.Context, actor accounts.Actor, source, overlay []byte) (Imported, error) {
	if err := actor.Require(accounts.Administer); err != nil {
		return Imported{}, err
	}
	file, err := bpmn.Read(source)
	if err != nil {
		return Imported{}, invalidDefinition(err)
	}
	var overlays map[string]bpmn.Overlay
	if len(bytes.TrimSpace(overlay)) > 0 {
		whole, err := parseOverlay(overlay)
		if err != nil {
			return Imported{}, err
		}
		if overlays, err = file.Share(whole); err != nil {
			return Imported{}, invalidDefinition(err)
		}
	}
	var answer Imported
	err = s.storeImport(ctx, actor, importing{source, file, file.Keys(), overlays}, func(items []DefinitionVersion) any {
		answer.Items = items
		return answer
	})
	return answer, err
}

// importing is some processes of a file, with the overlays that are to replace the stored ones.
type importing struct {
	source   []byte
	file     *bpmn.File
	keys     []string
	overlays map[string]bpmn.Overlay
}

// storeImport calls answer for what to remember under an idempotency key.
func (s *Service) storeImport(ctx context.Context, actor accounts.Actor, in importing, answer func([]DefinitionVersion) any) error {
	for range maxAttempts {
		var items []DefinitionVersion
		var imports []store.Import
		var versions []store.Definition
		for _, key := range in.keys {
			item, kept, err := s.importOne(ctx, in, key)
			if err != nil {
				return err
			}
			row, err := s.nextVersion(ctx, actor, &item)
			if err != nil {
				return err
			}
			if items, imports = append(items, item), append(imports, kept); row != nil {
				versions = append(versions, *row)
			}
		}
		receipt, err := s.receipt(ctx, "", answer(items))
		if err != nil {
			return err
		}
		// In key order, so that two imports cannot each wait for a row that the other holds.
		slices.SortFunc(imports, func(a, b store.Import) int { return strings.Compare(a.Key, b.Key) })
		if err := s.store.Definitions.AddImports(ctx, imports, versions, receipt); !errors.Is(err, store.ErrConflict) {
			markAnswered(ctx)
			return err
		}
	}
	return problem.New(problem.Unavailable, "Too many others are changing these definitions. Try again.")
}

func (s *Service) importOne(ctx context.Context, in importing, key string) (d DefinitionVersion, kept store.Import, err error) {
	overlay, given := in.overlays[key]
	if !given {
		if _, overlay, err = s.storedImport(ctx, key); err != nil && !problem.Is(err, problem.NotFound) {
			return d, kept, err
		}
	}
	imported, err := in.file.Import(key, overlay)
	if err != nil {
		return d, kept, invalidDefinition(err)
	}
	text, err := json.Marshal(overlay)
	return DefinitionVersion{Definition: imported.Definition(), Warnings: imported.Warnings},
		store.Import{Key: key, File: in.source, Overlay: string(text)}, err
}

// nextVersion numbers d, and returns its row unless the latest version has the same content.
func (s *Service) nextVersion(ctx context.Context, actor accounts.Actor, d *DefinitionVersion) (*store.Definition, error) {
	source, errSource := json.Marshal(d.Definition)
	warnings, errWarnings := json.Marshal(d.Warnings)
	latest, err := s.store.Definitions.Get(ctx, d.Key, 0)
	if errors.Is(err, store.ErrNotFound) {
		err = nil
	}
	if d.Version, err = latest.Version, errors.Join(err, errSource, errWarnings); err != nil || latest.Source == string(source) {
		return nil, err
	}
	d.Version++
	return &store.Definition{
		Key: d.Key, Version: d.Version, Name: storable(d.Title()), Source: string(source), Warnings: string(warnings),
		CreatedBy: actor.Name, CreatedAt: s.now(),
	}, nil
}

// refuseEngineOnly refuses to drive a process that says why only an engine can.
func refuseEngineOnly(p *process.Process) error {
	def := p.Definition()
	if len(def.EngineOnly) == 0 {
		return nil
	}
	refusal := problem.New(problem.EngineOnly, "Only an engine can run %s, by sending events: %s.", def.Title(), strings.Join(def.EngineOnly, "; "))
	for _, reason := range def.EngineOnly {
		refusal.Causes = append(refusal.Causes, problem.Cause{Message: "Only an engine can run this process: " + reason})
	}
	return refusal
}
