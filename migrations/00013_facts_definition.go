package migrations

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
)

type definitionVersion struct {
	key     string
	version int
}

// storedDefinition is as much of a definition as [completeFacts] needs.
type storedDefinition struct {
	Flows []struct{ From, To string }
	Rules []storedRule

	flowKeys []string // of Flows
}

type storedRule struct {
	Key     string
	Trigger struct{ Modified string }
	For     *struct{}
	Do      []struct{ Set map[string]string }
}

func readDefinition(ctx context.Context, tx *sql.Tx, v definitionVersion) (*storedDefinition, error) {
	source := "{}"
	const query = "SELECT source FROM definitions WHERE key = $1 AND version = $2"
	err := tx.QueryRowContext(ctx, query, v.key, v.version).Scan(&source)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, err
	}
	d := &storedDefinition{}
	if err := json.Unmarshal([]byte(source), d); err != nil {
		return nil, err
	}
	d.nameFlows()
	return d, nil
}

// nameFlows gives each flow the key of the node that it leads to, with "#2" and so on if its source has that already.
func (d *storedDefinition) nameFlows() {
	type pair struct{ from, to string }
	taken, repeats := map[pair]bool{}, map[pair]int{}
	for _, f := range d.Flows {
		ends, key := pair{f.From, f.To}, ""
		for key == "" || taken[pair{f.From, key}] {
			repeats[ends]++
			key = f.To
			if repeats[ends] > 1 {
				key += "#" + strconv.Itoa(repeats[ends])
			}
		}
		taken[pair{f.From, key}] = true
		d.flowKeys = append(d.flowKeys, key)
	}
}

// flowKey names a flow by the index that the compiler gave it up to schema 12. The declared flows came first. With none,
// each gate had four edges before any other: to its activity, round it, and two that no decision names.
func (d *storedDefinition) flowKey(index int) string {
	switch {
	case index >= 0 && index < len(d.flowKeys):
		return d.flowKeys[index]
	case len(d.Flows) == 0 && index%4 == 0:
		return "run"
	case len(d.Flows) == 0 && index%4 == 1:
		return "skip"
	default:
		return "" // which no flow has, so the log will not fold, as it did not before
	}
}

// canRework reports whether what a rule set can be worked out again by itself. With several actions that set, it made
// several writes, and each would see the one before. One on a modified field is triggered anew by that field's writer.
func (d *storedDefinition) canRework(key string) bool {
	i := slices.IndexFunc(d.Rules, func(r storedRule) bool { return r.Key == key })
	if i < 0 || d.Rules[i].For != nil || d.Rules[i].Trigger.Modified != "" {
		return false
	}
	sets := 0
	for _, action := range d.Rules[i].Do {
		if len(action.Set) > 0 {
			sets++
		}
	}
	return sets == 1
}
