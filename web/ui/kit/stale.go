package kit

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/problem"
)

// RevisionField says which stored values a form was made from: it has a digest for each control.
const RevisionField = "_revision"

// Stored returns a form that edits stored values. Its page must have a [Revision], and its action call [Form.Merge].
func Stored(values url.Values) Form {
	f := Form{Values: url.Values{}}
	maps.Copy(f.Values, values)
	f.Set(RevisionField, revisionOf(values).Encode())
	return f
}

// Merge brings a posted form up to date with the values that are stored now. A control that its writer left
// alone takes the stored value. If a control was changed both here and elsewhere, Merge keeps what
// was typed and returns a refusal that quotes the other value. Sent again, the form then replaces that.
//
// title names a control in a sentence.
func (f Form) Merge(stored url.Values, title func(name string) string) error {
	if !f.Has(RevisionField) {
		return nil
	}
	was, err := url.ParseQuery(f.Get(RevisionField))
	if err != nil {
		return errUnreadableForm
	}
	now := revisionOf(stored)
	f.Set(RevisionField, now.Encode())

	conflict := problem.Error{Code: problem.Changed, Message: "This was changed elsewhere while you had it open."}
	names := slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(now))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		switch typed := digest(f.Values[name]); {
		case now.Get(name) == was.Get(name), now.Get(name) == typed:
		case typed == was.Get(name):
			f.Values[name] = slices.Clone(stored[name])
		default:
			conflict.Causes = append(conflict.Causes, problem.Cause{Field: name, Message: clash(title(name), stored[name])})
		}
	}
	if conflict.Causes == nil {
		return nil
	}
	return &conflict
}

// HasSeen takes some controls of a posted form to be made from the stored values, since its own page put them there.
func (f Form) HasSeen(stored url.Values, names []string) {
	was, err := url.ParseQuery(f.Get(RevisionField))
	if err != nil || !f.Has(RevisionField) {
		return
	}
	for _, name := range names {
		was.Set(name, digest(stored[name]))
	}
	f.Set(RevisionField, was.Encode())
}

// Differs reports whether a control holds something else in the form than in other values.
func (f Form) Differs(name string, other url.Values) bool {
	return digest(f.Values[name]) != digest(other[name])
}

func clash(title string, theirs []string) string {
	change := "was emptied"
	if digest(theirs) != "" {
		change = "was changed to “" + ControlWords(strings.Join(theirs, ", ")) + "”"
	}
	return fmt.Sprintf("%s %s elsewhere while you had this open. Yours is kept here: send it again to replace that.",
		title, change)
}

func revisionOf(values url.Values) url.Values {
	revision := url.Values{}
	for name, texts := range values {
		if d := digest(texts); d != "" && !isOwnField(name) {
			revision.Set(name, d)
		}
	}
	return revision
}

// digest is empty for a blank control. It ignores the kind of line break, which a browser changes.
func digest(texts []string) string {
	joined := PlainLines(strings.Join(texts, "\x00"))
	if joined == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(joined))
	return base64.RawURLEncoding.EncodeToString(sum[:12])
}

// isOwnField tells the fields that the kit adds to a form from its controls.
func isOwnField(name string) bool { return strings.HasPrefix(name, "_") }
