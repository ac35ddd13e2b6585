package versioning

import "maps"

// Lookup returns the value of a stored field or cell, or null.
type Lookup func(key string) Value

// Get is the [Lookup] of some stored values.
func (vs Values) Get(key string) Value { return vs[key] }

// Select returns the part of a document that some names stand for, and works out only the formulas that those need.
// A column stands for its cells and for which rows there are. So one row of a long table costs one row's work.
//
// known, which may be nil, has derived fields that are known to hold for these stored values. More are added to it.
func (s *Schema) Select(stored Lookup, names []string, known Values) Values {
	if known == nil && len(s.derived) > 0 {
		known = Values{}
	}
	return selection{s, stored, known}.of(names)
}

// IsWorkedOut reports whether it takes [Schema.Select] to find what a name stands for, since it is no plain stored field.
func (s *Schema) IsWorkedOut(name string) bool {
	_, isOfTable := s.Path(name)
	_, _, isPart := s.PartOf(name)
	return isOfTable || isPart || s.formulas[name] != nil
}

type selection struct {
	*Schema
	stored Lookup
	known  Values
}

func (s selection) of(names []string) Values {
	values := make(Values, len(names))
	for _, name := range names {
		switch p, isOfTable := s.Path(name); {
		case !isOfTable:
			values.set(name, s.field(name))
		case p.IsCell():
			values.set(name, s.cell(p))
		case p.IsColumn():
			rows := s.stored(p.Table.RowsKey())
			values.set(p.Table.RowsKey(), rows)
			if p.IsRowKey() {
				continue
			}
			p.HasRow = true
			for _, p.Row = range rows.RowKeys() {
				values.set(p.at(p.Column.Key), s.cell(p))
			}
		}
	}
	return values
}

func (s selection) field(key string) Value {
	formula := s.formulas[key]
	if formula == nil {
		v := s.stored(key)
		if whole, way, isPart := s.PartOf(key); isPart && v.IsNull() {
			return part(s.field(whole), way)
		}
		return v
	}
	v, isKnown := s.known[key]
	if !isKnown {
		v = formula.Value(s.of(formula.Fields()), s.fields[key].Type)
		s.known[key] = v
	}
	return v
}

func (s selection) cell(p Path) Value {
	if !p.Column.IsDerived() {
		return s.stored(p.at(p.Column.Key))
	}
	formula := s.formulas[ColumnKey(p.Table.Key, p.Column.Key)]
	if formula == nil || s.stored(p.at(p.Table.RowKey)).IsNull() {
		return Value{}
	}
	return formula.Value(s.inRow(formula.Fields(), p.Row), p.Column.Type)
}

// SelectInRow is [Schema.Select] for the names of an expression about one row. A cell keeps the key that it was named by.
func (s *Schema) SelectInRow(stored Lookup, names []string, row string, known Values) Values {
	if known == nil {
		known = Values{}
	}
	return selection{s, stored, known}.inRow(names, row)
}

func (s selection) inRow(names []string, row string) Values {
	values := make(Values, len(names))
	for _, name := range names {
		if p, isOfTable := s.Path(name); isOfTable && p.HasRow && p.Row == "" {
			p.Row = row
			values.set(name, s.cell(p))
		} else {
			maps.Copy(values, s.of([]string{name}))
		}
	}
	return values
}

// Over returns the stored fields as they are after some writes, which must list no rows.
func (stored Lookup) Over(writes Values) Lookup {
	return func(key string) Value {
		if v, wrote := writes[key]; wrote {
			return v
		}
		return stored(key)
	}
}

// Pick returns the part of a document that some names stand for. Unlike [Schema.Select], it works out no formula.
func (s *Schema) Pick(doc Values, names []string) Values {
	picked := doc.Only(names)
	for _, name := range names {
		if whole, way, isPart := s.PartOf(name); isPart && doc[name].IsNull() {
			picked.set(name, part(doc[whole], way))
		}
		p, isOfTable := s.Path(name)
		if !isOfTable || !p.IsColumn() {
			continue
		}
		rows := doc[p.Table.RowsKey()]
		picked.set(p.Table.RowsKey(), rows)
		if p.IsRowKey() {
			continue
		}
		for _, row := range rows.RowKeys() {
			key := CellKey(p.Table.Key, row, p.Column.Key)
			picked.set(key, doc[key])
		}
	}
	return picked
}
