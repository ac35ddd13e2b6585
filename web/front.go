package web

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"
)

// Front is what stands between browsers and the server.
type Front struct {
	// URL is where browsers find the server, with no path. It may be empty.
	URL string
	// Proxies are believed when they say whom they forward for. Nobody else is.
	Proxies []netip.Prefix
}

func (f Front) trusts(address netip.Addr) bool {
	return slices.ContainsFunc(f.Proxies, func(p netip.Prefix) bool { return p.Contains(address) })
}

// clientAddress follows X-Forwarded-For back from its end for as long as a trusted proxy wrote it.
// What comes before that, the client made up.
func (f Front) clientAddress(r *http.Request) string {
	client := parseAddress(r.RemoteAddr)
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values(echo.HeaderXForwardedFor), ","), ",")) {
		earlier := parseAddress(strings.TrimSpace(hop))
		if !f.trusts(client) || !earlier.IsValid() {
			break
		}
		client = earlier
	}
	return client.String()
}

// parseAddress takes an address with or without a port, which some proxies add.
func parseAddress(text string) netip.Addr {
	address, err := netip.ParseAddr(text)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(text) // zero if it is neither
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}

// restore gives a request the scheme and host that the browser used. Cookies are
// marked Secure by the first, and a form's origin is checked against the second.
func (f Front) restore(next echo.HandlerFunc) echo.HandlerFunc {
	if f.URL == "" {
		return next
	}
	scheme, host, _ := strings.Cut(f.URL, "://")
	return func(c echo.Context) error {
		r := c.Request()
		r.Header.Set(echo.HeaderXForwardedProto, scheme)
		if f.trusts(parseAddress(r.RemoteAddr)) {
			r.Host = host
		}
		return next(c)
	}
}
