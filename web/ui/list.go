package ui

import (
	"context"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/lists"
)

const pageSize = 50

// pager holds the addresses that a list leads on to. Either may be empty.
type pager struct{ first, next string }

// paged is one page of a list.
type paged[T any] struct {
	items []T
	pager pager
}

// entry is an item of a list across cases.
type entry[T any] struct {
	subject
	item T
}

// paging reads a list's cursor. Each list on a page has a query parameter of its own.
func paging(c echo.Context, cursor string) lists.Paging {
	return lists.Paging{After: c.QueryParam(cursor), Limit: pageSize}
}

func pagerOf(c echo.Context, cursor string, next *string) (p pager) {
	query := c.Request().URL.Query()
	if query.Has(cursor) {
		query.Del(cursor)
		p.first = "?" + query.Encode()
	}
	if next != nil {
		query.Set(cursor, *next)
		p.next = "?" + query.Encode()
	}
	return p
}

// caseList loads a page of one of the lists of the case in the address.
func caseList[T any](
	c echo.Context, cursor string, list func(context.Context, accounts.Actor, string, lists.Paging) (lists.Page[T], error),
) (paged[T], error) {
	page, err := list(c.Request().Context(), actor(c), param(c, "case"), paging(c, cursor))
	return paged[T]{page.Items, pagerOf(c, cursor, page.Next)}, err
}

// entries gives each item of a list across cases its subject.
func entries[T any](h *handler, c echo.Context, cursor string, page lists.Page[T], ref func(T) cases.Ref) (paged[entry[T]], error) {
	list := paged[entry[T]]{pager: pagerOf(c, cursor, page.Next)}
	for _, item := range page.Items {
		s, err := h.subjectOf(c, ref(item))
		if err != nil {
			return list, err
		}
		list.items = append(list.items, entry[T]{s, item})
	}
	return list, nil
}

// filterOf reads the filters that lists across cases share.
func filterOf(c echo.Context) lists.Filter {
	return lists.Filter{
		Paging: paging(c, "after"), Definition: c.QueryParam("definition"), Status: c.QueryParam("status"),
		Key: strings.TrimSpace(c.QueryParam("key")), Code: strings.TrimSpace(c.QueryParam("code")),
	}
}

// queried returns the form that a GET request sent.
func queried(c echo.Context) form { return form{Values: c.Request().URL.Query()} }

// processOptions offers every process by its title.
func (h *handler) processOptions(c echo.Context) ([]option, error) {
	var options []option
	for at := (lists.Paging{}); ; {
		page, err := h.definitions.List(c.Request().Context(), actor(c), at)
		for _, d := range page.Items {
			options = append(options, option{Value: d.Key, Label: d.Name})
		}
		if err != nil || page.Next == nil {
			return options, err
		}
		at.After = *page.Next
	}
}
