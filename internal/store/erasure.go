package store

import (
	"context"
	"encoding/json"

	"gorm.io/gorm"
)

// Erasure is what a case's rows become when its values and notes go. Its incidents are replaced as by any [Change].
type Erasure struct {
	// Events are those whose payloads change.
	Events []Event
	// Note replaces each firing's error and each notification's message.
	Note string
	// Document stays for good, so that a copy made before the erasure cannot be stored after it.
	Document Document
	// By is who dismisses the notifications, which have nothing left to say.
	By string
}

// erase runs after the change's other writes, so that it clears those too.
func erase(tx *gorm.DB, c Change) (err error) {
	e := c.Erasure
	if e == nil {
		return nil
	}
	exec := func(statement string, args ...any) {
		if err == nil {
			err = tx.Exec(statement+" AND case_id = ?", append(args, c.CaseID)...).Error
		}
	}
	for _, event := range e.Events {
		exec("UPDATE events SET payload = ? WHERE seq = ?", event.Payload, event.Seq)
	}
	exec("UPDATE firings SET error = ? WHERE error <> ''", e.Note)
	exec("UPDATE notifications SET message = ? WHERE message <> ''", e.Note)
	exec("UPDATE notifications SET dismissed_by = ? WHERE dismissed_by = ''", e.By)
	if err != nil {
		return err
	}
	if err := putDocument(tx, &e.Document); err != nil {
		return err
	}
	return sweep(tx, c.CaseID)
}

// Erasures clears what an erasure's own transaction cannot reach.
type Erasures struct{ db *database }

// Sweep clears, once more, what is kept about an erased case outside its log and
// lists. Such rows are written without the log's lock, so one can slip past an erasure.
func (s *Erasures) Sweep(ctx context.Context, caseID string) error {
	return s.db.write(ctx, func(tx *gorm.DB) error { return sweep(tx, caseID) })
}

func sweep(tx *gorm.DB, caseID string) error {
	for _, statement := range []string{
		"DELETE FROM precedents WHERE case_id = ?",
		"DELETE FROM deliveries WHERE case_id = ?",
		"DELETE FROM drafts WHERE case_id = ?",
		"UPDATE batch_cases SET detail = '', digest = '' WHERE case_id = ?",
	} {
		if err := tx.Exec(statement, caseID).Error; err != nil {
			return err
		}
	}
	if err := eraseReceipts(tx, "case", caseID); err != nil {
		return err
	}
	if err := eraseHooks(tx, caseID); err != nil {
		return err
	}
	return eraseBatches(tx, caseID)
}

// eraseReceipts empties the receipts of a case, and those of no one case whose answer has the id
// as that member. Their keys stay used up. A request's digest goes, since a value could be guessed from it.
func eraseReceipts(tx *gorm.DB, member, id string) error {
	const empty = "UPDATE receipts SET request = '', answer = '' WHERE answer <> '' AND (case_id = ? OR (case_id = '' AND answer LIKE ?))"
	return tx.Exec(empty, id, `%"`+member+`":"`+id+`"%`).Error
}

// eraseHooks keeps each answer but for its values, so that a redelivered event still changes nothing.
func eraseHooks(tx *gorm.DB, caseID string) error {
	var hooks []EngineAnswer
	// The second condition is that of the partial index.
	if err := tx.Where(`case_id = ? AND answer LIKE '%puts":%'`, caseID).Find(&hooks).Error; err != nil {
		return err
	}
	for _, h := range hooks {
		answer, changed, err := replaceMembers(h.Answer, map[string]string{"inputs": "{}", "outputs": "{}"})
		if err == nil && changed {
			err = tx.Exec("UPDATE hooks SET answer = ? WHERE digest = ?", answer, h.Digest).Error
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// eraseBatches clears the values and notes that a batch gave to its cases, once none of those has them any more.
func eraseBatches(tx *gorm.DB, caseID string) error {
	var batches []Batch
	err := tx.Where(`id IN (SELECT batch_id FROM batch_cases WHERE case_id = ?) AND NOT EXISTS (
		SELECT 1 FROM batch_cases AS b WHERE b.batch_id = batches.id AND NOT EXISTS (
			SELECT 1 FROM events WHERE events.case_id = b.case_id AND type = 'case.erased'))`, caseID).Find(&batches).Error
	if err != nil {
		return err
	}
	for _, b := range batches {
		request, _, err := replaceMembers(b.Request, map[string]string{"fields": "{}", "reason": `""`, "words": "[]", "prefixes": "[]"})
		if err != nil {
			return err
		}
		if err := tx.Exec("UPDATE batches SET request = ?, note = '' WHERE id = ?", request, b.ID).Error; err != nil {
			return err
		}
		if err := eraseReceipts(tx, "id", b.ID); err != nil {
			return err
		}
	}
	return nil
}

// replaceMembers gives other JSON to the members with those names, in an object and the objects in it.
func replaceMembers(object string, replacements map[string]string) (text string, changed bool, err error) {
	var members map[string]json.RawMessage
	if err := json.Unmarshal([]byte(object), &members); err != nil {
		return "", false, err
	}
	for name, was := range members {
		is, replaced := replacements[name]
		if replaced {
			replaced = is != string(was)
		} else if was[0] == '{' {
			if is, replaced, err = replaceMembers(string(was), replacements); err != nil {
				return "", false, err
			}
		}
		if replaced {
			members[name], changed = json.RawMessage(is), true
		}
	}
	encoded, err := json.Marshal(members)
	return string(encoded), changed, err
}
