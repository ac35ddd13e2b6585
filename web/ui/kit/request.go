package kit

import (
	"net/url"
	"strconv"

	"github.com/labstack/echo/v4"
)

// Param returns a path parameter unescaped, which echo does only for some paths.
func Param(c echo.Context, name string) string {
	value := c.Param(name)
	if plain, err := url.PathUnescape(value); err == nil && c.Request().URL.RawPath != "" {
		return plain
	}
	return value
}

// Number reads a whole number. Anything else is 0, which numbers no item.
func Number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		return 0
	}
	return n
}

// Queried returns the form that a GET request sent.
func Queried(c echo.Context) Form { return Form{Values: c.Request().URL.Query()} }

// IsPoll reports whether a page has sent the request itself, to update its live parts.
func IsPoll(c echo.Context) bool { return c.Request().Header.Get(pollHeader) != "" }
