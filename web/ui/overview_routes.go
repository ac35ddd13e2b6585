package ui

import "github.com/backstitch-bpm/backstitch/internal/accounts"

// mountOverviews adds the pages that look across many cases, or across one case's history.
func (h *handler) mountOverviews(user routes) {
	reader := user.with(may(accounts.ReadCases))
	reader.get("/dashboard", h.showDashboard)
	reader.get("/cases/:case/diff", h.showDiff)
	reader.get("/cases/:case/export", h.exportHistory)
	reader.get("/batches", h.showBatches)
	reader.get("/batches/:batch", h.showBatch)

	operator := user.with(may(accounts.Recover))
	operator.get("/batches/new", h.showNewBatch)
	operator.post("/batches/new", h.proposeBatch)
	operator.post("/batches/select", selectForBatch)
	operator.post("/batches/:batch", h.approveBatch)
	operator.post("/batches/:batch/reject", h.rejectBatch)
	operator.post("/batches/:batch/again", h.previewBatchAgain)
}
