package web

import (
	"maps"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
)

// contentPolicy allows no inline script or style, and nothing from another site.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
	"frame-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// onEveryAnswer is made once, since Echo puts its middleware together anew for each request.
var onEveryAnswer = http.Header{
	"Content-Security-Policy":    {contentPolicy},
	"X-Content-Type-Options":     {"nosniff"},
	"Referrer-Policy":            {"same-origin"},
	"Cross-Origin-Opener-Policy": {"same-origin"},
	"Cache-Control":              {"no-store"},
}

func secureHeaders(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		maps.Copy(c.Response().Header(), onEveryAnswer)
		return next(c)
	}
}

// checkURL refuses text that PostgreSQL cannot compare and SQLite can.
func checkURL(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		address := c.Request().URL
		query, err := url.QueryUnescape(address.RawQuery)
		if err != nil {
			return problem.New(problem.BadRequest, "the query has a %% that is not followed by two hex digits")
		}
		for _, text := range []string{address.Path, query} {
			if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
				return problem.New(problem.BadRequest, "the address has a NUL character or is not valid UTF-8")
			}
		}
		return next(c)
	}
}
