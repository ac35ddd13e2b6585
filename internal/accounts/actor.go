package accounts

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/problem"
)

// Role decides what an actor may do.
type Role string

// The roles.
const (
	Viewer   Role = "viewer"
	Worker   Role = "worker"
	Engine   Role = "engine"
	Operator Role = "operator"
	Admin    Role = "admin"
)

// Roles lists every role.
func Roles() []Role { return []Role{Viewer, Worker, Engine, Operator, Admin} }

// Permission is something that only some roles may do. Its text completes the
// sentence "The role may not …".
type Permission string

// The permissions.
const (
	ReadCases           Permission = "read cases"
	ReadDefinitions     Permission = "read definitions"
	StartCases          Permission = "start cases"
	GiveAnyStartValue   Permission = "give the answers of later tasks as start values"
	DoTasks             Permission = "do tasks"
	DoAnyTask           Permission = "do the tasks of other groups"
	SendEvents          Permission = "send events"
	ReportCompensations Permission = "report compensations"
	Recover             Permission = "recover cases"
	Administer          Permission = "administer the server"
)

var granted = map[Permission][]Role{
	ReadCases:           {Viewer, Engine, Operator, Admin},
	ReadDefinitions:     Roles(),
	StartCases:          {Worker, Engine, Operator, Admin},
	GiveAnyStartValue:   {Engine, Operator, Admin},
	DoTasks:             {Worker, Engine, Operator, Admin},
	DoAnyTask:           {Engine, Admin},
	SendEvents:          {Engine, Admin},
	ReportCompensations: {Engine, Operator, Admin},
	Recover:             {Operator, Admin},
	Administer:          {Admin},
}

// Actor is the person or program behind a request. The zero Actor may do nothing.
type Actor struct {
	// ID is "user:NAME" or "token:NAME". It never comes to mean anyone else.
	ID     string
	Name   string
	Role   Role
	Groups []string
}

// May reports whether the actor's role has the permission.
func (a Actor) May(p Permission) bool { return slices.Contains(granted[p], a.Role) }

// Require returns a refusal that names the actor's role, unless it has the permission.
func (a Actor) Require(p Permission) error {
	if a.May(p) {
		return nil
	}
	return problem.New(problem.Forbidden, "the %s role may not %s", a.Role, p)
}

// InGroup reports whether a task for the group is the actor's to do. A task with
// no group is everyone's.
func (a Actor) InGroup(group string) bool {
	return group == "" || a.May(DoAnyTask) || slices.Contains(a.Groups, group)
}
