package casefile_test

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"
	"strings"

	"pgregory.net/rapid"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// This file has random processes over one table, and a clean run of them that shares no code with the server.
//
// The table t has the row key k, the captured columns a and b, the columns c and d that later activities
// write, and e = a + b. total and sum add up e and c. Every value is a small integer.

// sheet is a document. A name with no value is left out.
type sheet struct {
	fields map[string]int
	rows   []map[string]int
}

func (s sheet) clone() sheet {
	copied := sheet{fields: maps.Clone(s.fields), rows: []map[string]int{}}
	for _, row := range s.rows {
		copied.rows = append(copied.rows, maps.Clone(row))
	}
	return copied
}

func (s sheet) row(item string) map[string]int {
	for _, row := range s.rows {
		if strconv.Itoa(row["k"]) == item {
			return row
		}
	}
	return nil
}

// view returns what some names stand for, in one row or in all, as the API would show it.
func (s sheet) view(names []string, item string) map[string]any {
	view := map[string]any{}
	var columns []string
	for _, name := range names {
		if column, isColumn := strings.CutPrefix(name, "t."); isColumn {
			columns = append(columns, column)
		} else if v, has := s.field(name); has {
			view[name] = v
		}
	}
	if len(columns) == 0 && item == "" {
		return view
	}
	rows := []map[string]int{}
	for _, row := range s.rows {
		if item == "" || strconv.Itoa(row["k"]) == item {
			shown := map[string]int{"k": row["k"], "e": row["a"] + row["b"]}
			maps.Copy(shown, row)
			maps.DeleteFunc(shown, func(column string, _ int) bool { return column != "k" && !slices.Contains(columns, column) })
			rows = append(rows, shown)
		}
	}
	view["t"] = rows
	return view
}

func (s sheet) field(name string) (v int, has bool) {
	if name != "total" && name != "sum" {
		v, has = s.fields[name]
		return v, has
	}
	for _, row := range s.rows {
		if name == "total" {
			v += row["a"] + row["b"]
		} else {
			v += row["c"]
		}
	}
	return v, true
}

// write takes outputs as JSON. If they list the rows, those that they leave out go.
func (s *sheet) write(outputs casefile.Input, listsRows bool) {
	for name, raw := range outputs {
		if name != "t" {
			s.fields[name], _ = strconv.Atoi(string(raw))
			continue
		}
		var given []map[string]int
		_ = json.Unmarshal(raw, &given)
		for i, cells := range given {
			if row := s.row(strconv.Itoa(cells["k"])); row != nil {
				maps.Copy(row, cells)
				given[i] = row
			}
		}
		if listsRows {
			s.rows = given
		}
	}
}

func asJSON(v any) string {
	text, _ := json.Marshal(v)
	var plain any
	_ = json.Unmarshal(text, &plain)
	text, _ = json.Marshal(plain)
	return string(text)
}

// job is an activity of the model.
type job struct {
	process.Activity
	// leavesOut is the column whose rows with 0 in it are left out, or empty.
	leavesOut string
	// byArguments says that it declares nothing, and gets what it reads as an engine's arguments.
	byArguments bool
}

func (j *job) listsRows() bool { return slices.Contains(j.Writes, "t.k") }

// given is all that it sees. To write a column of every row is to see which rows there are.
func (j *job) given() []string {
	isColumn := func(name string) bool { return strings.HasPrefix(name, "t.") }
	if slices.ContainsFunc(j.Writes, isColumn) && !j.listsRows() {
		return append(slices.Clip(j.Reads), "t.k")
	}
	return j.Reads
}

// do works outputs out from inputs. They take few values, so that a change often comes to nothing.
func (j *job) do(inputs string) casefile.Input {
	var seen struct {
		N int              `json:"n"`
		T []map[string]int `json:"t"`
	}
	_ = json.Unmarshal([]byte(inputs), &seen)
	mix := func(salt any) int {
		h := fnv.New32a()
		_, _ = fmt.Fprint(h, j.Key, inputs, salt)
		return int(h.Sum32() / 7 % 3)
	}
	outputs, rows := casefile.Input{}, []map[string]int{}
	for _, name := range j.Writes {
		switch column, isColumn := strings.CutPrefix(name, "t."); {
		case name == "n":
			outputs[name] = json.RawMessage(strconv.Itoa(seen.N + 1))
		case !isColumn:
			outputs[name] = json.RawMessage(strconv.Itoa(mix(name)))
		default:
			for _, row := range seen.T {
				if column != "k" {
					rows = append(rows, map[string]int{"k": row["k"], column: mix(row["k"])})
				} else if row["a"] != 0 {
					rows = slices.Insert(rows, 0, map[string]int{"k": row["k"]})
				}
			}
			outputs["t"] = json.RawMessage(asJSON(rows))
		}
	}
	return outputs
}

// stretch is a part of a process: one job, or others that are put together in some way.
type stretch struct {
	kind  string // job, in turn, at once, if, loop, or pipeline: jobs that an engine runs row by row
	job   *job
	parts []stretch
}

