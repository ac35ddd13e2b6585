package work

import (
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

func (h *handler) showNotifications(c echo.Context) error {
	f, here := caseview.NewNotifications(kit.Paging(c, "after")), caseview.NotificationsPath
	if c.QueryParam("show") == "all" {
		f.Status, f.Mine, here = "", false, caseview.AllNotificationsPath
	}
	list, err := h.load.Notifications(c, f)
	if err != nil {
		return err
	}
	return kit.Show(c, notificationsPage(list, here))
}

func (h *handler) dismiss(c echo.Context) error {
	id, n := caseview.Numbered(c)
	dismissed, err := h.inbox.Dismiss(c.Request().Context(), kit.Actor(c), id, n)
	if err != nil {
		return err
	}
	kit.Flash(c, "Dismissed, for everyone in %.100s.", dismissed.To)
	pages := []string{caseview.InboxPath, caseview.WorklistPath, caseview.AllNotificationsPath}
	if back := kit.Posted(c).Get("back"); slices.Contains(pages, back) {
		return kit.Redirect(c, back)
	}
	return kit.Redirect(c, caseview.NotificationsPath)
}
