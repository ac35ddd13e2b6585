package ui

import (
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/internal/webhooks"
)

var webhookTypes = []option{
	{"incident.opened", "incident.opened", "A task failed, or someone reported a problem."},
	{"plan.applied", "plan.applied", "A recovery plan was approved."},
	{"compensation.requested", "compensation.requested", "An effect, such as a booking, must be undone."},
	{"recovery.ready", "recovery.ready", "An engine may resume the case."},
	{"activity.committed", "activity.committed", "A task was completed."},
	{"case.completed", "case.completed", "A case reached its end."},
	{"notification", "notification", "A notification was raised."},
}

// allWebhooks needs no second page: the largest is above the limit on webhooks.
func (h *handler) allWebhooks(c echo.Context) ([]webhooks.Webhook, error) {
	page, err := h.webhooks.Webhooks(c.Request().Context(), actor(c), lists.Paging{Limit: 1000})
	return page.Items, err
}

func (h *handler) showWebhooks(c echo.Context) error {
	list, err := h.allWebhooks(c)
	if err != nil {
		return err
	}
	return show(c, webhooksPage(list))
}

func (*handler) showNewWebhook(c echo.Context) error { return show(c, newWebhookPage(form{})) }

// createWebhook answers with the secret itself: a redirect would have to keep it somewhere.
func (h *handler) createWebhook(c echo.Context) error {
	f := posted(c)
	made, err := h.webhooks.Register(c.Request().Context(), actor(c),
		webhooks.WebhookRequest{URL: strings.TrimSpace(f.Get("url")), Types: f.Values["types"]})
	if err != nil {
		return refuse(c, err, newWebhookPage)
	}
	return show(c, webhookCreatedPage(made))
}

func (h *handler) showRemoveWebhook(c echo.Context) error {
	w, err := h.webhooks.Webhook(c.Request().Context(), actor(c), param(c, "webhook"))
	if err != nil {
		return err
	}
	return show(c, removeWebhookPage(w))
}

func (h *handler) removeWebhook(c echo.Context) error {
	w, err := h.webhooks.Delete(c.Request().Context(), actor(c), param(c, "webhook"))
	if err != nil {
		return err
	}
	flash(c, "Removed the webhook for %.200s.", w.URL)
	return redirect(c, "/webhooks")
}

func shortTypes(types ...string) string {
	return strings.ReplaceAll(strings.Join(types, ", "), "backstitch.", "")
}
