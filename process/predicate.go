package process

import (
	"github.com/backstitch-bpm/backstitch/process/internal/expr"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Predicate compiles an expression that is true or false of a case's fields, as a guard is.
func (p *Process) Predicate(source string) (Expression, error) {
	x, err := expr.Compile(source, expr.Names{Table: p.schema.Table, TypeOf: func(name string) (versioning.Type, bool) {
		f, declared := p.schema.Field(name)
		return f.Type, declared && !expr.IsReserved(name)
	}})
	if err != nil {
		return nil, err
	}
	if err := x.Fits(versioning.Boolean); err != nil {
		return nil, err
	}
	return x, nil
}
