package store

import (
	"context"
	"regexp"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// FileIDPrefix begins the id of each file, and 32 hex digits follow. No encoding changes
// such an id, so it can be found in the text of a draft or of a batch's request.
const FileIDPrefix = "file_"

var fileID = regexp.MustCompile(FileIDPrefix + `[0-9a-f]{32}`)

const (
	isInNoCase = "NOT EXISTS (SELECT 1 FROM case_files WHERE file_id = files.id)"
	// isLoose is true of a chunk whose upload has not become a content.
	isLoose = "NOT EXISTS (SELECT 1 FROM file_contents WHERE file_contents.upload = file_chunks.upload)"
)

// RemoveUnused removes the files that are past their time, unless a case, a draft or a batch that may yet be
// applied has them. Each has a transaction of its own, so that commands get their turns in between.
func (s *Files) RemoveUnused(ctx context.Context, now Time) error {
	var ids []string
	err := s.db.read(ctx).Table("files").Where("kept_until < ?", now).Where(isInNoCase).Pluck("id", &ids).Error
	if err != nil {
		return err
	}
	if ids, err = withoutAwaited(s.db.read(ctx), ids); err != nil {
		return err
	}
	for _, id := range ids {
		// It may have been uploaded again meanwhile.
		err := s.db.write(ctx, func(tx *gorm.DB) error { return removeFile(tx, id, gorm.Expr("kept_until < ?", now)) })
		if err != nil {
			return err
		}
	}
	return nil
}

// DeleteFiles removes the files of the case and of its drafts, but for those that something else uses.
// It deletes the drafts too, which would else keep their files.
func DeleteFiles() EraseStep {
	return EraseStep{func(tx *gorm.DB, caseID string) error {
		var ids []string
		if err := tx.Raw("DELETE FROM case_files WHERE case_id = ? RETURNING file_id", caseID).Scan(&ids).Error; err != nil {
			return err
		}
		drafted, err := mentionedFiles(tx.Raw("DELETE FROM drafts WHERE case_id = ? RETURNING form", caseID))
		if err != nil {
			return err
		}
		for id := range drafted {
			ids = append(ids, id)
		}
		if ids, err = withoutAwaited(tx, ids); err != nil {
			return err
		}
		slices.Sort(ids)
		for _, id := range ids {
			if err := removeFile(tx, id, gorm.Expr("TRUE")); err != nil {
				return err
			}
		}
		return nil
	}}
}

// withoutAwaited leaves out the files that a draft has, or a batch that may yet be applied.
func withoutAwaited(db *gorm.DB, ids []string) ([]string, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	const texts = `SELECT form FROM drafts WHERE form LIKE @any
		UNION ALL SELECT request FROM batches WHERE request LIKE @any AND status <> @rejected
			AND (status = @previewing
				OR EXISTS (SELECT 1 FROM batch_cases WHERE batch_id = batches.id AND batch_cases.status = @ready))`
	awaited, err := mentionedFiles(db.Raw(texts, map[string]any{
		"any": "%" + FileIDPrefix + "%", "rejected": BatchRejected, "previewing": BatchPreviewing, "ready": BatchCaseReady,
	}))
	return slices.DeleteFunc(ids, func(id string) bool { return awaited[id] }), err
}

// mentionedFiles returns the ids of files in the texts that a query gives.
func mentionedFiles(query *gorm.DB) (map[string]bool, error) {
	rows, err := query.Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	ids := map[string]bool{}
	for rows.Next() {
		var text []byte
		if err := rows.Scan(&text); err != nil {
			return nil, err
		}
		for _, id := range fileID.FindAll(text, -1) {
			ids[string(id)] = true
		}
	}
	return ids, rows.Err()
}

// removeFile removes a file if it is in no case and meets a condition, and its content if no other file has that.
func removeFile(tx *gorm.DB, id string, condition clause.Expr) error {
	if err := lockContents(tx); err != nil {
		return err
	}
	if tx.Name() == "postgres" { // waits for a commit that is attaching the file, so that the next statement sees it
		if err := tx.Exec("SELECT 1 FROM files WHERE id = ? FOR UPDATE", id).Error; err != nil {
			return err
		}
	}
	var hashes, uploads []string
	const dropFile = "DELETE FROM files WHERE id = ? AND ? AND " + isInNoCase + " RETURNING sha256"
	if err := tx.Raw(dropFile, id, condition).Scan(&hashes).Error; err != nil || len(hashes) == 0 {
		return err
	}
	const dropContent = `DELETE FROM file_contents WHERE sha256 = ?
		AND NOT EXISTS (SELECT 1 FROM files WHERE files.sha256 = file_contents.sha256) RETURNING upload`
	if err := tx.Raw(dropContent, hashes[0]).Scan(&uploads).Error; err != nil || len(uploads) == 0 {
		return err
	}
	return tx.Exec("DELETE FROM file_chunks WHERE upload = ?", uploads[0]).Error
}

// DropChunk deletes a chunk, unless its upload has become a content.
func (s *Files) DropChunk(ctx context.Context, upload string, number int) error {
	return s.db.write(ctx, func(tx *gorm.DB) error {
		if err := lockContents(tx); err != nil { // a commit whose answer was lost may still be on its way
			return err
		}
		return tx.Exec("DELETE FROM file_chunks WHERE upload = ? AND number = ? AND "+isLoose, upload, number).Error
	})
}

// LooseChunks lists, without their bytes, the chunks stored before a time whose uploads never became a content.
func (s *Files) LooseChunks(ctx context.Context, before Time) (chunks []FileChunk, err error) {
	err = s.db.read(ctx).Select("upload", "number").Where(isLoose).Where("stored_at < ?", before).Find(&chunks).Error
	return chunks, err
}
