package definitions

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/caselog"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/process/bpmn"
)

// standing is what is stored under a key. A change that is made from it is stored only if it still holds.
type standing struct {
	latest store.Definition
	// These are of the last import. The revision is 0 if there has been none.
	source      []byte
	overlay     bpmn.Overlay
	overlayText string
	revision    int
}

func (s *Service) standing(ctx context.Context, key string) (was standing, err error) {
	// The import is read first. If another lands between the two reads, its revision then shows the clash.
	row, err := s.store.Definitions.Import(ctx, key)
	if err == nil {
		was.source, was.overlayText, was.revision = row.File, row.Overlay, row.Revision
		err = json.Unmarshal([]byte(row.Overlay), &was.overlay)
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return was, err
	}
	was.latest, err = s.latest(ctx, key)
	return was, err
}

// reopen makes the last import again.
func (was standing) reopen() (*bpmn.File, bpmn.Imported, error) {
	file, err := bpmn.Read(was.source)
	if err != nil {
		return nil, bpmn.Imported{}, invalidDefinition(err)
	}
	imported, err := file.Import(was.latest.Key, was.overlay)
	return file, imported, invalidDefinition(err)
}

// importing gathers what one attempt to import a file will store.
type importing struct {
	service *Service
	actor   accounts.Actor
	file    *bpmn.File
	change  store.ImportChange
	items   []DefinitionVersion
}

// made is a process of the file, with the overlay that it was given.
type made struct {
	DefinitionVersion
	overlay bpmn.Overlay
}

func (s *Service) beginImport(actor accounts.Actor, source []byte, file *bpmn.File) *importing {
	return &importing{service: s, actor: actor, file: file, change: store.ImportChange{File: fileOf(source)}}
}

func fileOf(source []byte) store.File {
	digest := sha256.Sum256(source)
	return store.File{Digest: hex.EncodeToString(digest[:]), Content: source}
}

func (in *importing) make(key string, overlay bpmn.Overlay) (made, error) {
	imported, err := in.file.Import(key, overlay)
	if err != nil {
		return made{}, invalidDefinition(err)
	}
	return made{DefinitionVersion{Definition: imported.Definition(), Warnings: imported.Warnings}, overlay}, nil
}

// add gives a process a new version, unless the latest runs and looks the same.
func (in *importing) add(ctx context.Context, was standing, next made) error {
	overlay, err := json.Marshal(next.overlay)
	if err != nil {
		return err
	}
	row, err := in.service.rowAfter(was.latest, in.actor, next.DefinitionVersion)
	if err != nil {
		return err
	}
	same := row.Source == was.latest.Source
	if same {
		if same, err = in.looksLike(ctx, was.latest); err != nil {
			return err
		}
	}
	isRepeat := same && bytes.Equal(was.source, in.change.File.Content) && was.overlayText == string(overlay)
	if !isRepeat {
		in.change.Imports = append(in.change.Imports, store.Import{
			Key: next.Key, File: in.change.File.Content, Overlay: string(overlay), Revision: was.revision + 1,
		})
	}
	next.Version = was.latest.Version
	switch {
	case !same:
		next.Version = row.Version
		in.change.Versions = append(in.change.Versions, row)
	case was.latest.FileDigest == "":
		in.change.Matched = append(in.change.Matched, was.latest)
	}
	in.items = append(in.items, next.DefinitionVersion)
	return nil
}

// looksLike reports false if a version has a file, and that draws its process otherwise than this one.
func (in *importing) looksLike(ctx context.Context, d store.Definition) (bool, error) {
	if d.FileDigest == "" || d.FileDigest == in.change.File.Digest {
		return true, nil
	}
	theirs, errTheirs := in.service.catalog.Sheets(ctx, d.Key, d.Version)
	ours, errOurs := in.file.Sheets(d.Key)
	return reflect.DeepEqual(theirs, ours), errors.Join(errTheirs, errOurs)
}

// commit stores the change, with the answer to remember under an idempotency key.
func (in *importing) commit(ctx context.Context, answer any) error {
	receipt, err := in.service.log.Receipts().For(ctx, "", answer)
	if err != nil {
		return err
	}
	// In key order, so that two imports cannot each wait for a row that the other holds.
	slices.SortFunc(in.change.Imports, func(a, b store.Import) int { return strings.Compare(a.Key, b.Key) })
	err = in.service.store.Definitions.AddImports(ctx, in.change, receipt)
	if err == nil {
		caselog.MarkAnswered(ctx)
	}
	return err
}
