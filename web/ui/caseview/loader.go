// Package caseview is what several areas show of a case: its name and address, how far it
// has come, its tasks, and its plans in words.
package caseview

import (
	"github.com/backstitch-bpm/backstitch/internal/app"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/definitions"
	"github.com/backstitch-bpm/backstitch/internal/inbox"
	"github.com/backstitch-bpm/backstitch/internal/where"
)

// Loader fetches what the pages of several areas show, in the name of a request's visitor.
type Loader struct {
	cases       *cases.Service
	catalog     *definitions.Catalog
	definitions *definitions.Service
	finder      *where.Finder
	inbox       *inbox.Service
}

// NewLoader returns a loader on a server's services.
func NewLoader(s *app.Services) *Loader {
	return &Loader{cases: s.Cases, catalog: s.Catalog, definitions: s.Definitions, finder: s.Finder, inbox: s.Inbox}
}
