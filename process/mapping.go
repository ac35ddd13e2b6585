package process

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// Rename says that an activity, a gateway, a field or a column has another key in another version.
type Rename struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Mapping says what the nodes, fields and rules of one version of a process are in another.
// They go by their keys: whatever is not renamed is the same if its key is.
type Mapping struct {
	From, To *Process

	nodes, fields map[string]string
}

// NewMapping checks some renames. One that fits both an activity and a field is for both. Its error is a clause.
func NewMapping(from, to *Process, renames []Rename) (*Mapping, error) {
	m := &Mapping{From: from, To: to, nodes: map[string]string{}, fields: map[string]string{}}
	for _, r := range renames {
		old, now := from.declaredNode(r.From), to.declaredNode(r.To)
		isNode := old != nil && now != nil && (old.Activity == nil) == (now.Activity == nil)
		isField := from.hasField(r.From) && to.hasField(r.To) && from.isColumn(r.From) == to.isColumn(r.To)
		switch {
		case old == nil && !from.hasField(r.From):
			return nil, fmt.Errorf("the case's version has no activity, gateway or field %.80q to rename", r.From)
		case !isNode && !isField:
			return nil, fmt.Errorf("the other version has no %.80q that is of the same kind as %q", r.To, r.From)
		}
		if isNode {
			m.nodes[r.From] = r.To
		}
		if isField {
			m.fields[r.From] = r.To
		}
	}
	isNode := func(key string) bool { return from.Node(key) != nil }
	return m, cmp.Or(checkOneToOne(m.nodes, isNode), checkOneToOne(m.fields, from.hasField), m.checkColumns())
}

// declaredNode returns an activity or a gateway that the definition names, or nil.
func (p *Process) declaredNode(key string) *Node {
	if n := p.byKey[key]; slices.Contains(p.declared(), n) {
		return n
	}
	return nil
}

func (p *Process) isColumn(key string) bool {
	path, _ := p.schema.Path(key)
	return path.IsColumn()
}

func (p *Process) hasField(key string) bool {
	path, _ := p.schema.Path(key)
	_, declared := p.schema.Field(key)
	return declared && !path.HasRow
}

// checkOneToOne refuses renames that would make one thing of two.
func checkOneToOne(renames map[string]string, existed func(key string) bool) error {
	taken := map[string]string{}
	for _, from := range sortedKeys(renames) {
		to := renames[from]
		if _, givesWay := renames[to]; existed(to) && !givesWay {
			taken[to] = to
		}
		if other, isTaken := taken[to]; isTaken {
			return fmt.Errorf("both %q and %q would become %q", other, from, to)
		}
		taken[to] = from
	}
	return nil
}

func (m *Mapping) checkColumns() error {
	for _, from := range sortedKeys(m.fields) {
		old, _ := m.From.schema.Path(from)
		now, _ := m.To.schema.Path(m.fields[from])
		if !old.IsColumn() {
			continue
		}
		if m.FieldKey(old.Table.Key) != now.Table.Key {
			return fmt.Errorf("the column %q cannot move to another table", from)
		}
		namesake := versioning.ColumnKey(old.Table.Key, now.Column.Key)
		if _, givesWay := m.fields[namesake]; m.From.hasField(namesake) && !givesWay {
			return fmt.Errorf("both %q and %q would become %q", namesake, from, m.fields[from])
		}
	}
	return nil
}

// Reverse returns the mapping that leads back.
func (m *Mapping) Reverse() *Mapping {
	reverse := func(renames map[string]string) map[string]string {
		back := make(map[string]string, len(renames))
		for from, to := range renames {
			back[to] = from
		}
		return back
	}
	return &Mapping{From: m.To, To: m.From, nodes: reverse(m.nodes), fields: reverse(m.fields)}
}

// NodeKey returns the key that a node has in the other version, if it is there at all.
func (m *Mapping) NodeKey(key string) string {
	if renamed, found := m.nodes[key]; found {
		return renamed
	}
	if i := strings.LastIndex(key, ":"); i > 0 && m.nodes[key[:i]] != "" && m.From.declaredNode(key) == nil {
		return m.nodes[key[:i]] + key[i:] // the compiler named it after another
	}
	return key
}

// Node returns what a node is in the other version, or nil. An activity is not the same if it is done for other rows.
func (m *Mapping) Node(old *Node) *Node {
	n := m.To.Node(m.NodeKey(old.Key))
	if n == nil || (n.Activity == nil) != (old.Activity == nil) || (n.Rows == nil) != (old.Rows == nil) {
		return nil
	}
	if n.Rows != nil && m.FieldKey(old.Rows.Table.Key) != n.Rows.Table.Key {
		return nil
	}
	return n
}

