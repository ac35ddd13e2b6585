package caseview

import (
	"fmt"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/inbox"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

const shownNotifications = 5

// NotificationList is a page of notifications, each with its case.
type NotificationList = kit.Paged[Entry[cases.Notification]]

// Notifications returns those that match a filter.
func (l *Loader) Notifications(c echo.Context, f inbox.NotificationFilter) (NotificationList, error) {
	page, err := l.inbox.Notifications(c.Request().Context(), kit.Actor(c), f)
	if err != nil {
		return NotificationList{}, err
	}
	return Entries(l, c, "after", page, func(n cases.Notification) cases.Ref { return n.Ref })
}

// NewNotifications selects those to the visitor that nobody has dismissed.
func NewNotifications(p lists.Paging) inbox.NotificationFilter {
	return inbox.NotificationFilter{Filter: lists.Filter{Paging: p, Status: "new"}, Mine: true}
}

// NewestNotifications returns the few that [NotificationsCard] shows.
func (l *Loader) NewestNotifications(c echo.Context) (NotificationList, error) {
	return l.Notifications(c, NewNotifications(lists.Paging{Limit: shownNotifications}))
}

func notificationID(n cases.Notification) string {
	return fmt.Sprintf("notification-%s-%d", n.Case, n.ID)
}
