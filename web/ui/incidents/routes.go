// Package incidents is the pages about what has gone wrong: the inbox, a diagnosis with its remedies, and the dashboard.
package incidents

import (
	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/app"
	"github.com/backstitch-bpm/backstitch/internal/batches"
	"github.com/backstitch-bpm/backstitch/internal/caselog"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/inbox"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

type handler struct {
	batches   *batches.Service
	caseLog   *caselog.Log
	cases     *cases.Service
	contrasts *inbox.Contrasts
	inbox     *inbox.Service
	load      *caseview.Loader
}

// Mount adds the pages.
func Mount(user kit.Routes, s *app.Services) {
	h := &handler{
		batches:   s.Batches,
		caseLog:   s.CaseLog,
		cases:     s.Cases,
		contrasts: s.Contrasts,
		inbox:     s.Inbox,
		load:      caseview.NewLoader(s),
	}

	reader := user.For(accounts.ReadCases)
	reader.Get("/incidents", h.showIncidents)
	reader.Get(contrastPath, h.showContrast)
	reader.Get("/dashboard", h.showDashboard)
	reader.Get("/cases/:case/incidents/:n", h.showIncident)

	operator := user.For(accounts.Recover)
	operator.Get(approvalsPath, h.showApprovals)
	operator.Post("/cases/:case/incidents/:n", h.propose)
	operator.Get("/cases/:case/incidents/:n/rollback", h.showRollback)
	operator.Get("/cases/:case/incidents/:n/correct", h.showCorrect)
	operator.Post("/cases/:case/incidents/:n/correct", h.correct)
	operator.PostRepeatable("/cases/:case/incidents/:n/preview", h.previewCorrection)
	operator.Get("/cases/:case/incidents/:n/skip", h.showSkip)
	operator.Post("/cases/:case/incidents/:n/skip", h.skip)
	operator.Get("/cases/:case/incidents/:n/defer", h.showDefer)
	operator.Post("/cases/:case/incidents/:n/defer", h.deferTask)
	operator.Post("/cases/:case/incidents/:n/annotation", h.annotate)
}