// Decision returns the gateway and the flows that a decision would have in the other version. The gateway is
// nil if no such decision can be made there: one of the flows is gone, or it is someone else who decides.
func (m *Mapping) Decision(old *Node, taken []*Edge) (*Node, []*Edge) {
	n := m.Node(old)
	if n == nil || !n.Decides() || n.Asks() != old.Asks() || n.WaitsForChoice() != old.WaitsForChoice() {
		return nil, nil
	}
	flows := slices.DeleteFunc(slices.Clone(n.Out), func(e *Edge) bool {
		return !slices.ContainsFunc(taken, func(was *Edge) bool { return m.edgeKey(was) == e.Key && was.Returns == e.Returns })
	})
	if len(flows) != len(taken) {
		return nil, nil
	}
	return n, flows
}

func (m *Mapping) edgeKey(e *Edge) string {
	if e.From.IsGate() {
		return e.Key
	}
	return m.NodeKey(e.To.Key) + strings.TrimPrefix(e.Key, e.To.Key)
}

// FieldKey returns the key that a field has in the other version, if it is there at all. It takes any path too.
func (m *Mapping) FieldKey(key string) string {
	if len(m.fields) == 0 {
		return key
	}
	p, isOfTable := m.From.schema.Path(key)
	if !isOfTable {
		if whole, _, isPart := m.From.schema.PartOf(key); isPart {
			return m.FieldKey(whole) + strings.TrimPrefix(key, whole)
		}
		return cmp.Or(m.fields[key], key)
	}
	renamed := cmp.Or(m.fields[p.Table.Key], p.Table.Key)
	if p.HasRow {
		renamed = versioning.RowKey(renamed, p.Row)
	}
	if p.Column == nil {
		return renamed
	}
	column := p.Column
	if to, found := m.fields[versioning.ColumnKey(p.Table.Key, column.Key)]; found {
		now, _ := m.To.schema.Path(to)
		column = now.Column
	}
	return versioning.ColumnKey(renamed, column.Key)
}

// FieldKeys is [Mapping.FieldKey] for several. A nil list stays nil.
func (m *Mapping) FieldKeys(keys []string) []string {
	keys = slices.Clone(keys)
	for i, key := range keys {
		keys[i] = m.FieldKey(key)
	}
	return keys
}

// Stores reports whether the other version has a stored field, a column or a cell for an old key.
func (m *Mapping) Stores(key string) bool {
	f, declared := m.To.schema.Field(m.FieldKey(key))
	return declared && !f.IsDerived()
}

// Values returns values with the keys and the types of the other version. One whose field is gone
// becomes json, and one that its field cannot take becomes a digest. Nil stays nil.
func (m *Mapping) Values(old versioning.Values) versioning.Values {
	if old == nil {
		return nil
	}
	values := make(versioning.Values, len(old))
	for key, v := range old {
		f, _ := m.To.schema.Field(m.FieldKey(key))
		values[f.Key] = v.As(f)
	}
	return values
}

// Reshaped returns the fields whose values cannot be carried over at all, since a
// table has become a plain field or the other way round, or tells its rows apart in another way.
func (m *Mapping) Reshaped() (fields []versioning.Field) {
	for _, old := range m.From.def.Fields {
		now, declared := m.To.schema.Field(m.FieldKey(old.Key))
		wasTable, isTable := old.Type == versioning.Table, now.Type == versioning.Table
		if !declared || (!wasTable && !isTable) {
			continue
		}
		if wasTable != isTable || m.FieldKey(old.RowsKey()) != now.RowsKey() || old.Column(old.RowKey).Type != now.Column(now.RowKey).Type {
			fields = append(fields, old)
		}
	}
	return fields
}

// Rule returns what a rule is in the other version, or nil. It is the same if it has the
// same key and the same happening sets it off, whatever its conditions, its actions and its delay are.
func (m *Mapping) Rule(old *CompiledRule) *CompiledRule {
	r := m.To.Rule(old.Key)
	if r == nil || (r.For == nil) != (old.For == nil) || (r.Trigger.After == "") != (old.Trigger.After == "") {
		return nil
	}
	was, now := old.Trigger.happening(), r.Trigger.happening()
	if was.At != "" && now.At != "" {
		return r
	}
	was.Modified = m.FieldKey(was.Modified)
	was.Started, was.Committed, was.Aborted = m.NodeKey(was.Started), m.NodeKey(was.Committed), m.NodeKey(was.Aborted)
	if was != now {
		return nil
	}
	return r
}
