package processtest

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"maps"
	"regexp"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Revision is one version of a random process, with what a case needs in order to move to it from the one before.
type Revision struct {
	Definition process.Definition
	// Start are all the start values of a clean run, and Given those of them that are new.
	Start, Given Doc
	Rename       map[string]string
	Redo         []string
	// Edits name what was done to the version before.
	Edits []string
}

// renamed ends the key of whatever has been renamed, once for each time.
const renamed = "_r"

// Original returns the key that an activity or a field had before any rename.
func Original(key string) string { return strings.ReplaceAll(key, renamed, "") }

// FirstRevision returns the world's own process.
func (w *World) FirstRevision() Revision { return Revision{Definition: w.Definition, Start: w.Start} }

// CallIn is [CallOf] in the original keys, so that it is the same in every revision.
func CallIn(activity string, inputs Doc) Call {
	original := Doc{}
	for field, v := range inputs {
		original[Original(field)] = v
	}
	return CallOf(Original(activity), original)
}

// PerformIn is [World.Perform] for an activity of any revision.
func PerformIn(a process.Activity, inputs Doc) Doc {
	outputs := Doc{}
	for _, field := range a.Writes {
		hash := fnv.New32a()
		fmt.Fprint(hash, CallIn(a.Key, inputs), Original(field))
		switch n := int(hash.Sum32() >> 8); {
		case strings.HasPrefix(a.Key, "reset"):
			outputs[field] = 0
		case strings.HasPrefix(a.Key, "tick"):
			outputs[field] = inputs[field] + 1
		case n%5 != 0:
			outputs[field] = n / 5 % Range
		}
	}
	return outputs
}

// Revise makes up to three random edits, each of which leaves the process sound and free of races.
// With keepsOrder, no activity gets ahead of another.
func Revise(t *rapid.T, before Revision, keepsOrder bool) Revision {
	r := Revision{Definition: before.Definition, Start: before.Start, Given: Doc{}, Rename: map[string]string{}}
	for range rapid.IntRange(1, 3).Draw(t, "edits") {
		e := &editor{generator: generator{t: t}, Revision: r.clone()}
		edits := []func() string{
			e.changeGuard, e.insertActivity, e.removeActivity, e.changeReads, e.changeWrites, e.addField, e.removeField, e.changeRules,
		}
		if !keepsOrder {
			edits = append(edits, e.moveActivity)
		}
		if name := edits[e.scatter(len(edits))](); name != "" && isSound(*e.def()) && !reordersChoice(before.Definition, *e.def()) {
			r = e.Revision
			r.Edits = append(r.Edits, name)
		}
	}
	if e := (&editor{generator: generator{t: t}, Revision: r.clone()}); len(r.Edits) == 0 || e.scatter(3) == 0 {
		e.rename(before.Definition)
		r = e.Revision
		r.Edits = append(r.Edits, "rename")
	}
	return r
}

func (r Revision) clone() Revision {
	text, _ := json.Marshal(r.Definition) // it is plain data
	r.Definition = process.Definition{}
	_ = json.Unmarshal(text, &r.Definition)
	r.Start, r.Given, r.Redo, r.Edits = maps.Clone(r.Start), maps.Clone(r.Given), slices.Clone(r.Redo), slices.Clone(r.Edits)
	return r
}

func isSound(def process.Definition) bool {
	p, err := process.Compile(def)
	if err != nil || len(p.Check().Errors()) > 0 {
		return false
	}
	return len(p.Conflicted(func(n *process.Node) (reads, writes []string) {
		return slices.Concat(p.Schema().Stored(n.Reads), n.Rules.Reads), slices.Concat(n.Writes, n.Rules.Writes)
	})) == 0
}

