package caseview

import (
	"net/url"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/cases"
)

// FitsInGrid reports whether an activity is for each row of a table and writes only cells of that row.
func (s Subject) FitsInGrid(activity string) bool {
	n := s.Node(activity)
	if n == nil || n.Rows == nil {
		return false
	}
	writes := Execution{Subject: s, Activity: *n.Activity}.Writes()
	return !slices.ContainsFunc(writes, func(key string) bool {
		p, isOfTable := s.Schema().Path(key)
		return !isOfTable || p.Table.Key != n.Rows.Table.Key
	})
}

// RowsPath is the address of the grid in which the visitor does their rows of an activity.
func (s Subject) RowsPath(activity string) string {
	return s.Path() + "/rows/" + url.PathEscape(activity)
}

// RowTasksPath is the address of the worklist with each row of one activity of a case by itself.
func RowTasksPath(id, activity string) string {
	return WorklistPath + "?" + url.Values{"case": {id}, "activity": {activity}}.Encode()
}

// TaskTitle names a task, or all those that it stands for: "Match line 7", or "Match line (20 rows)".
func (s Subject) TaskTitle(t cases.Task) string {
	if t.IsSeveral() {
		return s.Title(t.Activity) + " (" + s.CountItems(t.Activity, t.Gathered) + ")"
	}
	return s.TitleFor(t.Activity, t.Item)
}
