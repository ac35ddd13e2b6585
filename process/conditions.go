package process

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process/internal/expr"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// compileConditions checks what activities ask of their outputs, their performers and their surroundings.
func (c *compiler) compileConditions() {
	c.ensures = map[string]*expr.Expression{}
	for i, a := range c.def.Activities {
		path := itemPath("activities", i)
		if !c.def.HasNoFlows() && (a.When != "" || len(a.After) > 0) {
			c.fail("wrong_shape", path,
				"%s has when or after, which are for a definition with no flows; use a flow instead", quoted(a.Key))
		}
		for j, key := range a.After {
			c.needActivity(itemPath(path+".after", j), key)
		}
		for j, key := range a.NotBy {
			c.needActivity(itemPath(path+".not_by", j), key)
			c.separatesDuties = true
		}
		for j, key := range a.Needs {
			at := itemPath(path+".needs", j)
			if c.checkKey(at, "a resource", key) && slices.Index(a.Needs, key) != j {
				c.fail("duplicate_key", at,
					"%s needs %q twice, but takes one unit of each resource", quoted(a.Key), key)
			}
			c.needsResources = true
		}
		if a.Ensure != "" {
			subject := "the ensure of " + quoted(a.Key)
			names := c.names()
			names.Row = c.schema.Table(a.ForEach)
			names.RowSeesTables = true
			c.ensures[a.Key] = c.compileScoped(path+".ensure", subject, a.Ensure, versioning.Boolean, names)
		}
		for _, key := range sortedKeys(a.Provisional) {
			c.checkProvisional(path+".provisional."+key, a, key)
		}
	}
}

func (c *compiler) checkProvisional(path string, a Activity, key string) {
	if !c.needField(path, key) {
		return
	}
	field, _ := c.schema.Field(key)
	if p, isOfTable := c.schema.Path(key); isOfTable && (!p.IsColumn() || p.IsRowKey() || p.Table.Key != a.ForEach) {
		c.fail("invalid_value", path, "of a table, only a column of the activity's own row can be provisional")
	} else if field.IsDerived() || (a.Writes != nil && !slices.Contains(c.schema.Expand(a.Writes), key)) {
		c.fail("not_writable", path, "%s does not write %q", quoted(a.Key), key)
	} else if field.Type == versioning.File {
		c.fail("invalid_value", path, "%q is a file, which a definition cannot give", key)
	} else if _, err := field.Parse(a.Provisional[key]); err != nil {
		c.fail("invalid_value", path, "%q %v", key, err)
	}
}

// NeedsResources reports whether any activity needs a shared resource.
func (p *Process) NeedsResources() bool { return p.needsResources }

// SeparatesDuties reports whether any activity has a not_by.
func (p *Process) SeparatesDuties() bool { return p.separatesDuties }

// Ensure returns the condition that an activity puts on its outputs, or nil.
func (p *Process) Ensure(activity string) Expression {
	if condition := p.ensures[activity]; condition != nil {
		return condition
	}
	return nil
}
