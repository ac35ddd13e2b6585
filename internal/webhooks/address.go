package webhooks

import (
	"errors"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"unicode"

	"github.com/backstitch-bpm/backstitch/internal/problem"
)

const maxURLLength = 2000

var errAddress = errors.New("link-local, multicast and unspecified addresses are refused")

// nat64 holds IPv4 addresses in its last four bytes, and a gateway forwards to them.
var nat64 = netip.MustParsePrefix("64:ff9b::/96")

// allowed reports whether a delivery may go to an address. Link-local ones are
// where clouds serve credentials. Loopback and private ones are where engines run.
func allowed(address netip.Addr) bool {
	address = address.WithZone("").Unmap()
	if nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	return address.IsValid() && !address.IsLinkLocalUnicast() && !address.IsMulticast() && !address.IsUnspecified()
}

// checkConnection sees each address after its name was resolved, so no answer from DNS gets round it.
func checkConnection(_, address string, _ syscall.RawConn) error {
	if target, err := netip.ParseAddrPort(address); err != nil || !allowed(target.Addr()) {
		return errAddress
	}
	return nil
}

// checkURL refuses what could never be delivered to. It resolves no name.
func checkURL(text string) error {
	refuse := func(format string, args ...any) error {
		return problem.InField(problem.InvalidRequest, "url", format, args...)
	}
	if len(text) > maxURLLength {
		return refuse("The URL may have at most %d bytes.", maxURLLength)
	}
	target, err := url.Parse(text)
	if err != nil || (target.Scheme != "http" && target.Scheme != "https") || target.Hostname() == "" ||
		strings.ContainsFunc(text, unicode.IsControl) {
		return refuse("The URL must start with http:// or https://, and name a host.")
	}
	if port, err := strconv.ParseUint(target.Port(), 10, 16); target.Port() != "" && (err != nil || port == 0) {
		return refuse("The URL's port must be from 1 to 65535.")
	}
	if address, err := netip.ParseAddr(target.Hostname()); err == nil && !allowed(address) {
		return refuse("The URL may not name a link-local, multicast or unspecified address.")
	}
	return nil
}
