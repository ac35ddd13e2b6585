package process

import (
	"slices"
	"strings"
	"unicode"
)

const maxTransient = 200

// defaultTransient is for a definition that has no list of its own.
var defaultTransient = []string{
	"timeout", "timed_out", "unavailable", "network", "throttled", "rate_limit", "rate_limited", "too_many_requests",
	"bad_gateway", "408", "429", "502", "503", "504", "etimedout", "econnrefused", "econnreset",
}

// IsTransient reports whether an incident's code is that of a fault that passes by itself. It is if it has
// the parts of an entry of the list, in a row: "bank.busy" is in "BANK_BUSY" and in "pay/bank.busy.today".
func (d Definition) IsTransient(code string) bool {
	entries := d.Transient
	if entries == nil {
		entries = defaultTransient
	}
	spaced := spacedParts(code)
	return slices.ContainsFunc(entries, func(entry string) bool { return strings.Contains(spaced, spacedParts(entry)) })
}

// spacedParts writes the parts of a code in lower case, with a space before and after each.
func spacedParts(code string) string { return " " + strings.Join(codeParts(code), " ") + " " }

func codeParts(code string) []string {
	isSeparator := func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number) }
	return strings.FieldsFunc(strings.ToLower(code), isSeparator)
}

func (c *compiler) checkTransient() {
	if n := len(c.def.Transient); n > maxTransient {
		c.fail(codeLimit, "transient", "%d transient codes are over the limit of %d", n, maxTransient)
		return
	}
	for i, code := range c.def.Transient {
		switch path := itemPath("transient", i); {
		case len(code) > maxKeyBytes:
			c.fail(codeLimit, path, "the transient code %s is over the limit of 200 bytes", quoted(code))
		case strings.Contains(code, "*"):
			c.fail("invalid_value", path,
				`the transient code %s cannot have a "*"; a code already stands for all that contain its parts`,
				quoted(code))
		case len(codeParts(code)) == 0:
			c.fail("invalid_value", path, "the transient code %s needs a letter or a digit", quoted(code))
		}
	}
}
