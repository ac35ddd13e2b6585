package recovery

import (
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/process"
)

// ground is one of the ways in which a step comes to be affected.
type ground uint8

const (
	isThePoint ground = iota + 1
	isTheSubject
	caseIsCancelled
	caseIsReopened
	isUnder
	isStray
	wasChosenBy
	readFromAffected
	readCorrected
	readDirty
	readConflicted
	sharesSphere
	wasCompensatedBy
	compensated
)

// reason is a ground with the row, field or sphere that it is about.
type reason struct {
	ground             ground
	row, field, sphere int
}

// whyAffected says in plain words why a row is undone or redone.
func (p *pass) whyAffected(i int) string {
	why, s := p.reasons[i], p.rows[i].step
	other := p.rows[why.row].step
	field := func() string { return label(p.run, p.fields[why.field]) }
	switch why.ground {
	case isThePoint:
		return "It is the rollback point."
	case isTheSubject:
		if s.State == process.Aborted {
			return "It failed."
		}
		return "The incident is about it."
	case caseIsCancelled:
		return "The case is cancelled."
	case isUnder:
		return sentence("It followed from %s, which is made again.", name(other))
	case isStray:
		return "It does not fit the process, so it may have followed from something that is done again."
	case readFromAffected:
		return sentence("It read %s, which %s wrote.", field(), name(other))
	case readCorrected:
		return sentence("It read %s, which is corrected.", field())
	case readDirty:
		if other.Kind == process.Decision {
			return sentence("It read %s, which a branch of %s may write.", field(), name(other))
		}
		return sentence("It read %s, which %s may write next time.", field(), name(other))
	case readConflicted:
		return sentence("It read %s, which parallel work also uses, so its value depends on timing.", field())
	case sharesSphere:
		return sentence("It stands or falls with %s, in the sphere “%s”.", name(other), p.spheres[why.sphere].name)
	case wasCompensatedBy:
		return sentence("Its effect was undone by %s, so it cannot be kept.", name(other))
	case compensated:
		return sentence("It undid the effect of %s, which is done again.", name(other))
	default:
		return sentence("It was decided by starting %s, which is done again.", name(other))
	}
}

// whyKept says in plain words why a row stands.
func (p *pass) whyKept(i int) string {
	s := p.rows[i].step
	switch accepted := p.acceptedFields(i); {
	case len(accepted) > 0:
		return sentence("It is pinned, although it read %s, which may change.", p.labels(accepted))
	case p.pinned[i]:
		return "It is pinned."
	case len(p.rows[i].reads) == 0:
		return "It read nothing."
	case s.Activity().Reads == nil || len(s.Activity().Reads) > 4 || len(p.rows[i].reads) > len(storedBehind(p.run, s.Activity().Reads)):
		return "Nothing that it read changes."
	default:
		return sentence("It read only %s, which this plan leaves as it was.", p.labels(s.Activity().Reads))
	}
}

// acceptedFields returns the fields that a pin, in this plan or an earlier one, lets differ for a row.
func (p *pass) acceptedFields(i int) []string {
	fields := slices.Clone(p.rows[i].step.Accepted)
	for _, field := range p.accepted[i] {
		fields = append(fields, p.fields[field])
	}
	return fields
}

func (p *pass) labels(keys []string) string {
	labels := make([]string, len(keys))
	for i, key := range keys {
		labels[i] = label(p.run, key)
	}
	if last := len(labels) - 1; last > 0 {
		return strings.Join(labels[:last], ", ") + " and " + labels[last]
	}
	return strings.Join(labels, "")
}