// tableModel is one random process.
type tableModel struct {
	def  process.Definition
	jobs map[string]*job
	body stretch
	// underEngine lets a job have instances that the definition knows nothing of.
	underEngine, hasEffects, hasLoop bool
	// hasRule adds rules that keep y equal to sum.
	hasRule bool
}

func drawTableModel(t *rapid.T, underEngine bool) *tableModel {
	m := &tableModel{jobs: map[string]*job{}, underEngine: underEngine, hasEffects: rapid.Bool().Draw(t, "effects")}
	m.def = must(process.Parse([]byte(`{key: rows, activities: [], fields: [
		{key: t, type: table, row_key: k, columns: [{key: k, type: integer}, {key: a, type: integer}, {key: b, type: integer},
			{key: c, type: integer}, {key: d, type: integer}, {key: e, type: integer, formula: a + b}]},
		{key: total, type: integer, formula: 'sum(t.map(r, r.e))'},
		{key: sum, type: integer, formula: 'sum(t.filter(r, has(r.c)).map(r, r.c))'},
		{key: rate, type: integer}, {key: x, type: integer}, {key: y, type: integer}, {key: n, type: integer}]}`)))(t)
	capture := m.add(job{Activity: process.Activity{Key: "capture", Reads: []string{}, Writes: []string{"t.k", "t.a", "t.b", "rate", "n"}}})
	m.body = stretch{kind: "in turn", parts: []stretch{capture}}
	for range rapid.IntRange(1, 4).Draw(t, "stretches") {
		m.body.parts = append(m.body.parts, m.draw(t, 2))
	}
	if m.hasRule = rapid.IntRange(0, 2).Draw(t, "rule") == 2; m.hasRule {
		m.def.Rules = must(process.Parse([]byte(`{key: rows, rules: [{key: copy, trigger: {modified: t.c}, do: [{set: {y: sum}}]},
			{key: count, trigger: {committed: capture}, do: [{set: {y: 0 * size(t)}}]},
			{key: prune, trigger: {modified: t.k}, do: [{set: {y: sum}}]}]}`)))(t).Rules
	}
	m.flow(m.connect(m.body, "start"), "end", "")
	return m
}

func (m *tableModel) add(j job) stretch {
	if j.Key == "" {
		j.Key = fmt.Sprint("j", len(m.jobs))
	}
	m.jobs[j.Key] = &j
	declared := j.Activity
	if j.byArguments {
		declared = process.Activity{Key: j.Key, Reads: []string{}, Writes: []string{}, Effect: j.Effect, MultiInstance: true}
	}
	m.def.Activities = append(m.def.Activities, declared)
	return stretch{kind: "job", job: &j}
}

func (m *tableModel) draw(t *rapid.T, depth int) stretch {
	kinds := []string{"rows", "rows", "rows in order", "whole", "whole", "prune", "at once", "pipeline", "if", "loop"}
	if depth == 0 {
		kinds = kinds[:8]
	}
	switch kind := rapid.SampledFrom(kinds).Draw(t, "kind"); kind {
	case "rows":
		return m.drawRows(t, []string{"t.a", "t.b", "t.c", "t.d", "t.e", "rate", "total", "x"}, "", "t.c", "t.d")
	case "rows in order":
		j := m.drawJob(t, []string{"t.a", "t.e", "rate", "sum"}, "t.c", "x")
		j.ForEach, j.Sequential, j.Reads = "t", true, append(j.Reads, "x")
		return m.add(j)
	case "whole":
		return m.add(m.drawJob(t, []string{"t.a", "t.c", "t.d", "total", "sum", "x"}, "", "x", "t.d"))
	case "prune":
		return m.add(job{Activity: process.Activity{Reads: []string{"t.a"}, Writes: []string{"t.k"}}})
	case "at once":
		reads := []string{"t.a", "t.e", "rate"}
		return stretch{kind: kind, parts: []stretch{m.drawRows(t, reads, "t.c"), m.drawRows(t, reads, "t.d")}}
	case "pipeline":
		first, second := m.drawJob(t, []string{"t.a", "t.b", "rate"}, "t.c"), m.drawJob(t, []string{"t.b", "t.c"}, "t.d")
		first.ForEach, second.ForEach = "t", "t"
		return stretch{kind: kind, parts: []stretch{m.add(first), m.add(second)}}
	case "loop":
		if !m.hasLoop {
			m.hasLoop = true
			body := m.draw(t, depth-1)
			count := m.add(job{Activity: process.Activity{Reads: []string{"n"}, Writes: []string{"n"}}})
			return stretch{kind: kind, parts: []stretch{body, count}}
		}
	}
	return stretch{kind: "if", parts: []stretch{m.draw(t, depth-1)}}
}

func (m *tableModel) drawJob(t *rapid.T, reads []string, writes ...string) (j job) {
	j.Reads = rapid.SliceOfNDistinct(rapid.SampledFrom(reads), 0, 2, rapid.ID).Draw(t, "reads")
	j.Writes = strings.Fields(rapid.SampledFrom(writes).Draw(t, "writes"))
	if m.hasEffects && rapid.Bool().Draw(t, "effect") {
		j.Effect = process.Compensable
	}
	return j
}

