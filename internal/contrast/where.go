package contrast

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// Where returns the difference as an expression over the fields of a process, or "" if there is none.
// That is so for an author, a version, and a field that the process lacks or that no expression can name.
// For a column, it holds of a case with any such row.
func (d Difference) Where(p *process.Process) string {
	if d.Kind == Author || d.Kind == Version {
		return ""
	}
	name, source := d.Field, d.condition(d.Field)
	if path, _ := p.Schema().Path(d.Field); path.IsColumn() {
		name = path.Table.Key
		source = name + ".exists(r, " + d.condition("r"+selector(path.Column.Key)) + ")"
	}
	if !identifier.MatchString(name) {
		return ""
	}
	// A field may be called true, or have another type by now.
	if x, err := p.Query(source, versioning.Boolean); err != nil || !slices.Contains(x.Fields(), d.Field) {
		return ""
	}
	return source
}

func (d Difference) condition(operand string) string {
	for _, name := range d.Part {
		operand += selector(name)
	}
	switch d.Kind {
	case Empty:
		return operand + " == null"
	case Present:
		return operand + " != null"
	case Range:
		var limits []string
		if !d.Min.IsNull() {
			limits = append(limits, operand+" >= "+literal(d.Min))
		}
		if !d.Max.IsNull() {
			limits = append(limits, operand+" <= "+literal(d.Max))
		}
		return strings.Join(limits, " && ")
	default:
		return operand + " == " + literal(d.Value)
	}
}

// keywords are the names that cannot follow a dot.
var keywords = []string{"true", "false", "null", "in"}

func selector(name string) string {
	if identifier.MatchString(name) && !slices.Contains(keywords, name) {
		return "." + name
	}
	return "[" + strconv.Quote(name) + "]"
}

// literal relies on CEL having all of Go's escapes.
func literal(v versioning.Value) string {
	switch v.Type() {
	case versioning.Integer, versioning.Decimal, versioning.Boolean:
		return v.String()
	default:
		return strconv.Quote(v.String())
	}
}
