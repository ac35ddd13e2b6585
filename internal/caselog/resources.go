package caselog

import (
	"context"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
)

// FreeUnits counts the free units of the resources that a process needs. One that needs none costs no query.
// A command decides on these counts, and the store refuses it if a unit that it took has gone meanwhile.
func (l *Log) FreeUnits(ctx context.Context, p *process.Process) (map[string]int, error) {
	if !p.NeedsResources() {
		return nil, nil
	}
	var keys []string
	for _, a := range p.Definition().Activities {
		keys = append(keys, a.Needs...)
	}
	slices.Sort(keys)
	rows, err := l.store.Resources.List(ctx, slices.Compact(keys))
	if err != nil {
		return nil, err
	}
	free := map[string]int{}
	for _, r := range rows {
		if r.Available {
			free[r.Key] = r.Capacity - r.InUse
		} else {
			free[r.Key] = 0
		}
	}
	return free, nil
}
