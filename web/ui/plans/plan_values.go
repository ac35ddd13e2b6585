package plans

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// A plan's steps name this many of the cells and rows that it sets in one table. Its changes show any number.
const listedCells = 8

// setting is a step in which a plan sets a field, or a part of a table.
type setting struct {
	key   string
	value versioning.Value
	// givers are who gave it, the earliest first.
	givers []string
	// verb is what the step does. If it has no value of its own to show, gave ends the sentence about the giver.
	verb, gave string
}

func (r review) settings() (list []setting) {
	parts := map[string][]string{}
	for key := range r.plan.Fields {
		if p, isOfTable := r.Schema().Path(key); isOfTable && key != p.Table.Key {
			parts[p.Table.Key] = append(parts[p.Table.Key], key)
		}
	}
	for _, fd := range r.DocumentFields(r.plan.Fields) {
		keys := parts[fd.Key]
		if _, isSet := r.plan.Fields[fd.Key]; isSet || len(keys) > listedCells {
			keys = []string{fd.Key}
		}
		slices.SortFunc(keys, r.Schema().Compare)
		for _, key := range keys {
			list = append(list, r.setting(key))
		}
	}
	return list
}

func (r review) setting(key string) setting {
	s := setting{key: key, value: r.plan.Fields[key], givers: r.plan.Givers[key], verb: "Set"}
	p, isOfTable := r.Schema().Path(key)
	if !isOfTable || p.IsCell() {
		return s
	}
	s.givers = r.giversWithin(p)
	switch {
	case p.IsColumn():
		s.verb, s.gave = "Order", "gave their order."
	case !p.HasRow:
		s.gave = "gave the values that the changes below show."
	case s.value.IsNull():
		s.verb, s.gave = "Remove", "asked for it to be removed."
	default:
		s.verb, s.gave = "Add", "gave the row that the changes below show."
	}
	return s
}

// giversWithin returns who gave any part of a table, or of one of its rows.
func (r review) giversWithin(whole versioning.Path) []string {
	within := casefile.Givers{}
	for key, givers := range r.plan.Givers {
		if p, _ := r.Schema().Path(key); p.Table == whole.Table && (!whole.HasRow || p.Row == whole.Row) {
			within[key] = givers
		}
	}
	return within.People()
}

// repeatedBy is the end of a sentence on who gave a value. It names those who gave it after the first.
func (s setting) repeatedBy() string {
	if later := s.givers[1:]; len(later) > 0 {
		return "and " + kit.InWords(later) + " proposed it again"
	}
	return ""
}
