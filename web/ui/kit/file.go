package kit

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// A file's control holds the JSON of a file that is stored, so it is text like any other: a draft keeps it, and so does
// a form that is refused. These prefixes and the control's name make the names of the fields that change it.
const (
	// ChoosePrefix is for the input in which a new file is chosen. [FileForms] stores that.
	ChoosePrefix = "_choose."
	// SheetPrefix is for an input whose file is not stored: [FileForms] passes its text on, under the input's name.
	SheetPrefix = "_sheet."
	// RemovePrefix is for the checkbox that empties the control.
	RemovePrefix = "_remove."
	// storedPrefix is for the file that was chosen, and unstoredPrefix for the reason why it was not taken.
	storedPrefix   = "_stored."
	unstoredPrefix = "_unstored."
)

// settleFiles puts what was chosen or removed into the files' controls. A new file wins over a removal.
func settleFiles(form url.Values) {
	for field := range form {
		if name, isRemoval := strings.CutPrefix(field, RemovePrefix); isRemoval {
			form.Set(name, "")
			form.Del(field)
		}
	}
	for field := range form {
		if name, isStored := strings.CutPrefix(field, storedPrefix); isStored {
			form.Set(name, form.Get(field))
			form.Del(field)
		}
	}
}

// UnstoredFiles refuses a form if a file that was chosen for one of the named controls was not taken.
func (f Form) UnstoredFiles(names ...string) error {
	refusal := problem.Error{Code: problem.InvalidValue}
	for _, name := range names {
		if reason := f.Get(unstoredPrefix + name); reason != "" {
			refusal.Add(name, reason)
		}
	}
	return refusal.OrNil()
}

// FileIn returns the file that a control's text stands for, if it stands for one.
func FileIn(text string) (versioning.Attachment, bool) {
	v, _ := versioning.Parse(versioning.File, text) // null if it is no file
	return v.Attachment()
}

// ControlWords returns a control's text as people are shown it, which differs only for a file or a grid.
func ControlWords(text string) string {
	if g, isGrid := GridIn(text); isGrid {
		return "a table of " + Count(len(g.Rows), "row")
	}
	if file, isFile := FileIn(text); isFile {
		return file.Name + " (" + FileSize(file.Size) + ")"
	}
	return text
}

// FileSize counts in the units of the limit on files, of which each is 1,024 of the one before.
func FileSize(bytes int64) string {
	const kb, mb = 1 << 10, 1 << 20
	switch {
	case bytes < kb:
		return Count(int(bytes), "byte")
	case bytes < 1000*kb:
		return fmt.Sprintf("%.0f KB", float64(bytes)/kb)
	default:
		return fmt.Sprintf("%.1f MB", float64(bytes)/mb)
	}
}