// reordersChoice reports whether a node's last flow is still there, but no longer
// its last. A person's choice of it would rightly stand, where a clean run takes the last.
func reordersChoice(old, now process.Definition) bool {
	lastOf := func(def process.Definition) map[string]string {
		last := map[string]string{}
		for _, f := range def.Flows {
			last[f.From] = f.To
		}
		return last
	}
	was, is := lastOf(old), lastOf(now)
	return slices.ContainsFunc(now.Flows, func(f process.Flow) bool { return was[f.From] == f.To && is[f.From] != f.To })
}

// editor makes one edit. Each returns its name, or "" if the process has nothing that it could be made to.
type editor struct {
	generator
	Revision
}

// scatter draws a number below n. It does not favour the small ones, as rapid would.
func (e *editor) scatter(n int) int {
	return int(rapid.Uint32().Draw(e.t, "luck")*2654435761>>16) % n
}

func (e *editor) def() *process.Definition { return &e.Definition }

func (e *editor) newKey(prefix string) string {
	return fmt.Sprint(prefix, 1000+e.scatter(9000))
}

// data returns the stored fields that no loop counts in.
func (e *editor) data() (keys []string) {
	for _, f := range e.def().Fields {
		if strings.HasPrefix(f.Key, "f") || strings.HasPrefix(f.Key, "out") {
			keys = append(keys, f.Key)
		}
	}
	return keys
}

// plainActivity returns one that neither counts, nor is a station, nor one of a pair, or nil.
func (e *editor) plainActivity() *process.Activity {
	all := e.def().Activities
	a := &all[e.scatter(len(all))]
	isCompensated := slices.ContainsFunc(all, func(other process.Activity) bool { return other.Compensates == a.Key })
	if !strings.HasPrefix(a.Key, "a") || a.Compensates != "" || isCompensated {
		return nil
	}
	return a
}

func (e *editor) changeGuard() string {
	var guards []*string
	for i, f := range e.def().Flows {
		if f.When != "" && !strings.HasPrefix(f.When, "i") { // which ends a loop
			guards = append(guards, &e.def().Flows[i].When)
		}
	}
	if a := e.plainActivity(); a != nil && e.def().HasNoFlows() {
		guards = append(guards, &a.When)
	}
	if len(guards) == 0 {
		return ""
	}
	*guards[e.scatter(len(guards))] = guard{e.one(e.data()), e.scatter(Range + 1)}.String()
	return "guard"
}

func (e *editor) insertActivity() string {
	a := process.Activity{Key: e.newKey("a"), Reads: e.some(e.data()), Writes: e.some(e.data()), Effect: process.Compensable}
	e.def().Activities = append(e.def().Activities, a)
	e.putOnFlow(a.Key)
	return "new activity"
}

func (e *editor) putOnFlow(key string) {
	if flows := e.def().Flows; len(flows) > 0 {
		f := &flows[e.scatter(len(flows))]
		next := process.Flow{From: key, To: f.To}
		f.To = key
		e.def().Flows = append(e.def().Flows, next)
	}
}

func (e *editor) takeOffFlows(key string) {
	flows := e.def().Flows
	out := slices.IndexFunc(flows, func(f process.Flow) bool { return f.From == key })
	if out < 0 {
		return
	}
	for i, f := range flows {
		if f.To == key {
			flows[i].To = flows[out].To
		}
	}
	e.def().Flows = slices.Delete(flows, out, out+1)
}

func (e *editor) removeActivity() string {
	a := e.plainActivity()
	if a == nil {
		return ""
	}
	key := a.Key
	e.takeOffFlows(key)
	e.def().Activities = slices.DeleteFunc(e.def().Activities, func(a process.Activity) bool { return a.Key == key })
	e.def().Rules = slices.DeleteFunc(e.def().Rules, func(r process.Rule) bool { return r.Trigger.Committed == key })
	e.Redo = slices.DeleteFunc(e.Redo, func(redone string) bool { return redone == key })
	return "activity gone"
}

func (e *editor) moveActivity() string {
	a := e.plainActivity()
	if a == nil || e.def().HasNoFlows() {
		return ""
	}
	e.takeOffFlows(a.Key)
	e.putOnFlow(a.Key)
	return "activity moved"
}

