package process

import (
	"errors"
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/process/internal/expr"
	"github.com/backstitch-bpm/backstitch/versioning"
)

func (c *compiler) compileFields() {
	for i, f := range c.def.Fields {
		c.declareField(itemPath("fields", i), f)
	}
	formulas := map[string]versioning.Formula{}
	for i, f := range c.def.Fields {
		if !f.IsDerived() {
			continue
		}
		path := itemPath("fields", i) + ".formula"
		subject := "the formula of " + quoted(f.Key)
		if formula := c.compileExpression(path, subject, f.Formula, f.Type); formula != nil {
			formulas[f.Key] = formula
		}
	}
	// Each cycle is reported and then broken, so that the next one shows.
	for range maxHints {
		schema, err := versioning.NewSchema(c.def.Fields, formulas)
		cycle, found := errors.AsType[*versioning.CycleError](err)
		if !found {
			c.schema = schema
			return
		}
		i := slices.IndexFunc(c.def.Fields, func(f versioning.Field) bool { return f.Key == cycle.Fields[0] })
		c.fail("formula_cycle", itemPath("fields", i)+".formula", "%v", cycle)
		delete(formulas, cycle.Fields[0])
	}
}

func (c *compiler) declareField(path string, f versioning.Field) {
	checkOneOf(&c.findingList, path+".type", "field type", f.Type, versioning.Types()...)
	if f.Type == versioning.Choice && len(f.Options) == 0 {
		c.fail("missing", path+".options", "the choice %s needs options", quoted(f.Key))
	}
	if !c.checkKey(path+".key", "a field", f.Key) {
		return
	}
	if _, taken := c.fieldTypes[f.Key]; taken {
		c.fail("duplicate_key", path+".key", "there is already a field with the key %q", f.Key)
		return
	}
	c.fieldTypes[f.Key] = f.Type
	c.fieldKeys = append(c.fieldKeys, f.Key)
}

func (c *compiler) checkListed() {
	if n := len(c.def.Listed); n > maxListed {
		c.fail(codeLimit, "listed", "%d listed fields are over the limit of %d", n, maxListed)
		return
	}
	for i, key := range c.def.Listed {
		path := itemPath("listed", i)
		if _, known := c.fieldTypes[key]; !known {
			c.fail("unknown_name", path, "listed names %s, which is not a field%s",
				quoted(key), c.hint(key, c.fieldKeys))
		} else if slices.Index(c.def.Listed, key) < i {
			c.fail("duplicate_key", path, "the field %s is listed twice", quoted(key))
		}
	}
}

// compileExpression returns nil if source is at fault, or cannot give a value of type t.
func (c *compiler) compileExpression(path, subject, source string, t versioning.Type) *expr.Expression {
	return c.compileScoped(path, subject, source, t, func(name string) (versioning.Type, bool) {
		t, ok := c.fieldTypes[name]
		return t, ok && !expr.IsReserved(name)
	})
}

func (c *compiler) compileScoped(
	path, subject, source string, t versioning.Type, typeOf func(string) (versioning.Type, bool),
) *expr.Expression {
	x, err := expr.Compile(source, typeOf)
	if err == nil {
		err = x.Fits(t)
	}
	if err == nil {
		return x
	}
	code := "invalid_expression"
	message := fmt.Sprintf("%s %v", subject, err)
	if unknown, ok := errors.AsType[*expr.UnknownFieldError](err); ok {
		code = "unknown_name"
		message += c.hint(unknown.Name, c.fieldKeys)
	} else if errors.Is(err, versioning.ErrLimit) {
		code = codeLimit
	}
	c.fail(code, path, "%s", message)
	return nil
}

// resolveAccess works out what each node reads and writes. An activity's sets
// stay nil if they are unknown.
func (p *Process) resolveAccess() {
	for _, n := range p.nodes {
		if n.Activity != nil {
			a := p.def.Activities[n.Index-2] // with its lower bounds
			n.Names = withoutRepeats(a.Reads)
			n.Writes = p.schema.Stored(withoutRepeats(a.Writes))
		}
		for _, e := range n.Out {
			n.Names = append(n.Names, e.needs...)
			if e.guard != nil {
				n.Names = append(n.Names, e.guard.Fields()...)
			}
		}
		if n.Names != nil {
			n.Names = withoutRepeats(n.Names)
			n.Reads = append([]string{}, p.schema.WithInputs(n.Names)...)
		}
	}
}

func withoutRepeats(keys []string) []string {
	met := make(map[string]bool, len(keys))
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		repeated := met[key]
		met[key] = true
		return repeated
	})
}
