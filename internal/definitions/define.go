package definitions

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/caselog"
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

// Define stores a definition, in YAML or JSON, as the latest version of its
// process. If the latest has the same content already, that is returned.
func (s *Service) Define(ctx context.Context, actor accounts.Actor, source []byte) (d DefinitionVersion, err error) {
	if err := actor.Require(accounts.Administer); err != nil {
		return d, err
	}
	if d, err = compile(source); err != nil {
		return d, invalidDefinition(err)
	}
	for range caselog.MaxAttempts {
		row, err := s.nextVersion(ctx, actor, &d)
		if err != nil || row == nil {
			return d, err
		}
		receipt, err := s.log.Receipts().For(ctx, "", d)
		if err != nil {
			return d, err
		}
		err = s.store.Definitions.Add(ctx, *row, receipt)
		if !errors.Is(err, store.ErrConflict) {
			caselog.MarkAnswered(ctx)
			return d, err
		}
	}
	return d, problem.New(problem.Unavailable, "Too many others are changing this definition. Try again.")
}

// compile returns a checked definition with its warnings, and no version number yet.
func compile(source []byte) (DefinitionVersion, error) {
	def, err := process.Parse(source)
	if err != nil {
		return DefinitionVersion{}, err
	}
	p, err := process.Compile(def)
	if err != nil {
		return DefinitionVersion{}, err
	}
	findings := p.Check()
	if errs := findings.Errors(); len(errs) > 0 {
		return DefinitionVersion{}, errs
	}
	return DefinitionVersion{Definition: p.Definition(), Warnings: findings.Warnings()}, nil
}

// nextVersion numbers d, and returns its row unless the latest version has the same content.
func (s *Service) nextVersion(
	ctx context.Context, actor accounts.Actor, d *DefinitionVersion,
) (*store.Definition, error) {
	source, errSource := json.Marshal(d.Definition)
	warnings, errWarnings := json.Marshal(d.Warnings)
	if err := errors.Join(errSource, errWarnings); err != nil {
		return nil, err
	}
	latest, err := s.store.Definitions.Get(ctx, d.Key, 0)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	if latest.Source == string(source) {
		d.Version = latest.Version
		return nil, nil
	}
	d.Version = latest.Version + 1
	return &store.Definition{
		Key: d.Key, Version: d.Version, Name: store.Storable(d.Title()),
		Source: string(source), Warnings: string(warnings), CreatedBy: actor.Name, CreatedAt: s.log.Now(),
	}, nil
}
