// Package typed reads numbers and dates as people write them. It knows no
// locale and never guesses: it returns every reading that a text has, so that
// the caller can ask when there are two.
package typed

import (
	"regexp"
	"slices"
	"strings"
)

var (
	lookalikes = strings.NewReplacer("\u2212", "-", "\u2019", "'", "\u02bc", "'", "\u200b", "", "\u200e", "", "\u200f", "", "\ufeff", "")
	spacedMark = regexp.MustCompile(` ?([.,'+-]) ?`)
	digits     = regexp.MustCompile(`^\d*$`)
	// grouped takes thousands, and the lakhs of 12,34,567, with _ for the separator.
	grouped = regexp.MustCompile(`^([1-9]\d{0,2}(_\d{3})+|[1-9]\d?(_\d\d)+_\d{3})$`)
)

// tidy trims text, and leaves one plain space for each run of spaces of any kind.
func tidy(text string) string { return strings.Join(strings.Fields(lookalikes.Replace(text)), " ") }

// Decimal returns the readings of a number, each in the form -1300.50 and with
// every digit that was typed. 1,300 has two: 1300 and 1.300. A currency is dropped.
func Decimal(text string) (readings []string) {
	for _, point := range []string{".", ","} {
		if number, ok := DecimalWith(text, point); ok && !slices.Contains(readings, number) {
			readings = append(readings, number)
		}
	}
	slices.SortFunc(readings, func(a, b string) int { return len(a) - len(b) })
	return readings
}

// DecimalWith is [Decimal] for a number whose decimal mark is known to be point, if it has one.
func DecimalWith(text, point string) (reading string, ok bool) {
	text, sign := spacedMark.ReplaceAllString(withoutMoney(tidy(text)), "$1"), ""
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		text, sign = rest, "-"
	} else {
		text = strings.TrimPrefix(text, "+")
	}
	number, ok := withPoint(text, point)
	return sign + number, ok
}

// Integer is [Decimal] for a whole number, where 1,000 can only be a thousand.
func Integer(text string) []string {
	for _, reading := range Decimal(text) {
		if whole, fraction, _ := strings.Cut(reading, "."); strings.Trim(fraction, "0") == "" {
			return []string{whole}
		}
	}
	return nil
}

// withPoint reads an unsigned number whose decimal mark is point.
func withPoint(text, point string) (string, bool) {
	whole, fraction, _ := strings.Cut(text, point)
	whole, ok := ungroup(whole)
	switch {
	case !ok || !digits.MatchString(fraction) || whole+fraction == "":
		return "", false
	case fraction == "":
		return whole, true
	case whole == "":
		return "0." + fraction, true
	default:
		return whole + "." + fraction, true
	}
}

// ungroup removes one kind of separator, if it stands only where one belongs.
func ungroup(whole string) (string, bool) {
	if digits.MatchString(whole) {
		return whole, true
	}
	for _, separator := range []string{",", ".", " ", "'"} {
		if !strings.Contains(whole, "_") && grouped.MatchString(strings.ReplaceAll(whole, separator, "_")) {
			return strings.ReplaceAll(whole, separator, ""), true
		}
	}
	return "", false
}
