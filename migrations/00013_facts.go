package migrations

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"
)

func init() { inGo[13] = completeFacts }

// completeFacts adds to the stored events what they left unsaid up to schema 12, so that there is one way to fold a
// log. It takes no key away: a history shows all that it did. A log that is damaged stays so, for verify to report.
//
//   - decision.made gets "taken", the keys of its flows. It had their indexes in the compiled graph.
//   - incident.opened gets "by_server", if the server opened it. Only its code had said so.
//   - fields.changed gets "in_place" and "firing", if a timer, a signal or an abort triggered the rule that made it.
func completeFacts(ctx context.Context, tx *sql.Tx) error {
	definitions := map[definitionVersion]*storedDefinition{}
	for after := ""; ; {
		cases, err := casesAfter(ctx, tx, after)
		if err != nil || len(cases) == 0 {
			return err
		}
		for _, c := range cases {
			if definitions[c.definitionVersion] == nil {
				if definitions[c.definitionVersion], err = readDefinition(ctx, tx, c.definitionVersion); err != nil {
					return fmt.Errorf("read the definition of the case %s: %w", c.id, err)
				}
			}
			log := oldLog{ctx: ctx, tx: tx, caseID: c.id, definition: definitions[c.definitionVersion]}
			if err := log.complete(); err != nil {
				return fmt.Errorf("migrate the events of the case %s: %w", c.id, err)
			}
			after = c.id
		}
	}
}

type storedCase struct {
	id string
	definitionVersion
}

func casesAfter(ctx context.Context, tx *sql.Tx, after string) (cases []storedCase, err error) {
	const query = "SELECT case_id, definition, definition_version FROM cases WHERE case_id > $1 ORDER BY case_id LIMIT 1000"
	rows, err := tx.QueryContext(ctx, query, after)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var c storedCase
		if err := rows.Scan(&c.id, &c.key, &c.version); err != nil {
			return nil, err
		}
		cases = append(cases, c)
	}
	return cases, rows.Err()
}

// oldLog is the events of one case.
type oldLog struct {
	ctx        context.Context
	tx         *sql.Tx
	caseID     string
	definition *storedDefinition
}

// oldEvent has the keys that the migration looks at, of whichever type of event.
type oldEvent struct {
	seq, recordedAt  int64
	typ, actor, fact string

	Flows    []int
	Incident int
	Code     string
	Note     string
	Cause    *int
	Closing  bool
	Rule     string
	Firing   json.RawMessage
}

func (l oldLog) complete() error {
	events, err := l.events()
	for i := 0; i < len(events) && err == nil; i++ {
		switch e := events[i]; e.typ {
		case "decision.made":
			err = l.nameFlows(e)
		case "incident.opened":
			err = l.markIfByServer(e)
		case "fields.changed":
			err = l.linkToFiring(e, events[:i], events[i+1:])
		}
	}
	return err
}

func (l oldLog) events() (events []oldEvent, err error) {
	rows, err := l.tx.QueryContext(l.ctx, `
		SELECT seq, recorded_at, type, actor, fact, CASE WHEN type = 'incident.opened' THEN payload ELSE '' END
		FROM events WHERE case_id = $1
		AND type IN ('decision.made', 'incident.opened', 'fields.changed', 'rule.fired', 'rule.obeyed')
		ORDER BY seq`, l.caseID)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var e oldEvent
		var payload string
		if err := rows.Scan(&e.seq, &e.recordedAt, &e.typ, &e.actor, &e.fact, &payload); err != nil {
			return nil, err
		}
		if json.Unmarshal([]byte(e.fact), &e) == nil && json.Unmarshal([]byte(cmp.Or(payload, "{}")), &e) == nil {
			events = append(events, e)
		}
	}
	return events, rows.Err()
}

// add puts more keys at the end of an event's fact, and leaves the rest of its text as it is.
func (l oldLog) add(e oldEvent, keys map[string]any) error {
	more, err := json.Marshal(keys)
	if err != nil {
		return err
	}
	fact := strings.TrimSuffix(e.fact, "}") + "," + string(more[1:])
	_, err = l.tx.ExecContext(l.ctx, "UPDATE events SET fact = $1 WHERE case_id = $2 AND seq = $3", fact, l.caseID, e.seq)
	return err
}

func (l oldLog) nameFlows(e oldEvent) error {
	var taken []string
	for _, index := range e.Flows {
		taken = append(taken, l.definition.flowKey(index))
	}
	return l.add(e, map[string]any{"taken": taken})
}

// serverReasons has, for each of the server's codes, how its own reasons ended. A caller's reason is their own.
var serverReasons = map[string][]string{
	"backstitch.no_flow":        {"and it has no default flow."},
	"backstitch.endless_loop":   {"has no activity that could end it."},
	"backstitch.deadlock":       {"waits for a flow that nothing can reach any more."},
	"backstitch.inputs_changed": {"in a way that no plan foresaw.", "that have since been worked out again."},
	"backstitch.not_reached":    {"new run ended without coming to it."},
	"backstitch.compensated":    {"but the engine has since undone its effect."},
	"backstitch.rule_chain":     {"after 100 firings."},
	"backstitch.guessed_wrong":  {"and its result is not the provisional one."},
	"backstitch.overdue":        {"and has not been confirmed by its deadline."},
	"backstitch.repeated":       {"so its effect may stand twice."},
	"backstitch.late_commit":    {"Make sure that it is not done twice.", "than the one that was given."},
}

// markIfByServer goes by the code alone in an erased case, which has no reasons and to which nothing can happen.
func (l oldLog) markIfByServer(e oldEvent) error {
	for _, ending := range serverReasons[e.Code] {
		if !strings.HasSuffix(e.Note, ending) && e.Note != "(erased)" {
			continue
		}
		const mark = "UPDATE incidents SET by_server = TRUE WHERE case_id = $1 AND number = $2"
		if _, err := l.tx.ExecContext(l.ctx, mark, l.caseID, e.Incident); err != nil {
			return err
		}
		return l.add(e, map[string]any{"by_server": true})
	}
	return nil
}

// linkToFiring finds the firing of a rule's write in the rule.fired that ended the same command.
func (l oldLog) linkToFiring(e oldEvent, earlier, later []oldEvent) error {
	rule, isByRule := strings.CutPrefix(e.actor, "rule:")
	if !isByRule || e.Cause != nil || e.Closing || !l.definition.canRework(rule) {
		return nil
	}
	inSameCommand := func(other oldEvent) bool { return other.actor == e.actor && other.recordedAt == e.recordedAt }
	for i := len(earlier) - 1; i >= 0 && inSameCommand(earlier[i]); i-- {
		if earlier[i].typ == "rule.obeyed" { // another case's rule, which has the same key
			return nil
		}
	}
	for _, next := range later {
		if !inSameCommand(next) {
			break
		}
		if next.typ == "rule.fired" {
			return l.add(e, map[string]any{"in_place": true, "firing": next.Firing})
		}
	}
	return nil
}
