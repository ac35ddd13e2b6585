package store

import "gorm.io/gorm"

// Move is what becomes of a case's rows when it goes to another version of its definition. They get that version's
// number. Its copy of the document, and the tasks of its single rows and instances, go: the change must add them anew.
type Move struct {
	DefinitionVersion int
	FoldedName        string
}

// moveCase does nothing if m is nil.
func moveCase(tx *gorm.DB, caseID string, m *Move) error {
	if m == nil {
		return nil
	}
	statements := []string{
		"UPDATE cases SET definition_version = @version, folded_name = @name WHERE case_id = @case",
		"DELETE FROM documents WHERE case_id = @case",
		"DELETE FROM tasks WHERE case_id = @case AND kind = @kind AND item <> ''",
	}
	for _, table := range []string{"tasks", "firings", "notifications", "precedents"} {
		statements = append(statements, "UPDATE "+table+" SET definition_version = @version WHERE case_id = @case")
	}
	args := map[string]any{"case": caseID, "version": m.DefinitionVersion, "name": m.FoldedName, "kind": ActivityTask}
	for _, statement := range statements {
		if err := tx.Exec(statement, args).Error; err != nil {
			return err
		}
	}
	return nil
}
