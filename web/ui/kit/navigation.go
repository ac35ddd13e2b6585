package kit

import (
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

// section is an entry of the main navigation.
type section struct {
	label, path string
	needs       accounts.Permission
}

func sectionsFor(a accounts.Actor) []section {
	return slices.DeleteFunc([]section{
		{"Worklist", "/tasks", accounts.DoTasks},
		{"Cases", "/cases", accounts.ReadCases},
		{"Incidents", "/incidents", accounts.ReadCases},
		{"Batches", "/batches", accounts.ReadCases},
		{"Dashboard", "/dashboard", accounts.ReadCases},
		{"Compensations", "/compensations", accounts.ReportCompensations},
		{"Definitions", "/definitions", accounts.ReadCases},
		{"Webhooks", "/webhooks", accounts.Administer},
		{"Accounts", "/accounts", accounts.Administer},
	}, func(s section) bool { return !a.May(s.needs) })
}

func (s section) contains(path string) bool { return strings.HasPrefix(path+"/", s.path+"/") }

// Home goes to the role's first section. Every role has one.
func Home(c echo.Context) error { return Redirect(c, sectionsFor(Actor(c))[0].path) }
