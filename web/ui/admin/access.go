package admin

import (
	"net/url"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// The answers about a line that may be one group or several.
const (
	asSeveral = "several"
	asOne     = "one"
)

// access reads the controls of accessFields. It refuses until each line that may be several
// groups has been answered for, unless the account has a group of that name already.
func access(f kit.Form, held []string) (role accounts.Role, groups []string, err error) {
	doubtful := doubtfulGroups(f, held)
	unanswered := &problem.Error{Code: problem.InvalidRequest, Message: "Say how the groups are meant."}
	for _, line := range groupLines(f) {
		switch answer := f.Get(readingName(line)); {
		case !slices.Contains(doubtful, line), answer == asOne:
			groups = append(groups, line)
		case answer == asSeveral:
			groups = append(groups, accounts.GroupsIn(line)...)
		default:
			cause := problem.Cause{Field: readingName(line), Message: "Say whether “" + line + "” is one group."}
			unanswered.Causes = append(unanswered.Causes, cause)
		}
	}
	if unanswered.Causes != nil {
		return "", nil, unanswered
	}
	return accounts.Role(f.Get("role")), groups, nil
}

// groupLines returns what is typed under Groups, sorted and without blanks or repeats.
func groupLines(f kit.Form) (lines []string) {
	for line := range strings.Lines(f.Get("groups")) {
		if group := strings.TrimSpace(line); group != "" {
			lines = append(lines, group)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func doubtfulGroups(f kit.Form, held []string) []string {
	return kit.Where(groupLines(f), func(line string) bool {
		return accounts.GroupsIn(line) != nil && !slices.Contains(held, line)
	})
}

// readingName ties an answer to its line, so that it does not stand for another that is typed later.
func readingName(line string) string { return "reading." + line }

func readingsOf(line string) []kit.Option {
	groups := accounts.GroupsIn(line)
	several := kit.Count(len(groups), "group") + ": “" + strings.Join(groups, "” and “") + "”"
	return []kit.Option{{Value: asSeveral, Label: several}, {Value: asOne, Label: "One group named “" + line + "”"}}
}

const memberPrefix = "member."

// memberships has a value for each group, so that changes to different groups merge.
func memberships(role string, groups []string) url.Values {
	values := url.Values{"role": {role}}
	for _, group := range groups {
		values.Set(memberPrefix+group, "yes")
	}
	return values
}

// accessForm returns the form of a user's role and groups, as they are stored.
func accessForm(user accounts.User) kit.Form {
	revision := kit.Stored(memberships(string(user.Role), user.Groups)).Get(kit.RevisionField)
	return kit.Form{Values: url.Values{
		"role": {string(user.Role)}, "groups": {strings.Join(user.Groups, "\n")}, kit.RevisionField: {revision},
	}}
}

// mergeAccess is [kit.Form.Merge] for the form of [accessForm].
func mergeAccess(f kit.Form, user accounts.User) error {
	if !f.Has(kit.RevisionField) {
		return nil
	}
	merged := kit.Form{Values: memberships(f.Get("role"), groupLines(f))}
	merged.Set(kit.RevisionField, f.Get(kit.RevisionField))
	conflict := merged.Merge(memberships(string(user.Role), user.Groups), func(string) string { return "The role" })

	var groups []string
	for name := range merged.Values {
		if group, isGroup := strings.CutPrefix(name, memberPrefix); isGroup && merged.Get(name) != "" {
			groups = append(groups, group)
		}
	}
	slices.Sort(groups)
	f.Set("groups", strings.Join(groups, "\n"))
	f.Set("role", merged.Get("role"))
	f.Set(kit.RevisionField, merged.Get(kit.RevisionField))
	return conflict
}
