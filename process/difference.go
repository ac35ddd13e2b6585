package process

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// Part is a kind of thing that a definition has.
type Part string

// The parts, in the order in which [Compare] lists them.
const (
	WholePart    Part = "process"
	ActivityPart Part = "activity"
	GatewayPart  Part = "gateway"
	FlowPart     Part = "flow"
	FieldPart    Part = "field"
	ColumnPart   Part = "column"
	RulePart     Part = "rule"
)

// Difference is something that only one of two versions has, or that they have in different ways.
type Difference struct {
	Part Part
	// Key is that of a flow's source.
	Key, Title    string
	IsNew, IsGone bool
	// Settings are those that differ, or for a new part or one that is gone, all that it has.
	Settings []Setting
	// Heirs are the new parts that one which is gone could have been renamed to.
	Heirs []Heir
}

// Setting is a key of the definition with its values, as package json decodes them. Nil is for one that is left out.
type Setting struct {
	Key           string
	Before, After any
}

// Heir is a new part of the same kind as one that is gone.
type Heir struct {
	Key, Title string
	// IsLikely says that the two are more alike than either is to any other. It is only ever a suggestion.
	IsLikely bool
}

// piece is one part of one version.
type piece struct {
	Difference
	// id tells it from the others of its kind, and family is the same in all that it could be renamed to.
	id, family string
	settings   map[string]any
}

// Compare lists what differs between two versions of a process. It goes by keys, so what is renamed is gone and new.
// It leaves out the plain flows to and from a node that only one version has.
func Compare(from, to *Process) (differences []Difference) {
	old, now := from.pieces(to), to.pieces(from)
	for _, part := range []Part{WholePart, ActivityPart, GatewayPart, FlowPart, FieldPart, ColumnPart, RulePart} {
		differences = append(differences, comparePieces(old[part], now[part])...)
	}
	return differences
}

func comparePieces(old, now []piece) (differences []Difference) {
	unmatched := map[string]piece{}
	for _, p := range old {
		unmatched[p.id] = p
	}
	var added []piece
	for _, p := range now {
		was, existed := unmatched[p.id]
		delete(unmatched, p.id)
		p.IsNew, p.Settings = !existed, compareSettings(was.settings, p.settings)
		if p.IsNew {
			added = append(added, p)
		}
		if p.IsNew || len(p.Settings) > 0 {
			differences = append(differences, p.Difference)
		}
	}
	gone := slices.DeleteFunc(old, func(p piece) bool { return unmatched[p.id].Part == "" })
	for _, p := range gone {
		p.IsGone, p.Settings, p.Heirs = true, compareSettings(p.settings, nil), p.heirs(gone, added)
		differences = append(differences, p.Difference)
	}
	return differences
}

func compareSettings(before, after map[string]any) (settings []Setting) {
	both := map[string]any{}
	maps.Copy(both, before)
	maps.Copy(both, after)
	for _, key := range sortedKeys(both) {
		if !reflect.DeepEqual(before[key], after[key]) {
			settings = append(settings, Setting{key, before[key], after[key]})
		}
	}
	return settings
}

func (p piece) heirs(gone, added []piece) (heirs []Heir) {
	const mostCompared = 100 // of each, since all pairs are
	if p.family == "" || max(len(gone), len(added)) > mostCompared {
		return nil
	}
	closest := p.closestOf(added)
	for _, heir := range added {
		if heir.family == p.family {
			heirs = append(heirs, Heir{heir.Key, heir.Title, heir.id == closest && heir.closestOf(gone) == p.id})
		}
	}
	return heirs
}

// closestOf returns the id of the one piece that has the same title, or else the same settings. It is empty if there is no such one.
func (p piece) closestOf(others []piece) string {
	hasTitle := func(other piece) bool { return other.Title == p.Title }
	hasSettings := func(other piece) bool {
		return !slices.ContainsFunc(compareSettings(p.settings, other.settings), func(s Setting) bool {
			return s.Key != "name" && s.Key != "label"
		})
	}
	for _, isAlike := range []func(piece) bool{hasTitle, hasSettings} {
		alike := slices.DeleteFunc(slices.Clone(others), func(other piece) bool { return other.family != p.family || !isAlike(other) })
		if len(alike) == 1 {
			return alike[0].id
		}
	}
	return ""
}

func (p *Process) pieces(other *Process) map[Part][]piece {
	all, def := map[Part][]piece{}, p.def
	add := func(part Part, id, key, title, family string, settings map[string]any) {
		all[part] = append(all[part], piece{Difference{Part: part, Key: key, Title: title}, id, family, settings})
	}
	add(WholePart, "", def.Key, def.Title(), "", settingsOf(def, "fields", "activities", "gateways", "flows", "rules", "diagram"))
	for _, a := range def.Activities {
		add(ActivityPart, a.Key, a.Key, a.Title(), "activity", settingsOf(a))
	}
	for _, g := range def.Gateways {
		add(GatewayPart, g.Key, g.Key, p.Title(g.Key), "gateway", settingsOf(g))
	}
	twins := map[string]string{}
	isShared := func(key string) bool { return key == Start || key == End || other.Node(key) != nil }
	for _, f := range def.Flows {
		ends, settings := f.From+"\n"+f.To, settingsOf(f, "id", "from", "to")
		twins[ends] += "\n"
		if len(settings) > 0 || (isShared(f.From) && isShared(f.To)) {
			add(FlowPart, ends+twins[ends], f.From, p.Title(f.From)+" → "+p.Title(f.To), "", settings)
		}
	}
	for _, f := range def.Fields {
		family := "field"
		if f.Type == versioning.Table {
			family = "table"
		}
		add(FieldPart, f.Key, f.Key, f.Title(), family, settingsOf(f, "columns"))
		for _, column := range f.Columns {
			key := versioning.ColumnKey(f.Key, column.Key)
			add(ColumnPart, key, key, f.Title()+": "+column.Title(), "column", settingsOf(column))
		}
	}
	for _, r := range def.Rules {
		add(RulePart, r.Key, r.Key, cmp.Or(r.Description, r.Key), "", settingsOf(r))
	}
	return all
}

// settingsOf returns the keys that a part has in a definition, but for its own key and some others.
func settingsOf(part any, without ...string) (settings map[string]any) {
	text, _ := json.Marshal(part) // it was stored that way
	_ = json.Unmarshal(text, &settings)
	maps.DeleteFunc(settings, func(key string, _ any) bool { return key == "key" || slices.Contains(without, key) })
	return settings
}
