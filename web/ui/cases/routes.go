// Package cases is the pages that start and list cases, and show one with its history.
package cases

import (
	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/app"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/definitions"
	"github.com/backstitch-bpm/backstitch/internal/history"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

type handler struct {
	cases   *cases.Service
	catalog *definitions.Catalog
	history *history.Service
	load    *caseview.Loader
}

// Mount adds the pages.
func Mount(user kit.Routes, s *app.Services) {
	h := &handler{
		cases:   s.Cases,
		catalog: s.Catalog,
		history: s.History,
		load:    caseview.NewLoader(s),
	}

	starter := user.For(accounts.StartCases)
	starter.Get("/cases/new", h.showNewCase)
	starter.Post("/cases/new", h.startCase)
	starter.PostRepeatable("/cases/new/worked-out", h.workOutNewCase)

	reader := user.For(accounts.ReadCases)
	reader.Get("/cases", h.showCases)
	reader.Get("/cases/:case", h.showCase)
	reader.Get("/cases/:case/versions/:n", h.showVersion)
	reader.Get("/cases/:case/row", h.showRow)
	reader.Get("/cases/:case/diff", h.showDiff)
	reader.Get("/cases/:case/export", h.exportHistory)
	reader.Get("/cases/:case/tables/:table", h.downloadTable)

	operator := user.For(accounts.Recover)
	operator.Get("/cases/:case/report", h.showReport)
	operator.Post("/cases/:case/report", h.report)
	operator.Get("/cases/:case/move", h.showMove)
	operator.Post("/cases/:case/move", h.proposeMove)
	operator.Post("/cases/:case/row", h.reportRow)

	admin := user.For(accounts.Administer)
	admin.Get("/cases/:case/erase", h.showErase)
	admin.Post("/cases/:case/erase", h.erase)
}
