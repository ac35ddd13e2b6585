package recovery_test

import (
	"slices"
	"strconv"
	"strings"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// words is what is left to read of one line. A list with commas is one word.
type words struct {
	s    *scenario
	left []string
}

func (s *scenario) wordsOf(line string) *words {
	line, _, _ = strings.Cut(line, "#")
	return &words{s, strings.Fields(strings.ReplaceAll(line, ", ", ","))}
}

func (w *words) more() bool { return len(w.left) > 0 }

func (w *words) next() string {
	if !w.more() {
		w.s.fail("a line ends too soon")
	}
	word := w.left[0]
	w.left = w.left[1:]
	return word
}

func (w *words) list() []string { return strings.Split(w.next(), ",") }

func (w *words) number() int { return w.s.number(w.next()) }

func (w *words) numbers() (numbers []int) {
	for _, item := range w.list() {
		numbers = append(numbers, w.s.number(item))
	}
	return numbers
}

func (s *scenario) number(word string) int {
	n, err := strconv.Atoi(word)
	if err != nil {
		s.fail("%q is no number", word)
	}
	return n
}

// values reads the items of the form FIELD=VALUE, and passes over the others.
func (s *scenario) values(items []string) versioning.Values {
	values := versioning.Values{}
	for _, item := range items {
		if key, text, hasValue := strings.Cut(item, "="); hasValue {
			values[key] = s.value(key, text)
		}
	}
	return values
}

func (s *scenario) value(key, text string) versioning.Value {
	if text == "null" {
		return versioning.Value{}
	}
	field, declared := s.process.Schema().Field(key)
	if !declared {
		field.Type = versioning.Text
	}
	value, err := field.Parse(text)
	if err != nil {
		s.fail("%s %v", key, err)
	}
	return value
}

// namesIn returns the fields of items such as FIELD, FIELD=VALUE and FIELD@STEP.
func namesIn(items []string) []string {
	names := []string{}
	for _, item := range items {
		if end := strings.IndexAny(item, "=@"); end >= 0 {
			item = item[:end]
		}
		names = append(names, item)
	}
	return names
}

func (s *scenario) readTrace(body string) recovery.Trace {
	trace := recovery.Trace{
		Schema: s.process.Schema(),
		Steps:  []recovery.Step{{Kind: recovery.Origin, State: recovery.Committed}},
	}
	executions := 0
	for line := range strings.Lines(body) {
		w := s.wordsOf(line)
		if !w.more() {
			continue
		}
		first := w.next()
		if first == "conflicted" {
			trace.Conflicted = w.list()
			continue
		}
		step := s.readStep(s.number(first), w, trace)
		if step.Kind == recovery.Execution {
			executions++
			step.Number = executions
		}
		for _, id := range step.Compensates {
			if step.State == recovery.Committed && step.Acted {
				stepOf(trace, id).Compensated = true
			}
		}
		switch {
		case step.Kind == recovery.Origin:
			trace.Steps[0] = step
		case step.State == recovery.Undone:
			trace.Former = append(trace.Former, step)
		default:
			trace.Steps = append(trace.Steps, step)
		}
	}
	return trace
}

func stepOf(trace recovery.Trace, id int) *recovery.Step {
	return &trace.Steps[slices.IndexFunc(trace.Steps, func(step recovery.Step) bool { return step.ID == id })]
}

// stepLine is what one line of a trace says, before anything is inferred from it.
type stepLine struct {
	recovery.Step
	activity                           process.Activity
	reads, writes                      []string
	undeclared, skipped, effectUnknown bool
}

// readStep reads a line, and fills in what the interpreter would know from the steps before it.
func (s *scenario) readStep(id int, w *words, before recovery.Trace) recovery.Step {
	name, isDecision := strings.CutSuffix(w.next(), "?")
	l := stepLine{Step: recovery.Step{ID: id, Kind: recovery.Execution, State: recovery.Committed}}
	switch {
	case id == 0:
		l.Kind = recovery.Origin
	case isDecision:
		l.Kind = recovery.Decision
	}
	for w.more() {
		l.readWord(w)
	}

	step := l.Step
	step.Place.Node = name
	step.Title = strings.ReplaceAll(name, "_", " ")
	step.Reads = s.readsOf(l.reads, before)
	step.Wrote = s.values(l.writes)
	step.MayWrite = before.Schema.Stored(namesIn(l.writes))
	step.Acted = l.effectUnknown || (step.State != recovery.Started && step.State != recovery.Aborted && !l.skipped)
	if step.State == recovery.SetAside {
		step.Withheld, step.Wrote = step.Wrote, nil
	}
	if step.Kind != recovery.Execution {
		return step
	}
	step.Title = strings.ToUpper(step.Title[:1]) + step.Title[1:]
	step.Activity = &l.activity
	if !l.undeclared {
		step.Activity.Reads = namesIn(l.reads)
		step.Activity.Writes = namesIn(l.writes)
	}
	return step
}

func (l *stepLine) readWord(w *words) {
	switch word := w.next(); word {
	case "reads":
		l.reads = w.list()
	case "writes":
		l.writes = w.list()
	case "undeclared":
		l.undeclared = true
	case "rules-read":
		l.Rules.Reads = w.list()
	case "rules-set":
		l.Rules.Writes = w.list()
	case "under":
		l.Under = w.number()
	case "since":
		l.Since = w.number()
	case "caused-by":
		l.Cause = w.number()
	case "started", "aborted":
		l.State = recovery.State(word)
	case "set-aside":
		l.State = recovery.SetAside
	case "former":
		l.State = recovery.Undone
	case "compensable", "irreversible":
		l.activity.Effect = process.Effect(word)
	case "effect-unknown":
		l.effectUnknown = true
	case "skipped":
		l.skipped = true
	case "spheres":
		l.Spheres = w.list()
	case "compensates":
		l.Compensates = w.numbers()
	case "provisional":
		l.Provisional = true
	case "corrected":
		l.Corrected = w.list()
	case "pinned-despite":
		l.Pinned = true
		l.Accepted = w.list()
	case "gate":
		l.Gate = true
	case "unknown-effect":
		l.activity.Effect = process.UnknownEffect
	case "failed":
		l.Failed = true
	case "at-boundary":
		l.AtBoundary = true
	case "opaque":
		l.Opaque = true
	case "unseen":
		l.Kind = recovery.Gap
		l.Unseen = true
	case "stray":
		l.Stray = true
	case "gap":
		l.Kind = recovery.Gap
	case "undoes":
		l.Kind = recovery.EngineUndo
		l.Compensates = w.numbers()
	case "remade":
		l.Kind = recovery.Write
		l.readRemaking(w)
	default:
		w.s.fail("step %d has the unknown word %q", l.ID, word)
	}
}

func (l *stepLine) readRemaking(w *words) {
	switch word := w.next(); word {
	case "never":
		l.Remade = recovery.Never
	case "with":
		l.Remade = recovery.WithCause
		l.Cause = w.number()
	case "in-place":
		l.Remade = recovery.InPlace
	case "on-completion":
		l.Remade = recovery.OnCompletion
	default:
		w.s.fail("step %d cannot be remade %q", l.ID, word)
	}
}

// readsOf adds the inputs of derived fields, and gives each read its source: the one named, or else the last writer.
func (s *scenario) readsOf(items []string, before recovery.Trace) (reads []recovery.Read) {
	for _, field := range before.Schema.WithInputs(namesIn(items)) {
		read := recovery.Read{Field: field}
		for _, step := range before.Steps {
			if value, wrote := step.Wrote[field]; wrote {
				read.Source = step.ID
				read.Value = value
			}
		}
		for _, item := range items {
			if source, isNamed := strings.CutPrefix(item, field+"@"); isNamed {
				read = recovery.Read{Field: field, Source: s.number(source)}
			}
		}
		reads = append(reads, read)
	}
	return reads
}

// lastAbort is the incident of a request that names no other.
func (s *scenario) lastAbort() (incident recovery.Incident) {
	for _, step := range s.trace.Steps {
		if step.State == recovery.Aborted {
			incident.Step = step.ID
		}
	}
	return incident
}

func (s *scenario) readIncident(incident *recovery.Incident, word string, w *words) {
	switch word {
	case "about":
		incident.Step = w.number()
	case "suspects":
		incident.Suspects = w.list()
	case "blamed":
		incident.Blamed = w.number()
	case "actual":
		incident.Actual = s.values(w.list())
		incident.Suspects = incident.Actual.Keys()
	default:
		s.fail("the request has the unknown word %q", word)
	}
}

func (s *scenario) readSituation(w *words) recovery.Situation {
	situation := recovery.Situation{Activity: w.next()}
	for w.more() {
		switch word := w.next(); word {
		case "code":
			situation.Code = w.next()
		case "with":
			situation.Values = s.values(w.list())
		default:
			s.fail("the situation has the unknown word %q", word)
		}
	}
	return situation
}
