package kit

import (
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/lists"
)

// PageSize is how many items a list shows at a time.
const PageSize = 50

// Pager holds the addresses that a list leads on to. Either may be empty.
type Pager struct{ First, Next string }

// At gives the links a path, for a list that is shown in answer to a form as well.
func (p Pager) At(path string) Pager {
	if p.First != "" {
		p.First = path + p.First
	}
	if p.Next != "" {
		p.Next = path + p.Next
	}
	return p
}

// Paged is one page of a list.
type Paged[T any] struct {
	Items []T
	Pager Pager
}

// Paging reads a list's cursor. Each list on a page has a query parameter of its own.
func Paging(c echo.Context, cursor string) lists.Paging {
	return lists.Paging{After: c.QueryParam(cursor), Limit: PageSize}
}

// PagerOf returns the links of a list whose cursor is that query parameter. next is nil on the last page.
func PagerOf(c echo.Context, cursor string, next *string) (p Pager) {
	query := c.Request().URL.Query()
	if query.Has(cursor) {
		query.Del(cursor)
		p.First = "?" + query.Encode()
	}
	if next != nil {
		query.Set(cursor, *next)
		p.Next = "?" + query.Encode()
	}
	return p
}
