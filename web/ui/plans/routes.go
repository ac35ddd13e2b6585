// Package plans is the pages on which a plan is reviewed and decided, and which then stay as its record.
package plans

import (
	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/app"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/history"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

type handler struct {
	cases   *cases.Service
	history *history.Service
	load    *caseview.Loader
}

// Mount adds the pages.
func Mount(user kit.Routes, s *app.Services) {
	h := &handler{
		cases:   s.Cases,
		history: s.History,
		load:    caseview.NewLoader(s),
	}

	user.For(accounts.ReadCases).Get("/cases/:case/plans/:n", h.showPlan)

	operator := user.For(accounts.Recover)
	operator.Post("/cases/:case/plans/:n", h.approve)
	operator.Post("/cases/:case/plans/:n/reject", h.reject)
	operator.Post("/cases/:case/plans/:n/again", h.proposeAgain)
}
