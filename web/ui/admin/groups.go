package admin

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// workGroup has no record of its own: it exists while an account or an activity names it.
type workGroup struct {
	name       string
	users      []accounts.User
	tokens     []string
	activities []namedActivity
}

type namedActivity struct{ definition, process, title string }

func (h *handler) showGroups(c echo.Context) error {
	ctx := c.Request().Context()
	users, errUsers := h.accounts.Users(ctx)
	tokens, errTokens := h.accounts.Tokens(ctx)
	processes, errProcesses := h.load.Processes(c)
	if err := cmp.Or(errUsers, errTokens, errProcesses); err != nil {
		return err
	}
	groups := map[string]*workGroup{}
	named := func(name string) *workGroup {
		if groups[name] == nil {
			groups[name] = &workGroup{name: name}
		}
		return groups[name]
	}
	users = kit.Where(users, func(u accounts.User) bool { return !u.Disabled })
	for _, user := range users {
		for _, name := range user.Groups {
			named(name).users = append(named(name).users, user)
		}
	}
	for _, token := range kit.Where(tokens, func(t accounts.Token) bool { return !t.Revoked }) {
		for _, name := range token.Groups {
			named(name).tokens = append(named(name).tokens, token.Name)
		}
	}
	for _, p := range processes {
		for _, a := range p.Process.Definition().Activities {
			named(a.Group).activities = append(named(a.Group).activities, namedActivity{p.Value, p.Label, a.Title()})
		}
	}
	delete(groups, "")
	byName := func(a, b *workGroup) int { return strings.Compare(a.name, b.name) }
	return kit.Show(c, groupsPage(slices.SortedFunc(maps.Values(groups), byName), users))
}

// outsiders offers the users who could do the group's tasks if they were in it.
func (g *workGroup) outsiders(users []accounts.User) (options []kit.Option) {
	for _, user := range users {
		if user.May(accounts.DoTasks) && !slices.Contains(user.Groups, g.name) {
			options = append(options, kit.Option{Value: user.Name, Label: user.Name})
		}
	}
	return options
}

func (g *workGroup) isStaffed() bool {
	return len(g.tokens) > 0 || slices.ContainsFunc(g.users, func(u accounts.User) bool { return u.May(accounts.DoTasks) })
}

func (h *handler) setMember(c echo.Context) error {
	f := kit.Posted(c)
	name, group, member := f.Get("name"), f.Get("group"), !f.Has("remove")
	if err := h.accounts.SetMember(c.Request().Context(), name, group, member); err != nil {
		return err
	}
	if member {
		kit.Flash(c, "Added %s to %.100s.", name, group)
	} else {
		kit.Flash(c, "Removed %s from %.100s.", name, group)
	}
	return kit.Redirect(c, "/accounts/groups")
}
