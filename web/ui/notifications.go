package ui

import (
	"fmt"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/inbox"
	"github.com/backstitch-bpm/backstitch/internal/lists"
)

const shownNotifications = 5

type notificationList = paged[entry[cases.Notification]]

// The pages that offer Dismiss, which returns to them.
const (
	inboxPath            = "/incidents"
	worklistPath         = "/tasks"
	notificationsPath    = "/notifications"
	allNotificationsPath = "/notifications?show=all"
)

func (h *handler) notifications(c echo.Context, f inbox.NotificationFilter) (notificationList, error) {
	page, err := h.inbox.Notifications(c.Request().Context(), actor(c), f)
	if err != nil {
		return notificationList{}, err
	}
	return entries(h, c, "after", page, func(n cases.Notification) cases.Ref { return n.Ref })
}

// newNotifications selects those to the visitor that nobody has dismissed.
func newNotifications(p lists.Paging) inbox.NotificationFilter {
	return inbox.NotificationFilter{Filter: lists.Filter{Paging: p, Status: "new"}, Mine: true}
}

func (h *handler) newestNotifications(c echo.Context) (notificationList, error) {
	return h.notifications(c, newNotifications(lists.Paging{Limit: shownNotifications}))
}

func (h *handler) showNotifications(c echo.Context) error {
	f, here := newNotifications(paging(c, "after")), notificationsPath
	if c.QueryParam("show") == "all" {
		f.Status, f.Mine, here = "", false, allNotificationsPath
	}
	list, err := h.notifications(c, f)
	if err != nil {
		return err
	}
	return show(c, notificationsPage(list, here))
}

func (h *handler) dismiss(c echo.Context) error {
	id, n := numbered(c)
	dismissed, err := h.inbox.Dismiss(c.Request().Context(), actor(c), id, n)
	if err != nil {
		return err
	}
	flash(c, "Dismissed, for everyone in %.100s.", dismissed.To)
	if back := posted(c).Get("back"); slices.Contains([]string{inboxPath, worklistPath, allNotificationsPath}, back) {
		return redirect(c, back)
	}
	return redirect(c, notificationsPath)
}

func notificationID(n cases.Notification) string {
	return fmt.Sprintf("notification-%s-%d", n.Case, n.ID)
}
