package ui

import "github.com/backstitch-bpm/backstitch/internal/accounts"

// mountAdmin adds the pages about definitions, resources, groups and webhooks.
func (h *handler) mountAdmin(user routes) {
	reader := user.with(may(accounts.ReadCases))
	reader.get("/definitions", h.showDefinitions)
	reader.get("/definitions/:key", h.showDefinition)
	reader.get("/definitions/:key/firings", h.showFirings)
	user.get("/resources", h.showResources)
	user.with(may(accounts.Recover)).post("/resources", h.saveResource)

	admin := user.with(may(accounts.Administer))
	admin.with(readUpload).post("/definitions", h.uploadDefinition)
	admin.post("/accounts/users/:name/disconnect", h.disconnectUser)
	admin.get("/accounts/groups", h.showGroups)
	admin.post("/accounts/groups", h.setMember)
	admin.get("/webhooks", h.showWebhooks)
	admin.get("/webhooks/new", h.showNewWebhook)
	admin.post("/webhooks/new", h.createWebhook)
	admin.get("/webhooks/deliveries", h.showDeliveries)
	admin.post("/webhooks/deliveries/:delivery/resend", h.resendDelivery)
	admin.get("/webhooks/:webhook/remove", h.showRemoveWebhook)
	admin.post("/webhooks/:webhook/remove", h.removeWebhook)
}
