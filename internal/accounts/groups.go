package accounts

import (
	"context"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/store"
)

// SetMember puts a user into a group or takes them out, and leaves their other groups alone.
func (s *Service) SetMember(ctx context.Context, name, group string, member bool) error {
	found, err := s.userRow(ctx, name)
	if err != nil {
		return err
	}
	return s.store.Users.Change(ctx, found.Name, func(row *store.User, _ int64) (err error) {
		groups := slices.DeleteFunc(row.Groups, func(other string) bool { return other == group })
		if member {
			groups = append(groups, group)
		}
		row.Groups, err = checkAccess(Role(row.Role), groups)
		return err
	})
}

// GroupsIn returns the groups that a name with a comma or a semicolon may have been meant as, and nil for any other.
// One group may have such a name, so only whoever typed it knows.
func GroupsIn(name string) (groups []string) {
	const separators = ",;，、"
	if !strings.ContainsAny(name, separators) {
		return nil
	}
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if group := strings.TrimSpace(part); group != "" {
			groups = append(groups, group)
		}
	}
	return groups
}
