package contrast

import (
	"cmp"
	"encoding/json"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// maxValueBytes is the longest value that is compared. A longer one would make no sentence.
const maxValueBytes = 200

// class sorts values into those that an expression can compare with each other.
type class int

const (
	null class = iota
	// opaque is a value of which it only counts that there is one, such as a file or a list.
	opaque
	text
	truth
	number
	moment
)

// outcome is how and when a case's execution ended.
type outcome struct {
	failed bool
	// turn counts the executions that ended earlier.
	turn int
}

func (o outcome) count() Count {
	if o.failed {
		return Count{Failed: 1}
	}
	return Count{Committed: 1}
}

// cell is what one case has in a [column].
type cell struct {
	outcome
	class class
	value versioning.Value
	// size is that of a number or a moment.
	size *big.Rat
	// members are those of a JSON object.
	members map[string]any
}

// compare orders cells by class and then by value. It is 0 for those that mean the same, as 1.5 and 1.50 do.
func (c cell) compare(d cell) int {
	if c.class == d.class && c.size != nil {
		return c.size.Cmp(d.size)
	}
	return cmp.Or(cmp.Compare(c.class, d.class), strings.Compare(c.value.String(), d.value.String()))
}

func cellOf(v versioning.Value) cell {
	switch {
	case v.IsNull():
		return cell{class: null}
	case v.Type() == versioning.JSON:
		decoder := json.NewDecoder(strings.NewReader(v.String()))
		decoder.UseNumber()
		var tree any
		if decoder.Decode(&tree) == nil {
			return cellOfJSON(tree)
		}
	case len(v.String()) > maxValueBytes:
	case v.Type() == versioning.Text, v.Type() == versioning.Choice:
		return cell{class: text, value: v}
	case v.Type() == versioning.Boolean:
		return cell{class: truth, value: v}
	case v.Type() == versioning.Integer, v.Type() == versioning.Decimal:
		if size, ok := new(big.Rat).SetString(v.String()); ok {
			return cell{class: number, value: v, size: size}
		}
	case v.Type() == versioning.Date:
		return cellOfMoment(v, time.DateOnly)
	case v.Type() == versioning.DateTime:
		return cellOfMoment(v, time.RFC3339)
	}
	return cell{class: opaque}
}

func cellOfMoment(v versioning.Value, layout string) cell {
	t, err := time.ParseInLocation(layout, v.String(), time.UTC)
	if err != nil {
		return cell{class: opaque}
	}
	size := big.NewRat(int64(t.Nanosecond()), int64(time.Second))
	return cell{class: moment, value: v, size: size.Add(size, big.NewRat(t.Unix(), 1))}
}

func cellOfJSON(tree any) cell {
	switch tree := tree.(type) {
	case nil:
		return cell{class: null}
	case string:
		return parsedCell(tree, versioning.Text)
	case bool:
		return parsedCell(strconv.FormatBool(tree), versioning.Boolean)
	case json.Number:
		return parsedCell(tree.String(), versioning.Integer, versioning.Decimal)
	case map[string]any:
		return cell{class: opaque, members: tree}
	default:
		return cell{class: opaque}
	}
}

// parsedCell reads text as the first of some types that it fits.
func parsedCell(text string, types ...versioning.Type) cell {
	for _, t := range types {
		if v, err := versioning.Parse(t, text); err == nil {
			return cellOf(v)
		}
	}
	return cell{class: opaque}
}
