package accounts

import (
	"context"
	"slices"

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