func (m *tableModel) drawRows(t *rapid.T, reads []string, writes ...string) stretch {
	j := m.drawJob(t, reads, writes...)
	j.ForEach = "t"
	if m.underEngine && rapid.Bool().Draw(t, "by arguments") {
		j.byArguments, j.Reads, j.Writes = true, []string{"t.e", "rate"}, []string{}
	}
	if j.leavesOut = rapid.SampledFrom([]string{"", "", "a", "b"}).Draw(t, "left out"); j.leavesOut != "" {
		j.Where = "row." + j.leavesOut + " != 0"
	}
	return m.add(j)
}

func (m *tableModel) flow(from, to, when string) {
	m.def.Flows = append(m.def.Flows, process.Flow{From: from, To: to, When: when})
}

func (m *tableModel) gateway(typ process.GatewayType) string {
	key := fmt.Sprint("g", len(m.def.Gateways))
	m.def.Gateways = append(m.def.Gateways, process.Gateway{Key: key, Type: typ})
	return key
}

// connect puts a stretch after a node, and returns its last node.
func (m *tableModel) connect(s stretch, from string) string {
	switch s.kind {
	case "job":
		m.flow(from, s.job.Key, "")
		return s.job.Key
	case "at once":
		split, join := m.gateway(process.Parallel), m.gateway(process.Parallel)
		m.flow(from, split, "")
		for _, part := range s.parts {
			m.flow(m.connect(part, split), join, "")
		}
		return join
	case "if":
		split, branch, merge := m.gateway(process.Exclusive), m.gateway(process.Exclusive), m.gateway(process.Exclusive)
		m.flow(from, split, "")
		m.flow(split, branch, "total > 3")
		m.flow(split, merge, "")
		m.flow(m.connect(s.parts[0], branch), merge, "")
		return merge
	case "loop":
		top, again, exit := m.gateway(process.Exclusive), m.gateway(process.Exclusive), m.gateway(process.Exclusive)
		m.flow(from, top, "")
		m.flow(m.connect(stretch{parts: s.parts}, top), again, "")
		m.flow(again, top, "n < 2")
		m.flow(again, exit, "")
		return exit
	default:
		for _, part := range s.parts {
			from = m.connect(part, from)
		}
		return from
	}
}

// modelRun goes through a model. It stops as soon as perform gives no outputs.
type modelRun struct {
	sheet
	perform func(j *job, item, inputs string) casefile.Input
	// pick chooses which of so many things comes next.
	pick func(n int) int
}

func (r *modelRun) through(s stretch) bool {
	switch s.kind {
	case "job", "pipeline":
		return r.jobs(s)
	case "if":
		total, _ := r.field("total")
		return total <= 3 || r.through(s.parts[0])
	case "loop":
		return r.through(stretch{parts: s.parts}) && (r.fields["n"] >= 2 || r.through(s))
	default:
		return !slices.ContainsFunc(s.parts, func(part stretch) bool { return !r.through(part) })
	}
}

// jobs takes each row through one job, or through several in turn. Unless they are sequential, the rows overtake each other.
func (r *modelRun) jobs(s stretch) bool {
	steps := s.parts
	if s.job != nil {
		steps = []stretch{s}
	}
	first := steps[0].job
	items, next := []string{""}, map[string]int{}
	if first.ForEach != "" {
		items = nil
		for _, row := range r.rows {
			if first.leavesOut == "" || row[first.leavesOut] != 0 {
				items = append(items, strconv.Itoa(row["k"]))
			}
		}
	}
	for len(items) > 0 {
		i := 0
		if !first.Sequential {
			i = r.pick(len(items))
		}
		j := steps[next[items[i]]].job
		outputs := r.perform(j, items[i], asJSON(r.view(j.given(), items[i])))
		if outputs == nil {
			return false
		}
		r.write(outputs, j.listsRows())
		if next[items[i]]++; next[items[i]] == len(steps) {
			items = slices.Delete(items, i, i+1)
		}
	}
	return true
}

// call is one job, done for one item with some inputs.
type call struct{ activity, item, inputs string }

// cleanRun returns the document and the calls of a run in which capture gives the truth.
func (m *tableModel) cleanRun(truth sheet) (document string, calls map[call]int) {
	calls = map[call]int{}
	run := modelRun{sheet: sheet{fields: map[string]int{}}, pick: func(int) int { return 0 }}
	run.perform = func(j *job, item, inputs string) casefile.Input {
		calls[call{j.Key, item, inputs}]++
		return answer(j, inputs, truth)
	}
	run.through(m.body)
	if m.hasRule {
		run.fields["y"], _ = run.field("sum")
	}
	return asJSON(run.view(strings.Fields("t.a t.b t.c t.d t.e total sum rate x y n"), "")), calls
}

func answer(j *job, inputs string, truth sheet) casefile.Input {
	if j.Key != "capture" {
		return j.do(inputs)
	}
	return casefile.Input{"t": []byte(asJSON(truth.rows)), "rate": []byte(strconv.Itoa(truth.fields["rate"])), "n": []byte("0")}
}

func nested(p *process.Process, values versioning.Values) string {
	return asJSON(p.Schema().Nest(values))
}
