package versioning

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"
)

const maxDigits = 1000

var (
	numeral          = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)
	errTooManyDigits = fmt.Errorf("is %w of 1,000 digits for a decimal", ErrLimit)
)

// normalDecimal writes a number without an exponent and keeps its trailing
// zeros, so that 100.00 comes back as it was given.
func normalDecimal(text string) (string, error) {
	if !numeral.MatchString(text) {
		return "", mustBe("a number such as 1300.50", text)
	}
	// Both checks come before the work they bound: parsing, then expanding.
	if len(text) > 2*maxDigits {
		return "", errTooManyDigits
	}
	d, _, err := apd.NewFromString(text)
	if err != nil {
		return "", errTooManyDigits
	}
	exponent := int64(d.Exponent)
	if max(d.NumDigits()+max(exponent, 0), -exponent) > maxDigits {
		return "", errTooManyDigits
	}
	if d.IsZero() {
		d.Negative = false
		d.Exponent = min(d.Exponent, 0)
	}
	return d.Text('f'), nil
}

// normalInteger accepts any way of writing a whole number, 5.0 and 1e3 included.
func normalInteger(text string) (string, error) {
	decimal, err := normalDecimal(text)
	if errors.Is(err, ErrLimit) {
		return "", mustBe("a whole number that fits in 64 bits", text)
	}
	whole := trimFraction(decimal)
	if err != nil || strings.Contains(whole, ".") {
		return "", mustBe("a whole number", text)
	}
	if _, err := strconv.ParseInt(whole, 10, 64); err != nil {
		return "", mustBe("a whole number that fits in 64 bits", text)
	}
	return whole, nil
}

func trimFraction(decimal string) string {
	if !strings.Contains(decimal, ".") {
		return decimal
	}
	return strings.TrimSuffix(strings.TrimRight(decimal, "0"), ".")
}

// sameNumber compares two numerals by value. One that is too long for a decimal equals only its own spelling.
func sameNumber(a, b string) bool {
	if a == b {
		return true
	}
	x, errX := normalDecimal(a)
	y, errY := normalDecimal(b)
	return errX == nil && errY == nil && trimFraction(x) == trimFraction(y)
}
