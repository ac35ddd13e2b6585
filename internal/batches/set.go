package batches

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/where"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// formulas is a request's set. It is compiled once for each version that it meets, and is not safe for concurrent use.
type formulas struct {
	sources  map[string]string
	compiled map[*process.Process][]formula
}

type formula struct {
	field versioning.Field
	*process.Query
	// clears says that it is meant to be null.
	clears bool
}

func formulasOf(r BatchRequest) formulas { return formulas{r.Set, map[*process.Process][]formula{}} }

// checkSet refuses expressions that fit no version of the request's definition.
func (s *Service) checkSet(ctx context.Context, r BatchRequest) error {
	if len(r.Set) == 0 {
		return nil
	}
	return s.finder.InAnyVersion(ctx, r.Definition(), r.version(), func(p *process.Process) error {
		_, err := formulasOf(r).in(p)
		return err
	})
}

func (fs formulas) in(p *process.Process) (compiled []formula, err error) {
	if compiled, found := fs.compiled[p]; found {
		return compiled, nil
	}
	for _, key := range slices.Sorted(maps.Keys(fs.sources)) {
		field, declared := p.Schema().Field(key)
		switch {
		case !declared:
			return nil, problem.InField(problem.NotWritable, "set."+key, "There is no field %.80q in %s.", key, p.Definition().Title())
		case field.IsDerived():
			return nil, problem.InField(problem.NotWritable, "set."+key,
				"“%s” is computed from other fields and cannot be written.", field.Title())
		}
		query, err := p.Query(fs.sources[key], field.Type)
		if err != nil {
			return nil, where.Refusal("set."+key, "The expression for “"+field.Title()+"”", err)
		}
		compiled = append(compiled, formula{field, query, strings.TrimSpace(fs.sources[key]) == "null"})
	}
	fs.compiled[p] = compiled
	return compiled, nil
}

// workOut gives a case's new values. The expressions all see its document as it is, under some other values.
func (fs formulas) workOut(c *casefile.Case, over versioning.Values) (casefile.Input, error) {
	compiled, err := fs.in(c.Process)
	if err != nil {
		return nil, err
	}
	document, input := c.Run.Document().Lookup().Over(over), casefile.Input{}
	for _, f := range compiled {
		value := f.Value(c.Process.Schema().Select(document, f.Fields(), nil), f.field.Type)
		if value.IsNull() && !f.clears { // a division by zero must not empty an amount
			return nil, problem.New(problem.InvalidValue,
				"The expression for “%s” gives no value that the field can hold. Something that it reads may be empty.", f.field.Title())
		}
		if input[f.field.Key], err = value.MarshalJSON(); err != nil {
			return nil, err
		}
	}
	return input, nil
}
