package casefile

import (
	"cmp"
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// Givers names, for each of a plan's values, the people who gave it, the earliest first.
//
// Ann corrects an amount to 50. If Bob makes her plan again, he has given nothing, and the amount is still hers. If
// he types 50 into a plan of his own, it is hers and his. Either way, four eyes keep her from approving his plan.
type Givers map[string][]string

// People returns everyone who gave a value, by name.
func (g Givers) People() []string {
	people := slices.Concat(slices.Collect(maps.Values(g))...)
	slices.Sort(people)
	return slices.Compact(people)
}

func (g Givers) add(field string, people ...string) {
	for _, person := range people {
		if !slices.Contains(g[field], person) {
			g[field] = append(g[field], person)
		}
	}
}

// Suggestion is values that someone has put forward for a case outside its log, in a batch that was not applied to it.
type Suggestion struct {
	By     string
	Fields Input
	// Seq is the number of the case's last event at the time. It lapses when a plan is applied after that.
	Seq int
}

// givers works out who gave the values of a plan that is being proposed.
func (d *draft) givers() Givers {
	c, req, values := d.c, d.asked, d.request.Fields
	if len(values) == 0 {
		return nil
	}
	givers, suggested := Givers{}, d.suggested()
	for field, v := range values {
		if old, err := c.Plans.Get(req.Replaces); err == nil && gives(old.Fields, field, v) {
			givers.add(field, old.Givers[field]...)
			continue
		}
		givers.add(field, c.earlierGivers(field, v)...)
		for i, s := range req.Suggestions {
			if gives(suggested[i], field, v) {
				givers.add(field, s.By)
			}
		}
		givers.add(field, cmp.Or(req.GivenBy, c.Log.Stamp.Person()))
	}
	return givers
}

// inferGivers is for a proposal that names none. It compares no null, since all the values of an erased case are that.
func (c *Case) inferGivers(proposal Event) Givers {
	givers := Givers{}
	for field, v := range proposal.Payload.Values {
		if !v.IsNull() {
			givers.add(field, c.earlierGivers(field, v)...)
		}
		givers.add(field, proposal.Person())
	}
	return givers
}

// earlierGivers returns who has given a value for an incident that is still open, in a plan or by confirming a guess.
func (c *Case) earlierGivers(field string, v versioning.Value) (people []string) {
	for _, in := range c.Incidents.Open {
		if in.Is(GuessedWrong) && gives(in.Actual, field, v) {
			people = append(people, c.ExecutionOf(in.Blamed).ConfirmedBy)
		}
		for _, plan := range in.Plans {
			if gives(plan.Fields, field, v) {
				people = append(people, plan.Givers[field]...)
			}
		}
	}
	return people
}

// suggested returns the values of each suggestion that has not lapsed.
func (d *draft) suggested() (values []versioning.Values) {
	last := d.c.Plans.LastApplied
	for _, s := range d.asked.Suggestions {
		suggested := versioning.Values{}
		if last == nil || last.AppliedIn <= s.Seq {
			check := d.c.Checker()
			suggested = check.Values(s.Fields, nil)
			maps.DeleteFunc(suggested, func(field string, _ versioning.Value) bool { return check.faults(field) })
		}
		values = append(values, suggested)
	}
	return values
}

func gives(values versioning.Values, field string, v versioning.Value) bool {
	given, isGiven := values[field]
	return isGiven && given.Equal(v)
}
