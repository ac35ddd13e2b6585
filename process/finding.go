package process

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/process/internal/spell"
)

// Severity says whether a finding stops a definition from being used.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
)

// Finding is something wrong or odd in a definition.
type Finding struct {
	Severity Severity `json:"severity"`
	// Code names the kind of finding for programs. It is "limit_exceeded" for
	// anything that is too large.
	Code string `json:"code"`
	// Path is the part of the definition at fault, such as "flows[2].when".
	Path string `json:"path,omitempty"`
	// Line is 0 unless the definition came from [Parse].
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
}

// Findings is a list of findings in line order. It is the error of [Parse] and [Compile].
type Findings []Finding

func (fs Findings) Error() string {
	lines := make([]string, len(fs))
	for i, f := range fs {
		lines[i] = f.Message
		if f.Line > 0 {
			lines[i] = fmt.Sprintf("line %d: %s", f.Line, f.Message)
		}
	}
	return strings.Join(lines, "\n")
}

// Errors returns the findings that stop the definition from being used. It is never nil.
func (fs Findings) Errors() Findings { return fs.only(SeverityError) }

// Warnings returns the findings that are merely odd. It is never nil.
func (fs Findings) Warnings() Findings { return fs.only(SeverityWarning) }

func (fs Findings) only(severity Severity) Findings {
	return slices.DeleteFunc(append(Findings{}, fs...), func(f Finding) bool { return f.Severity != severity })
}

const (
	codeLimit = "limit_exceeded"

	// These keep the answer to a hopeless definition short and quick.
	maxFindings = 1000 // of each severity
	maxHints    = 100
)

// findingList collects the findings about one definition.
type findingList struct {
	lines            map[string]int
	errors, warnings Findings
	hints            int
}

func (l *findingList) fail(code, path, format string, args ...any) {
	if len(l.errors) < maxFindings {
		message := fmt.Sprintf(format, args...)
		l.errors = append(l.errors, Finding{SeverityError, code, path, l.line(path), message})
	}
}

func (l *findingList) warn(code, path, format string, args ...any) {
	if len(l.warnings) < maxFindings {
		message := fmt.Sprintf(format, args...)
		l.warnings = append(l.warnings, Finding{SeverityWarning, code, path, l.line(path), message})
	}
}

// line returns the line of path, or else of the nearest part that holds it.
func (l *findingList) line(path string) int {
	for l.lines[path] == 0 && path != "" {
		path = path[:max(strings.LastIndexAny(path, ".["), 0)]
	}
	return l.lines[path]
}

// hint suggests the known word nearest to word, as the end of a sentence.
func (l *findingList) hint(word string, known []string) string {
	l.hints++
	if l.hints > maxHints {
		return ""
	}
	return spell.Hint(word, known)
}

// hintOrList is hint for a short list of words, which it gives whole if none is near.
func (l *findingList) hintOrList(word string, known []string) string {
	return cmp.Or(l.hint(word, known), "; use one of "+strings.Join(known, ", "))
}

func (l *findingList) sorted() Findings {
	all := append(append(Findings{}, l.errors...), l.warnings...)
	slices.SortStableFunc(all, func(a, b Finding) int { return cmp.Compare(a.Line, b.Line) })
	return all
}

func itemPath(list string, i int) string { return fmt.Sprintf("%s[%d]", list, i) }

// quoted puts the author's text in quotes, cut short if it is longer than any key.
func quoted(text string) string {
	if len(text) > maxKeyBytes {
		text = strings.ToValidUTF8(text[:maxKeyBytes], "") + "…"
	}
	return fmt.Sprintf("%q", text)
}
