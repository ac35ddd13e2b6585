package definitions

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/caselog"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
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
	in := importing{source, file, file.Keys(), overlays}
	err = s.storeImport(ctx, actor, in, func(items []DefinitionVersion) any {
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

// storeImport stores the imports and the versions that they give, all or none.
// It calls answer for what to remember under an idempotency key.
func (s *Service) storeImport(
	ctx context.Context, actor accounts.Actor, in importing, answer func([]DefinitionVersion) any,
) error {
	for range caselog.MaxAttempts {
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
			items = append(items, item)
			imports = append(imports, kept)
			if row != nil {
				versions = append(versions, *row)
			}
		}
		receipt, err := s.log.Receipts().For(ctx, "", answer(items))
		if err != nil {
			return err
		}
		// In key order, so that two imports cannot each wait for a row that the other holds.
		slices.SortFunc(imports, func(a, b store.Import) int { return strings.Compare(a.Key, b.Key) })
		err = s.store.Definitions.AddImports(ctx, imports, versions, receipt)
		if !errors.Is(err, store.ErrConflict) {
			caselog.MarkAnswered(ctx)
			return err
		}
	}
	return problem.New(problem.Unavailable, "Too many others are changing these definitions. Try again.")
}

// importOne makes one process of the file, with its stored overlay unless another is given.
func (s *Service) importOne(
	ctx context.Context, in importing, key string,
) (d DefinitionVersion, kept store.Import, err error) {
	overlay, given := in.overlays[key]
	if !given {
		_, overlay, err = s.storedImport(ctx, key)
		if err != nil && !problem.Is(err, problem.NotFound) {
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
