// Package contrast finds what the failed executions of an activity have in common,
// by comparing them with some that committed. It is pure.
//
// Say 20 postings failed and 40 committed, and each read a currency and an amount:
//
//	                   failed     committed   by chance
//	currency is CHF    20 of 20    0 of 40    1 in 4,000,000,000,000,000
//	amount from 700     9 of 20    6 of 40    1 in 70
//
// The chance is that of Fisher's exact test: had the 20 failures been dealt out among the 60
// at random, how often would so many have fallen on that side? One in 70 sounds rare. But 700 is
// the best of over a hundred limits that were tried, and one of those was bound to look good. So
// each chance is multiplied by the number of things tried, which is Bonferroni's correction, and
// only the currency is left. Where nothing has to do with failing, at most one comparison in a
// hundred shows anything.
//
// The allowance for chance is shared equally among the subjects, then among the ways in which one
// is tried, and then among the tries. So the thousands of ranges of an amount do not drown the
// three values of a currency.
//
// The executions of one case have most of their inputs in common, and are no independent
// evidence. Each case therefore counts once.
package contrast

import (
	"cmp"
	"hash/crc32"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/versioning"
)

const (
	// MinCases is the fewest failures that can have something in common.
	MinCases = 3
	// minGap is by how much the share among the failures must pass that among the commits.
	minGap = 0.1
	// falseAlarms bounds the share of comparisons in which chance alone shows a difference.
	falseAlarms    = 0.01
	maxDifferences = 5
)

// Execution is one that failed or committed.
type Execution struct {
	Case    string
	Failed  bool
	EndedAt time.Time
	Version int
	// Inputs has null for a field that was read and had no value. A cell goes by the key of its column.
	Inputs versioning.Values
	// Authors has who wrote each field, where that is known.
	Authors map[string]string
}

// Kind says what a [Difference] is about.
type Kind string

// The kinds of difference.
const (
	// Value is an input that has one value, Empty one that has none, and Present one that has any.
	Value   Kind = "value"
	Empty   Kind = "empty"
	Present Kind = "present"
	Range   Kind = "range"
	Author  Kind = "author"
	Version Kind = "version"
)

// Difference is something that holds of the failures more often than chance explains.
type Difference struct {
	Kind Kind
	// Field is empty for a version. Part is the way to a member of a json field.
	Field string
	Part  []string
	// Value is the input's value, the author's name or the version's number.
	Value versioning.Value
	// Min and Max belong to their range. One is null if the range is open at that end.
	Min, Max versioning.Value

	// Among counts the cases of which it holds, and Of those of which it is known whether it does.
	Among, Of Count

	// logChance is the logarithm of its chance, corrected for all that was tried.
	logChance float64
}

// Count is a number of cases on each side.
type Count struct{ Failed, Committed int }

func (c Count) total() int { return c.Failed + c.Committed }

func (c Count) plus(d Count) Count { return Count{c.Failed + d.Failed, c.Committed + d.Committed} }

func (c Count) minus(d Count) Count { return Count{c.Failed - d.Failed, c.Committed - d.Committed} }

// Find returns the few clearest differences, the clearest first.
func Find(executions []Execution) []Difference {
	var tried []column
	var ways [][]way
	for _, c := range columnsOf(onePerCase(executions)) {
		if w := c.ways(); len(w) > 0 {
			tried = append(tried, c)
			ways = append(ways, w)
		}
	}
	var found []Difference
	for i, c := range tried {
		found = append(found, c.differences(ways[i], len(tried))...)
	}
	slices.SortStableFunc(found, func(a, b Difference) int { return cmp.Compare(a.logChance, b.logChance) })
	found = withEachAuthorOnce(found)
	return found[:min(len(found), maxDifferences)]
}

// onePerCase lets one execution stand for each case, and a failed one if it has any. The choice
// goes by the case's name, since the first row or round might be unlike the others.
func onePerCase(executions []Execution) (chosen []Execution) {
	byCase := map[string][]Execution{}
	for _, e := range executions {
		byCase[e.Case] = append(byCase[e.Case], e)
	}
	for _, id := range slices.Sorted(maps.Keys(byCase)) {
		all := byCase[id]
		if slices.ContainsFunc(all, func(e Execution) bool { return e.Failed }) {
			all = slices.DeleteFunc(all, func(e Execution) bool { return !e.Failed })
		}
		chosen = append(chosen, all[int64(crc32.ChecksumIEEE([]byte(id)))%int64(len(all))])
	}
	return chosen
}

// differences judges a column's candidates. Of those that share a case, it keeps the clearest.
func (c column) differences(ways []way, columns int) (kept []Difference) {
	var significant []candidate
	for _, w := range ways {
		correction := math.Log(float64(columns) * float64(len(ways)) * float64(w.tries))
		for _, found := range w.candidates {
			if !isMarked(found.Among, c.known) {
				continue
			}
			if found.logChance = logChance(found.Among, c.known) + correction; found.logChance <= math.Log(falseAlarms) {
				significant = append(significant, found)
			}
		}
	}
	slices.SortStableFunc(significant, func(a, b candidate) int { return cmp.Compare(a.logChance, b.logChance) })
	var taken []candidate
	for _, found := range significant {
		if !slices.ContainsFunc(taken, found.overlaps) {
			taken = append(taken, found)
			found.Field, found.Part, found.Of = c.field, c.part, c.known
			kept = append(kept, found.Difference)
		}
	}
	return kept
}

// isMarked reports whether a difference is large enough to be of use, however sure it may be.
func isMarked(among, of Count) bool {
	gap := float64(among.Failed)/float64(of.Failed) - float64(among.Committed)/float64(of.Committed)
	return among.Failed >= MinCases && gap >= minGap
}

// withEachAuthorOnce keeps the first of an author's fields, since one form may have had dozens.
func withEachAuthorOnce(all []Difference) (kept []Difference) {
	named := map[versioning.Value]bool{}
	for _, d := range all {
		if d.Kind == Author {
			if named[d.Value] {
				continue
			}
			named[d.Value] = true
		}
		kept = append(kept, d)
	}
	return kept
}
