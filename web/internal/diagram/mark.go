package diagram

import "slices"

// Mark says what has happened to an activity, or what a plan does with it. The zero Mark says nothing.
type Mark string

// The marks of a plan, then those of a running case, and those of a comparison with another version.
const (
	Failed     Mark = "failed"
	FailedRedo Mark = "failed-redo"
	UndoRedo   Mark = "undo-redo"
	Undo       Mark = "undo"
	Redo       Mark = "redo"
	AtStake    Mark = "at-stake"
	IfChanged  Mark = "if-changed"
	Keep       Mark = "keep"
	Stood      Mark = "stood"
	Done       Mark = "done"
	Deferred   Mark = "deferred"
	Running    Mark = "running"
	Ready      Mark = "ready"
	New        Mark = "new"
	Changed    Mark = "changed"
)

// Marks are in the order of a legend.
var Marks = []Mark{
	Failed, FailedRedo, UndoRedo, Undo, Redo, AtStake, IfChanged, Keep, Stood, Done, Deferred, Running, Ready, New, Changed,
}

// byGravity has the gravest mark first.
var byGravity = []Mark{
	Failed, FailedRedo, Running, Ready, UndoRedo, Undo, Redo, AtStake, IfChanged, Deferred, Stood, Keep, Done, Changed, New,
}

// Gravest returns the mark of a subprocess whose activities have these marks.
func Gravest(marks []Mark) Mark {
	for _, mark := range byGravity {
		if slices.Contains(marks, mark) {
			return mark
		}
	}
	return ""
}

// Look is how a mark is told from the others without colour.
type Look struct {
	Word, Meaning string
	// Icon is the path of a line drawing 12 units square.
	Icon    string
	Hatched bool
}

const (
	crossIcon = "M2.5 2.5l7 7M9.5 2.5l-7 7"
	backIcon  = "M4 1.5L1.5 4 4 6.5M1.5 4h5.75a3.25 3.25 0 0 1 0 6.5H4"
	againIcon = "M10.5 1.5v3h-3M10.2 4.5A4.4 4.4 0 1 0 10.2 7.6"
	pauseIcon = "M4 2v8M8 2v8"
	alertIcon = "M6 1.5v5.5M6 10.2v.1"
	tickIcon  = "M1.5 6.5l3 3 6-7"
)

var looks = map[Mark]Look{
	Failed:     {Word: "Failed", Meaning: "where it went wrong", Icon: crossIcon},
	FailedRedo: {Word: "Failed, redo", Meaning: "went wrong, and is tried again", Icon: crossIcon},
	UndoRedo:   {Word: "Undo, redo", Meaning: "taken back, then done again", Icon: backIcon, Hatched: true},
	Undo:       {Word: "Undo", Meaning: "taken back", Icon: backIcon, Hatched: true},
	Redo:       {Word: "Redo", Meaning: "done again", Icon: againIcon},
	AtStake:    {Word: "At stake", Meaning: "cannot be undone, and its inputs may change", Icon: alertIcon},
	IfChanged:  {Word: "If changed", Meaning: "redone only if its inputs change", Icon: pauseIcon},
	Keep:       {Word: "Keep", Meaning: "stands as it is", Icon: tickIcon},
	Stood:      {Word: "Stood", Meaning: "was set aside, and did not have to be redone", Icon: tickIcon},
	Done:       {Word: "Done", Meaning: "finished", Icon: tickIcon},
	Deferred:   {Word: "Deferred", Meaning: "its result is a guess", Icon: "M6 1.5a4.5 4.5 0 1 0 .01 0zM6 4v2.3l1.5 1"},
	Running:    {Word: "Running", Meaning: "in progress", Icon: "M3 1.5l7 4.5-7 4.5z"},
	Ready:      {Word: "Ready", Meaning: "can be started", Icon: "M1.5 6h9M7 2.5L10.5 6 7 9.5"},
	New:        {Word: "New", Meaning: "the other version does not have it", Icon: "M6 1.5v9M1.5 6h9"},
	Changed:    {Word: "Changed", Meaning: "it differs from the other version", Icon: "M6 2l4.5 8h-9z"},
}

// Look returns the mark's word, icon and pattern.
func (m Mark) Look() Look { return looks[m] }

// TagWidth is the room that the mark's icon and word need.
func (m Mark) TagWidth() int { return 30 + textWidth(m.Look().Word)*7/8 }

// PillWidth is the room that a short text needs in a pill on a shape's edge.
func PillWidth(text string) int { return 14 + textWidth(text)*7/8 }
