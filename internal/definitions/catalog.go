package definitions

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/process/bpmn"
)

const cachedProcesses = 256

// Catalog compiles stored definitions, and keeps those that were used last.
// A version never changes, so none goes stale. It checks no roles.
type Catalog struct {
	stored   *store.Definitions
	compiled *lru.Cache[versionKey, *process.Process]
	drawn    *lru.Cache[drawingKey, []bpmn.Sheet]
}

type versionKey struct {
	key     string
	version int
}

// NewCatalog returns a catalog of the store's definitions.
func NewCatalog(s *store.Store) *Catalog {
	// These fail only for a size below 1.
	compiled, _ := lru.New[versionKey, *process.Process](cachedProcesses)
	drawn, _ := lru.New[drawingKey, []bpmn.Sheet](cachedDrawings)
	return &Catalog{stored: s.Definitions, compiled: compiled, drawn: drawn}
}

// Process returns a compiled version of a process, or its latest if version is 0, and that version's number.
func (c *Catalog) Process(ctx context.Context, key string, version int) (*process.Process, int, error) {
	if version == 0 && store.IsText(key) {
		latest, err := c.stored.LatestVersion(ctx, key)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return nil, 0, err
		}
		version = latest
	}
	if version == 0 {
		return nil, 0, noDefinition(key, 0)
	}
	p, err := c.ProcessAt(ctx, key, version)
	return p, version, err
}

// ProcessAt is [Catalog.Process] for a caller that knows the version. It costs no query if that is cached.
func (c *Catalog) ProcessAt(ctx context.Context, key string, version int) (*process.Process, error) {
	if p, found := c.compiled.Get(versionKey{key, version}); found {
		return p, nil
	}
	d, err := c.load(ctx, key, version)
	if err != nil {
		return nil, err
	}
	p, err := process.Compile(d.Definition)
	if err != nil {
		return nil, fmt.Errorf("version %d of the stored definition %q: %w", version, key, err)
	}
	c.compiled.Add(versionKey{key, d.Version}, p)
	return p, nil
}

// load reads a version of a process, or its latest if version is 0.
func (c *Catalog) load(ctx context.Context, key string, version int) (d DefinitionVersion, err error) {
	if !store.IsText(key) || version < 0 || version > math.MaxInt32 {
		return d, noDefinition(key, version)
	}
	row, err := c.stored.Get(ctx, key, version)
	if errors.Is(err, store.ErrNotFound) {
		return d, noDefinition(key, version)
	} else if err != nil {
		return d, err
	}
	d.Version = row.Version
	errSource := json.Unmarshal([]byte(row.Source), &d.Definition)
	errWarnings := json.Unmarshal([]byte(row.Warnings), &d.Warnings)
	return d, errors.Join(errSource, errWarnings)
}
