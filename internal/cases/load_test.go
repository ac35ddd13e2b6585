package cases

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

var root = accounts.Actor{Name: "admin", Role: accounts.Admin}

// replica is a service with one case, in which an engine rewrites a note until it says "stop".
type replica struct {
	*Service
	t      *testing.T
	faults *storetest.Faults
}

func newReplica(t *testing.T, cfg store.Config) replica {
	const loop = `{key: loop, fields: [{key: note, type: text}], activities: [{key: write, reads: [note], writes: [note]}],
		gateways: [{key: again, type: exclusive}],
		flows: [{from: start, to: write}, {from: write, to: again}, {from: again, to: end, when: note == "stop"}, {from: again, to: write}]}`
	r := replica{t: t, faults: new(storetest.Faults)}
	cfg.Intercept = r.faults.Intercept
	r.Service = New(storetest.Open(t, cfg), Config{})
	if _, err := r.Define(t.Context(), root, []byte(loop)); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r replica) hear(typ casefile.HookType, note string) (Heard, error) {
	event := EngineEvent{Hook: casefile.Hook{Source: "test", ID: note, Type: typ}, Key: "k", Definition: "loop"}
	if typ == casefile.HookCommitted {
		event.Activity, event.Execution, event.Values = "write", note, casefile.Input{"note": fmt.Appendf(nil, "%q", note)}
	}
	return r.Receive(r.t.Context(), root, event)
}

func (r replica) write(note string) (caseID string) {
	r.t.Helper()
	var answer HookAnswer
	if heard, err := r.hear(casefile.HookCommitted, note); err != nil || json.Unmarshal(heard.JSON, &answer) != nil {
		r.t.Fatal(err, heard)
	}
	return answer.Case
}

// pack does to the case what others would, by filling the cache.
func (r replica) pack() {
	r.t.Helper()
	e := r.cache.short.takeOldest()
	if e == nil {
		r.t.Fatalf("the case is not folded: %v", r.cache)
	}
	r.cache.packed.put(e.pack())
}

func (r replica) show(id string) string {
	r.t.Helper()
	c, err := r.Case(r.t.Context(), root, id)
	executions, fault := r.Executions(r.t.Context(), root, id, Paging{})
	text, bad := json.Marshal([]any{c, executions})
	if err != nil || fault != nil || bad != nil {
		r.t.Fatal(err, fault, bad)
	}
	return string(text)
}

func (r replica) showsWhatIsStored(id string) {
	r.t.Helper()
	cold := r
	cold.Service = New(r.store, Config{})
	if got, want := r.show(id), cold.show(id); got != want {
		r.t.Fatalf("got %s\nwant %s", got, want)
	}
}

func TestAPackedCaseIsNotReadAgain(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		r := newReplica(t, cfg)
		id := r.write("first")
		for i := range 5 {
			r.pack()
			storetest.OpenRaw(t, cfg).Exec("UPDATE events SET type = '?' || type") // which would not fold
			r.write(fmt.Sprint("<größer> \"", i, "\""))
		}
		storetest.OpenRaw(t, cfg).Exec("UPDATE events SET type = ltrim(type, '?')")
		r.pack()
		r.showsWhatIsStored(id)
	})
}

func TestAPackedCaseCatchesUpWithAnotherReplica(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		ours, theirs := newReplica(t, cfg), newReplica(t, cfg)
		id := ours.write("first")
		ours.pack()
		theirs.write("second")
		ours.write("third")
		ours.pack()
		theirs.write("fourth")
		ours.showsWhatIsStored(id)
		ours.pack()
		ours.showsWhatIsStored(id)
		if got := ours.show(id); strings.Count(got, `"committed"`) != 4 {
			t.Errorf("got %s", got)
		}
	})
}

func TestAPackedCaseSurvivesEveryFault(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		r := newReplica(t, cfg)
		id := r.write("first")
		for trial := range r.faults.InTurn() {
			r.pack()
			trial.Run(func() { _, _ = r.hear(casefile.HookCommitted, trial.String()+fmt.Sprint(r.cache.clock)) })
			r.showsWhatIsStored(id)
			r.pack()
			r.showsWhatIsStored(id)
		}
	})
}

func TestErasedValuesLeaveEveryCache(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		ours, theirs := newReplica(t, cfg), newReplica(t, cfg)
		id := ours.write("secret")
		ours.write("stop")
		if _, err := ours.hear(casefile.HookCaseCompleted, "end"); err != nil {
			t.Fatal(err)
		}
		for _, r := range []replica{ours, theirs} {
			r.show(id)
			r.pack()
		}
		if _, err := ours.Erase(t.Context(), root, id); err != nil {
			t.Fatal(err)
		}
		for _, r := range []replica{ours, theirs} {
			r.showsWhatIsStored(id)
			e, last := r.cache.lock(id), ""
			for event, err := range casefile.Unpack(e.log + string(e.tail)) {
				if last = event.Fact.Type(); err != nil || strings.Contains(fmt.Sprint(event.Payload), "secret") {
					t.Errorf("the cache has %+v, %v", event, err)
				}
			}
			if last != casefile.ErasedType {
				t.Errorf("the cached log ends with %q", last)
			}
		}
	})
}
