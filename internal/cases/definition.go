package cases

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/process"
)

// DefinitionVersion is a stored version of a process.
type DefinitionVersion struct {
	process.Definition
	Version  int              `json:"version"`
	Warnings process.Findings `json:"warnings"`
}

// DefinitionSummary is the latest version of a process, in a list.
type DefinitionSummary struct {
	Key       string    `json:"key"`
	Name      string    `json:"name"`
	Version   int       `json:"version"`
	CreatedBy string    `json:"created_by"`
	CreatedAt time.Time `json:"created_at"`
}

type processKey struct {
	key     string
	version int
}

// Define stores a definition, in YAML or JSON, as the latest version of its
// process. If the latest has the same content already, that is returned.
func (s *Service) Define(ctx context.Context, actor accounts.Actor, source []byte) (DefinitionVersion, error) {
	if err := actor.Require(accounts.Administer); err != nil {
		return DefinitionVersion{}, err
	}
	def, err := process.Parse(source)
	if err != nil {
		return DefinitionVersion{}, invalidDefinition(err)
	}
	return s.define(ctx, actor, def)
}

func (s *Service) define(ctx context.Context, actor accounts.Actor, def process.Definition) (d DefinitionVersion, err error) {
	p, err := process.Compile(def)
	if err != nil {
		return d, invalidDefinition(err)
	}
	findings := p.Check()
	if errs := findings.Errors(); len(errs) > 0 {
		return d, invalidDefinition(errs)
	}
	d = DefinitionVersion{Definition: p.Definition(), Warnings: findings.Warnings()}
	source, errSource := json.Marshal(d.Definition)
	warnings, errWarnings := json.Marshal(d.Warnings)
	if err := errors.Join(errSource, errWarnings); err != nil {
		return d, err
	}

	for range maxAttempts {
		latest, err := s.store.Definitions.Get(ctx, def.Key, 0)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return d, err
		}
		if d.Version = latest.Version; latest.Source == string(source) {
			return d, nil
		}
		d.Version++
		receipt, err := s.receipt(ctx, "", d)
		if err != nil {
			return d, err
		}
		err = s.store.Definitions.Add(ctx, store.Definition{
			Key: def.Key, Version: d.Version, Name: storable(def.Title()), Source: string(source), Warnings: string(warnings),
			CreatedBy: actor.Name, CreatedAt: s.now(),
		}, receipt)
		if !errors.Is(err, store.ErrConflict) {
			markAnswered(ctx)
			return d, err
		}
	}
	return d, problem.New(problem.Unavailable, "Too many others are changing this definition. Try again.")
}

func invalidDefinition(err error) error {
	findings, ok := errors.AsType[process.Findings](err)
	if !ok {
		return err
	}
	refusal := problem.New(problem.InvalidDefinition, "%v", findings[:min(len(findings), 10)])
	for _, f := range findings {
		refusal.Causes = append(refusal.Causes, problem.Cause{Field: f.Path, Line: f.Line, Message: f.Message})
		if f.Code == string(problem.LimitExceeded) {
			refusal.Code = problem.LimitExceeded
		}
	}
	return refusal
}

// Definition returns a version of a process, or its latest if version is 0.
func (s *Service) Definition(ctx context.Context, actor accounts.Actor, key string, version int) (d DefinitionVersion, err error) {
	if err := actor.Require(accounts.ReadDefinitions); err != nil {
		return d, err
	}
	return s.definition(ctx, key, version)
}

func (s *Service) definition(ctx context.Context, key string, version int) (d DefinitionVersion, err error) {
	if !isText(key) || version < 0 || version > math.MaxInt32 {
		return d, noDefinition(key, version)
	}
	row, err := s.store.Definitions.Get(ctx, key, version)
	if errors.Is(err, store.ErrNotFound) {
		return d, noDefinition(key, version)
	} else if err != nil {
		return d, err
	}
	d.Version = row.Version
	return d, errors.Join(json.Unmarshal([]byte(row.Source), &d.Definition), json.Unmarshal([]byte(row.Warnings), &d.Warnings))
}

func noDefinition(key string, version int) error {
	if version != 0 {
		return problem.InField(problem.NotFound, "definition_version", "There is no version %d of a definition %.80q.", version, key)
	}
	return problem.InField(problem.NotFound, "definition", "There is no definition %.80q.", key)
}

// Definitions lists the latest version of each process, by key.
func (s *Service) Definitions(ctx context.Context, actor accounts.Actor, p Paging) (page Page[DefinitionSummary], err error) {
	if err := actor.Require(accounts.ReadDefinitions); err != nil {
		return page, err
	}
	after, err := base64.RawURLEncoding.DecodeString(p.After)
	if err != nil || !isText(string(after)) {
		return page, errBadCursor
	}
	rows, err := s.store.Definitions.List(ctx, string(after), p.size()+1)
	if len(rows) > p.size() {
		rows = rows[:p.size()]
		page.Next = new(base64.RawURLEncoding.EncodeToString([]byte(rows[len(rows)-1].Key)))
	}
	page.Items = mapped(rows, func(d store.Definition) DefinitionSummary {
		return DefinitionSummary{d.Key, d.Name, d.Version, d.CreatedBy, d.CreatedAt.Time}
	})
	return page, err
}

// Process returns a compiled version of a process, or its latest if version is 0, and that version's number.
func (s *Service) Process(ctx context.Context, key string, version int) (*process.Process, int, error) {
	if version == 0 && isText(key) {
		latest, err := s.store.Definitions.LatestVersion(ctx, key)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return nil, 0, err
		}
		version = latest
	}
	if version == 0 {
		return nil, 0, noDefinition(key, 0)
	}
	p, err := s.process(ctx, key, version)
	return p, version, err
}

func (s *Service) process(ctx context.Context, key string, version int) (*process.Process, error) {
	if p, found := s.processes.Get(processKey{key, version}); found {
		return p, nil
	}
	d, err := s.definition(ctx, key, version)
	if err != nil {
		return nil, err
	}
	p, err := process.Compile(d.Definition)
	if err != nil {
		return nil, fmt.Errorf("version %d of the stored definition %q: %w", version, key, err)
	}
	s.processes.Add(processKey{key, d.Version}, p)
	return p, nil
}
