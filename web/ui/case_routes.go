package ui

import "github.com/backstitch-bpm/backstitch/internal/accounts"

// mountCases adds the pages about cases. The service checks each action's role itself.
func (h *handler) mountCases(user routes) {
	starter := user.with(may(accounts.StartCases))
	starter.get("/cases/new", h.showNewCase)
	starter.post("/cases/new", h.startCase)

	user.get("/cases/:case/executions/:n", h.showExecution)
	user.get("/notifications", h.showNotifications)
	user.post("/cases/:case/notifications/:n/dismiss", h.dismiss)

	worker := user.with(may(accounts.DoTasks))
	worker.get("/tasks", h.showTasks)
	worker.post("/cases/:case/executions", h.startTask)
	worker.post("/cases/:case/choices", h.choose)
	worker.post("/cases/:case/executions/:n", h.commit)
	worker.post("/cases/:case/executions/:n/draft", h.saveDraft)
	worker.post("/cases/:case/executions/:n/draft/discard", h.discardDraft)
	worker.post("/cases/:case/executions/:n/abort", h.abort)
	worker.post("/cases/:case/executions/:n/release", h.release)
	worker.get("/cases/:case/executions/:n/confirm", h.showConfirm)
	worker.post("/cases/:case/executions/:n/confirm", h.confirm)

	reader := user.with(may(accounts.ReadCases))
	reader.get("/cases", h.showCases)
	reader.get("/cases/:case", h.showCase)
	reader.get("/cases/:case/versions/:n", h.showVersion)
	reader.get("/incidents", h.showIncidents)
	reader.get("/cases/:case/incidents/:n", h.showIncident)
	reader.get("/cases/:case/plans/:n", h.showPlan)
	reader.get("/compensations", h.showCompensations)

	operator := user.with(may(accounts.Recover))
	operator.get("/cases/:case/report", h.showReport)
	operator.post("/cases/:case/report", h.report)
	operator.post("/cases/:case/incidents/:n", h.propose)
	operator.get("/cases/:case/incidents/:n/rollback", h.showRollback)
	operator.get("/cases/:case/incidents/:n/correct", h.showCorrect)
	operator.post("/cases/:case/incidents/:n/correct", h.correct)
	operator.get("/cases/:case/incidents/:n/skip", h.showSkip)
	operator.post("/cases/:case/incidents/:n/skip", h.skip)
	operator.get("/cases/:case/incidents/:n/defer", h.showDefer)
	operator.post("/cases/:case/incidents/:n/defer", h.deferTask)
	operator.post("/cases/:case/incidents/:n/annotation", h.annotate)
	operator.post("/cases/:case/plans/:n", h.approve)
	operator.post("/cases/:case/plans/:n/reject", h.reject)
	operator.post("/cases/:case/plans/:n/again", h.proposeAgain)

	user.with(may(accounts.ReportCompensations)).post("/cases/:case/executions/:n/compensation", h.compensate)

	admin := user.with(may(accounts.Administer))
	admin.get("/cases/:case/erase", h.showErase)
	admin.post("/cases/:case/erase", h.erase)
}
