package typed

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/currency"
)

// A unit is a currency's sign, perhaps with its country as in US$, or three letters that may be a code.
const unit = `([A-Z]{0,2}\p{Sc}|[A-Za-z]{3})`

var (
	unitBefore = regexp.MustCompile(`^([+-]?) ?` + unit + ` ?(.+)$`)
	unitAfter  = regexp.MustCompile(`^(.+?) ?` + unit + `$`)
	// noCents is the dash of 1300,- after its decimal mark.
	noCents = regexp.MustCompile(`(\d[.,]) ?[-–—]{1,2}$`)
)

// withoutMoney drops what only says that a number is an amount: one currency, and a dash in place of the cents.
func withoutMoney(text string) string {
	if m := unitBefore.FindStringSubmatch(text); m != nil && isCurrency(m[2]) {
		text = m[1] + m[3]
	} else if m := unitAfter.FindStringSubmatch(text); m != nil && isCurrency(m[2]) {
		text = m[1]
	}
	return noCents.ReplaceAllString(text, "$1")
}

// isCurrency is false for the signs of cents and mills, since dropping one would multiply the amount.
func isCurrency(unit string) bool {
	if strings.ContainsAny(unit, "¢￠₥") {
		return false
	}
	_, err := currency.ParseISO(unit)
	return err == nil || strings.ContainsFunc(unit, isSign)
}

func isSign(r rune) bool { return unicode.Is(unicode.Sc, r) }
