package expr

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// A sort key is a letter for its kind, and then characters from 0 to z. Keys
// are stored, so a change to them needs a migration that empties field_values.
const (
	// keyedBytes is how much of a text its key has. A hash stands for the rest.
	keyedBytes = 100
	// These make every exponent, and the seconds of every instant, positive.
	exponentBias = 5 * maxDigits
	secondsBias  = 100_000_000_000

	// beforeAny and afterAny sort before and after every character of a key.
	beforeAny, afterAny = "!", "~"
)

// SortKey returns ASCII text whose bytes compare as expressions compare v with values of its kind.
// Long texts that begin alike are in no order among themselves. Null has the empty key.
func SortKey(v versioning.Value) string { return sortKey(read(v)) }

func sortKey(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case bool:
		return "b" + strconv.Itoa(rank(v))
	case instant:
		return fmt.Sprintf("d%012d%09d", v.Unix()+secondsBias, v.Nanosecond())
	case *apd.Decimal:
		return "n" + numberKey(v)
	case string:
		if len(v) > keyedBytes {
			return fmt.Sprintf("t%x%.16x", v[:keyedBytes], sha256.Sum256([]byte(v)))
		}
		return fmt.Sprintf("t%x", v)
	default:
		return "x"
	}
}

// numberKey is the sign, the magnitude and the digits. For a negative number the last two run backwards.
func numberKey(d *apd.Decimal) string {
	magnitude := d.NumDigits() + int64(d.Exponent)
	digits := strings.TrimRight(d.Coeff.String(), "0")
	switch d.Sign() {
	case 0:
		return "1"
	case 1:
		return fmt.Sprintf("2%04d%s", exponentBias+magnitude, digits)
	default:
		backwards := strings.Map(func(digit rune) rune { return '9' - digit + '0' }, digits)
		return fmt.Sprintf("0%04d%sz", exponentBias-magnitude, backwards)
	}
}
