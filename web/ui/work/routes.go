// Package work is the pages on which people do tasks: the worklist, forms, confirmations and compensations.
package work

import (
	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/app"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/inbox"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

type handler struct {
	accounts *accounts.Service
	cases    *cases.Service
	inbox    *inbox.Service
	load     *caseview.Loader
}

// Mount adds the pages. It returns the function that keeps a task form which arrived
// after its sign-in had ended.
func Mount(user kit.Routes, s *app.Services) kit.Keeper {
	h := &handler{
		accounts: s.Accounts,
		cases:    s.Cases,
		inbox:    s.Inbox,
		load:     caseview.NewLoader(s),
	}

	user.Get("/cases/:case/executions/:n", h.showExecution)
	user.Get("/cases/:case/executions/:n/tables/:table", h.downloadTable)
	user.Get("/notifications", h.showNotifications)
	user.Post("/cases/:case/notifications/:n/dismiss", h.dismiss)

	worker := user.For(accounts.DoTasks)
	worker.Get("/tasks", h.showTasks)
	worker.Post("/cases/:case/executions", h.startTask)
	worker.Post("/cases/:case/choices", h.choose)
	worker.Post("/cases/:case/executions/:n", h.commit)
	worker.PostRepeatable("/cases/:case/executions/:n/draft", h.saveDraft)
	worker.Post("/cases/:case/executions/:n/draft/discard", h.discardDraft)
	worker.Post("/cases/:case/executions/:n/abort", h.abort)
	worker.Post("/cases/:case/executions/:n/release", h.release)
	worker.Get("/cases/:case/executions/:n/confirm", h.showConfirm)
	worker.Post("/cases/:case/executions/:n/confirm", h.confirm)
	worker.PostRepeatable("/cases/:case/executions/:n/confirm/worked-out", h.workOutConfirmation)
	worker.Post("/cases/:case/rows/:activity/claim", h.claimRows)
	worker.Get("/cases/:case/rows/:activity", h.showRows)
	worker.Get("/cases/:case/rows/:activity/tables/:table", h.downloadRows)
	worker.Post("/cases/:case/rows/:activity", h.commitRows)
	worker.PostRepeatable("/cases/:case/rows/:activity/draft", h.saveRows)
	worker.Post("/cases/:case/rows/:activity/release", h.releaseRows)

	user.For(accounts.ReadCases).Get("/compensations", h.showCompensations)
	user.For(accounts.ReportCompensations).Post("/cases/:case/executions/:n/compensation", h.compensate)
	return h.keepHeld
}
