// Package where chooses cases by their data. It checks no roles.
//
// An expression is never turned into SQL. It is evaluated on each candidate, freshly folded from
// its log, so both databases give the same cases. An index only makes the candidates fewer. Take
//
//	iban == "DE11" && amount > 100
//
// It can hold only where iban sorts as "DE11" does. So the index of iban is brought up to date,
// the list is narrowed to the cases that it has under that key, and those are folded and tested.
// With iban.endsWith("11") no index helps, and every case of the definition is a candidate.
//
// No command writes to an index, so a commit costs nothing more. An index has rows only once its
// field has been asked about, and catches up with the log each time that it is asked again: see [index].
package where

import (
	"cmp"
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/caselog"
	"github.com/backstitch-bpm/backstitch/internal/definitions"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// versionsTried is how many versions of a definition are asked for an expression's fields.
const versionsTried = 20

// Finder finds the cases for which an expression holds. It is safe for concurrent
// use, and any number of finders, in any number of processes, may share the store.
type Finder struct {
	// Patience is how long a request waits for an index, and then how long it goes through candidates.
	Patience time.Duration

	store   *store.Store
	catalog *definitions.Catalog
	log     *caselog.Log
	// indexes has an [*index] by its [store.IndexedField].
	indexes sync.Map
}

// New returns a finder on the store. It builds large indexes only once [Finder.WorkOn] is called.
func New(s *store.Store, catalog *definitions.Catalog, log *caselog.Log) *Finder {
	return &Finder{Patience: 2 * time.Second, store: s, catalog: catalog, log: log}
}

// Data is the part of a list's filter that chooses among the cases of one definition.
type Data struct {
	Where             string `query:"where" doc:"An expression over a case's fields, such as amount > 100. It needs a definition."`
	DefinitionVersion int    `query:"definition_version" minimum:"1" maximum:"2147483647" doc:"It needs a definition."`
}

// Condition is a compiled where. Nil holds in every case.
type Condition struct {
	definition string
	query      *process.Query
}

// HoldsIn reports whether a case meets the condition. An erased one meets none. It refuses if there is no answer.
func (w *Condition) HoldsIn(c *casefile.Case) (bool, error) {
	if w == nil || c.IsErased() {
		return w == nil, nil
	}
	holds, doubt := w.query.Test(c.Run.Document().Part(w.query.Fields()))
	if doubt != nil {
		return false, problem.InField(problem.LimitExceeded, "where",
			"The condition has no sure answer in the case %.80q: %v.", cmp.Or(c.Key, c.ID), doubt)
	}
	return holds, nil
}

// Compile returns nil for a filter with no where.
func (f *Finder) Compile(ctx context.Context, definition string, filter Data) (*Condition, error) {
	switch {
	case definition == "" && filter != Data{}:
		return nil, problem.InField(problem.InvalidRequest, "definition",
			"Name the process whose fields or version the cases are chosen by.")
	case filter.DefinitionVersion < 0 || filter.DefinitionVersion > math.MaxInt32:
		return nil, problem.InField(problem.InvalidRequest, "definition_version", "No process has such a version.")
	case filter.Where == "":
		return nil, nil
	}
	w := &Condition{definition: definition}
	err := f.InAnyVersion(ctx, definition, filter.DefinitionVersion, func(p *process.Process) (err error) {
		w.query, err = p.Query(filter.Where, versioning.Boolean)
		return Refusal("where", "The condition", err)
	})
	return w, err
}

// InAnyVersion calls try with one version of a definition. If that is 0 it goes back from the latest until one
// passes, since finished cases may have fields that the process no longer has. It returns the latest's refusal.
func (f *Finder) InAnyVersion(ctx context.Context, definition string, version int, try func(*process.Process) error) error {
	p, latest, err := f.catalog.Process(ctx, definition, version)
	if err != nil {
		return err
	}
	refusal := try(p)
	for older := latest - 1; refusal != nil && version == 0 && older > max(0, latest-versionsTried); older-- {
		if p, err = f.catalog.ProcessAt(ctx, definition, older); err != nil {
			return err
		}
		if try(p) == nil {
			return nil
		}
	}
	return refusal
}

// Refusal turns what is wrong with the expression in a field of a request into a refusal that has its position.
func Refusal(field, subject string, err error) error {
	fault, isFault := errors.AsType[*process.QueryError](err)
	if !isFault {
		return err
	}
	code := problem.InvalidRequest
	if errors.Is(err, versioning.ErrLimit) {
		code = problem.LimitExceeded
	}
	refusal := problem.InField(code, field, "%s", fault.Sentence(subject))
	refusal.Causes[0].Character = fault.Character
	return refusal
}

// Narrow has a list's query leave out cases in which the condition cannot hold, if an index is ready in time.
func (f *Finder) Narrow(ctx context.Context, w *Condition, query *store.Filter) error {
	if w == nil || w.query.Narrowest == "" {
		return nil
	}
	field := store.IndexedField{Definition: w.definition, Field: w.query.Narrowest}
	isCurrent, err := f.indexOf(field).catchUp(ctx, time.Now().Add(f.Patience))
	if err == nil && !isCurrent {
		err = f.store.Jobs.Add(ctx, store.Job{Args: indexing(field)})
	}
	switch {
	case store.IsFull(err): // reading must go on
		return nil
	case err != nil || !isCurrent:
		return err
	}
	ranges := make([]store.KeyRange, len(w.query.Ranges))
	for i, r := range w.query.Ranges {
		ranges[i] = store.KeyRange(r)
	}
	query.InRanges, err = f.store.FieldValues.InRanges(ctx, field, ranges)
	return err
}
