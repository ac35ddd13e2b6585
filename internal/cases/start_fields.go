package cases

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
)

// StartFields returns the fields and columns to which the actor may give start values.
func StartFields(p *process.Process, actor accounts.Actor) (fields []string) {
	if !actor.May(accounts.GiveAnyStartValue) {
		return p.StartFields(ownFirstActivities(p, actor))
	}
	return p.Schema().Stored(p.Keys())
}

func ownFirstActivities(p *process.Process, actor accounts.Actor) []*process.Node {
	return slices.DeleteFunc(p.FirstActivities(), func(n *process.Node) bool { return !actor.InGroup(n.Activity.Group) })
}

// requireOwnStartValues refuses a case that has just begun with a value that is not the actor's to give. Only
// then is it known whether a first activity is passed over, so that its values would stand without it.
func requireOwnStartValues(c *casefile.Case, actor accounts.Actor) error {
	if actor.May(accounts.GiveAnyStartValue) {
		return nil
	}
	offers, _ := c.Run.Offers()
	onOffer := slices.DeleteFunc(ownFirstActivities(c.Process, actor), func(n *process.Node) bool {
		return !slices.ContainsFunc(offers, func(o enact.Offer) bool { return o.Activity == n.Key })
	})
	allowed := c.Process.StartFields(onOffer)
	onForm := StartFields(c.Process, actor)

	check := c.Checker()
	given := c.Run.Origin().Outputs
	isNull := func(key string) bool { return given[key].IsNull() }
	for _, key := range c.Process.Schema().Columns(slices.DeleteFunc(given.Keys(), isNull)) {
		field, _ := c.Process.Schema().Field(key)
		switch {
		case slices.Contains(allowed, key):
		case slices.Contains(onForm, key):
			check.Add(problem.NotWritable, key,
				"“%s” is an answer of a task that would be passed over, since a field that it reads has no value.",
				field.Title())
		default:
			check.Add(problem.NotWritable, key,
				"“%s” is left to a later task or a rule, so a worker cannot give it at the start.", field.Title())
		}
	}
	return check.Err()
}
