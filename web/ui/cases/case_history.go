package cases

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// latest loads the end of one of a case's numbered lists, newest first. Its
// cursor is the number of the newest item to show.
func latest[T any](
	c echo.Context, cursor string, total, size int,
	list func(context.Context, accounts.Actor, string, lists.Paging) (lists.Page[T], error),
) (kit.Paged[T], error) {
	last := min(cmp.Or(max(kit.Number(c.QueryParam(cursor)), 0), total), total)
	if last == 0 {
		return kit.Paged[T]{}, nil
	}
	after := max(last-size, 0)
	paging := lists.Paging{After: strconv.Itoa(after), Limit: last - after}
	page, err := list(c.Request().Context(), kit.Actor(c), kit.Param(c, "case"), paging)
	slices.Reverse(page.Items)
	var older *string
	if after > 0 {
		older = new(strconv.Itoa(after))
	}
	return kit.Paged[T]{Items: page.Items, Pager: kit.PagerOf(c, cursor, older)}, err
}

func (h *handler) showDiff(c echo.Context) error {
	s, state, err := h.load.Case(c, kit.Param(c, "case"))
	if err != nil {
		return err
	}
	from, errFrom := h.cases.Version(c.Request().Context(), kit.Actor(c), s.Case, kit.Number(c.QueryParam("from")))
	to, errTo := h.cases.Version(c.Request().Context(), kit.Actor(c), s.Case, kit.Number(c.QueryParam("to")))
	if err := cmp.Or(errFrom, errTo); err != nil {
		return err
	}
	return kit.Show(c, diffPage(s, from, to, state))
}