func (e *editor) changeReads() string {
	a := e.plainActivity()
	if a == nil {
		return ""
	}
	a.Reads = e.some(e.data())
	if slices.ContainsFunc(a.Reads, func(field string) bool { return slices.Contains(a.Writes, field) }) {
		e.Redo = append(e.Redo, a.Key) // it may have been shown that start value all along, and only now uses it
	}
	return "reads"
}

// changeWrites has the activity redone if it writes more, since its code is then another.
func (e *editor) changeWrites() string {
	a, field := e.plainActivity(), e.one(e.data())
	switch {
	case a == nil:
		return ""
	case slices.Contains(a.Writes, field):
		a.Writes = without(a.Writes, field)
		return "fewer writes"
	default:
		a.Writes = append(a.Writes, field)
		e.Redo = append(e.Redo, a.Key)
		return "redo"
	}
}

func (e *editor) addField() string {
	a, key := e.plainActivity(), e.newKey("f")
	if a == nil {
		return ""
	}
	e.def().Fields = append(e.def().Fields, versioning.Field{Key: key, Type: versioning.Integer})
	a.Reads = append(a.Reads, key)
	e.Start[key] = e.scatter(Range)
	e.Given[key] = e.Start[key]
	return "new field"
}

func (e *editor) removeField() string {
	if len(e.data()) < 2 {
		return ""
	}
	key := e.one(e.data())
	e.def().Fields = slices.DeleteFunc(e.def().Fields, func(f versioning.Field) bool { return f.Key == key })
	for i := range e.def().Activities {
		a := &e.def().Activities[i]
		a.Reads, a.Writes = without(a.Reads, key), without(a.Writes, key)
	}
	delete(e.Start, key)
	delete(e.Given, key)
	return "field gone"
}

func without(keys []string, key string) []string {
	return slices.DeleteFunc(keys, func(other string) bool { return other == key })
}

func (e *editor) changeRules() string {
	rules := e.def().Rules
	set := []process.Action{{Set: map[string]string{e.one(e.data()): e.one(e.data())}}}
	switch i, a := e.scatter(len(rules)+len(rules)/2+1), e.plainActivity(); {
	case i < len(rules) && e.scatter(2) == 0:
		e.def().Rules = slices.Delete(rules, i, i+1)
		return "rule gone"
	case i < len(rules):
		rules[i].When = guard{e.one(e.data()), e.scatter(Range + 1)}.String()
		if rules[i].Trigger.Committed == "" { // it must read only what its own arm may
			rules[i].When = ""
		}
		return "rule changed"
	case a == nil:
		e.def().Rules = append(e.def().Rules, process.Rule{Key: e.newKey("rule"), Trigger: process.Trigger{Case: "started"}, Do: set})
	default:
		e.def().Rules = append(e.def().Rules, process.Rule{Key: e.newKey("rule"), Trigger: process.Trigger{Committed: a.Key}, Do: set})
	}
	return "new rule"
}

var keysToRename = regexp.MustCompile(`\b(a|g|f|i|out|sum|tick|station)\d+(_r)*\b`)

// rename gives other keys to about a third of what the version before has too.
func (e *editor) rename(before process.Definition) {
	old, _ := json.Marshal(before) // it is plain data
	existed := keysToRename.FindAllString(string(old), -1)
	text, _ := json.Marshal(e.Revision)
	salt := e.scatter(3)
	e.Revision = Revision{}
	renames := map[string]string{}
	_ = json.Unmarshal(keysToRename.ReplaceAllFunc(text, func(key []byte) []byte {
		hash := fnv.New32a()
		_, _ = hash.Write(key) // a hash takes any write
		if int(hash.Sum32()>>8)%3 != salt || !slices.Contains(existed, string(key)) {
			return key
		}
		renames[string(key)] = string(key) + renamed
		return []byte(renames[string(key)])
	}), &e.Revision)
	e.Rename = renames
}
