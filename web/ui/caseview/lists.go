package caseview

import (
	"context"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// Entry is an item of a list across cases.
type Entry[T any] struct {
	Subject
	Item T
}

// CaseList loads a page of one of the lists of the case in the address.
func CaseList[T any](
	c echo.Context, cursor string, list func(context.Context, accounts.Actor, string, lists.Paging) (lists.Page[T], error),
) (kit.Paged[T], error) {
	page, err := list(c.Request().Context(), kit.Actor(c), kit.Param(c, "case"), kit.Paging(c, cursor))
	return kit.Paged[T]{Items: page.Items, Pager: kit.PagerOf(c, cursor, page.Next)}, err
}

// Entries gives each item of a list across cases its subject.
func Entries[T any](
	l *Loader, c echo.Context, cursor string, page lists.Page[T], ref func(T) cases.Ref,
) (kit.Paged[Entry[T]], error) {
	list := kit.Paged[Entry[T]]{Pager: kit.PagerOf(c, cursor, page.Next)}
	for _, item := range page.Items {
		s, err := l.Subject(c, ref(item))
		if err != nil {
			return list, err
		}
		list.Items = append(list.Items, Entry[T]{s, item})
	}
	return list, nil
}

// FilterOf reads the filters that lists across cases share.
func FilterOf(c echo.Context) lists.Filter {
	return lists.Filter{
		Paging: kit.Paging(c, "after"), Definition: c.QueryParam("definition"), Status: c.QueryParam("status"),
		Key: strings.TrimSpace(c.QueryParam("key")), Code: strings.TrimSpace(c.QueryParam("code")),
	}
}
