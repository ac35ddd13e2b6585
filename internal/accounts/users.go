package accounts

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// User is a person's account. Users are disabled, never removed.
type User struct {
	Actor
	CreatedAt time.Time
	Disabled  bool
}

// NewUser describes a user to create.
type NewUser struct {
	// Name is stored in lower case, and matched in any.
	Name     string
	Role     Role
	Groups   []string
	Password string
	// Passwordless ignores Password. Such a user signs in by [Service.SignInLink].
	Passwordless bool
}

// UserName returns the form in which a typed name is stored.
func UserName(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }

func userFrom(row store.User) User {
	return User{
		Actor:     Actor{ID: "user:" + row.Name, Name: row.Name, Role: Role(row.Role), Groups: row.Groups},
		CreatedAt: row.CreatedAt.Time,
		Disabled:  !row.DisabledAt.IsZero(),
	}
}

// CreateUser adds a user. It refuses a name that any user or token has had.
func (s *Service) CreateUser(ctx context.Context, user NewUser) (User, error) {
	row, err := s.newUserRow(ctx, user)
	if err != nil {
		return User{}, err
	}
	if err := s.store.Users.Add(ctx, row); errors.Is(err, store.ErrDuplicate) {
		return User{}, nameTaken(row.Name)
	} else if err != nil {
		return User{}, err
	}
	return userFrom(row), nil
}

func (s *Service) newUserRow(ctx context.Context, user NewUser) (store.User, error) {
	row := store.User{Name: UserName(user.Name), Role: string(user.Role), CreatedAt: s.now()}
	err := checkName(row.Name)
	if err == nil {
		row.Groups, err = checkAccess(user.Role, user.Groups)
	}
	if err == nil && !user.Passwordless {
		row.PasswordHash, err = hashPassword(ctx, user.Password)
	}
	return row, err
}

// Users lists the users by name, disabled ones included.
func (s *Service) Users(ctx context.Context) ([]User, error) {
	rows, err := s.store.Users.List(ctx)
	users := make([]User, len(rows))
	for i, row := range rows {
		users[i] = userFrom(row)
	}
	return users, err
}

// User returns the user with that name.
func (s *Service) User(ctx context.Context, name string) (User, error) {
	row, err := s.userRow(ctx, name)
	if err != nil {
		return User{}, err
	}
	return userFrom(row), nil
}

func (s *Service) userRow(ctx context.Context, name string) (row store.User, err error) {
	name = UserName(name)
	err = store.ErrNotFound
	if checkName(name) == nil { // PostgreSQL fails on some text that no name can hold
		row, err = s.store.Users.Get(ctx, name)
	}
	if errors.Is(err, store.ErrNotFound) {
		return row, problem.New(problem.NotFound, "there is no user named %q", name)
	}
	return row, err
}

// SetAccess replaces a user's role and groups, also in their open sessions. It refuses
// if those are no longer as the caller read them, and it refuses to demote the last admin.
func (s *Service) SetAccess(ctx context.Context, was User, role Role, groups []string) error {
	groups, err := checkAccess(role, groups)
	if err != nil {
		return err
	}
	return s.changeUser(ctx, was.Name, func(row *store.User) error {
		if Role(row.Role) != was.Role || !slices.Equal(row.Groups, was.Groups) {
			return problem.New(problem.Changed, "the role or groups of %s have just been changed: save again", row.Name)
		}
		row.Role = string(role)
		row.Groups = groups
		return nil
	})
}

// SetPassword replaces a user's password and ends their sessions and links.
func (s *Service) SetPassword(ctx context.Context, name, password string) error {
	hash, err := hashPassword(ctx, password)
	if err != nil {
		return err
	}
	return s.changeUser(ctx, name, func(row *store.User) error {
		row.PasswordHash = hash
		return nil
	})
}

// SetDisabled locks a user out, ending their sessions and links, or lets them
// back in. It refuses to disable the last admin.
func (s *Service) SetDisabled(ctx context.Context, name string, disabled bool) error {
	var since store.Time
	if disabled {
		since = s.now()
	}
	return s.changeUser(ctx, name, func(row *store.User) error {
		row.DisabledAt = since
		return nil
	})
}

// RefuseLastAdmin returns the refusal that disabling or demoting a user would get, if nobody else is an admin.
func (s *Service) RefuseLastAdmin(ctx context.Context, name string) error {
	rows, err := s.store.Users.List(ctx)
	isOtherAdmin := func(row store.User) bool { return row.Name != name && administers(row) }
	if err != nil || slices.ContainsFunc(rows, isOtherAdmin) {
		return err
	}
	return lastAdmin(name)
}

func (s *Service) changeUser(ctx context.Context, name string, change func(*store.User) error) error {
	found, err := s.userRow(ctx, name)
	if err != nil {
		return err
	}
	return s.store.Users.Change(ctx, found.Name, func(row *store.User, peers int64) error {
		wasLastAdmin := administers(*row) && peers == 0
		if err := change(row); err != nil {
			return err
		}
		if wasLastAdmin && !administers(*row) {
			return lastAdmin(row.Name)
		}
		return nil
	})
}

func administers(row store.User) bool { return Role(row.Role) == Admin && row.DisabledAt.IsZero() }

func lastAdmin(name string) error {
	return problem.New(problem.InvalidRequest, "%s is the last admin: make someone else an admin first", name)
}
