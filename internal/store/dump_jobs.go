package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
	"gorm.io/gorm"

	"github.com/backstitch-bpm/backstitch/internal/archive"
)

// jobsTable is the unfinished jobs in an export. River's own table differs between databases and between its versions.
var jobsTable = archive.Table{Name: "jobs", Columns: []string{"kind", "queue", "args", "scheduled_at"}}

func (s *Jobs) dump(tx *gorm.DB, w *archive.Writer) error {
	if err := w.Table(jobsTable); err != nil {
		return err
	}
	params := river.NewJobListParams().OrderBy(river.JobListOrderByID, river.SortOrderAsc).First(rowsPerInsert).States(
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRetryable,
		rivertype.JobStateRunning, rivertype.JobStateScheduled)
	for {
		page, err := s.queuer.JobListTx(tx.Statement.Context, sqlTxOf(tx), params)
		if err != nil || len(page.Jobs) == 0 {
			return err
		}
		for _, job := range page.Jobs {
			row := []any{job.Kind, job.Queue, string(job.EncodedArgs), job.ScheduledAt.UnixMicro()}
			if err := w.Row(row); err != nil {
				return err
			}
		}
		params = params.After(page.LastCursor)
	}
}

// sqlTxOf is for a tx that a Transaction has given.
func sqlTxOf(tx *gorm.DB) *sql.Tx { return tx.Statement.ConnPool.(*sql.Tx) }

// carriedJob is the arguments of a job of any kind.
type carriedJob struct {
	kind string
	json.RawMessage
}

func (j carriedJob) Kind() string { return j.kind }

func (s *Jobs) restore(tx *gorm.DB, table archive.Table, r *archive.Reader) error {
	if !slices.Equal(table.Columns, jobsTable.Columns) {
		return errors.New("its columns are not known")
	}
	// No job is sending now, and the numbers of the old ones mean nothing here.
	const release = "UPDATE deliveries SET job_id = 0, claimed_until = NULL WHERE status <> 'delivered'"
	if err := tx.Exec(release).Error; err != nil {
		return err
	}
	return inBatches(r, rowsPerInsert, func(rows [][]any) error {
		params := make([]river.InsertManyParams, len(rows))
		for i, row := range rows {
			kind, _ := row[0].(string) // River refuses what is left empty
			queue, _ := row[1].(string)
			args, _ := row[2].(string)
			micros, _ := row[3].(int64)
			params[i] = river.InsertManyParams{
				Args: carriedJob{kind, []byte(args)}, InsertOpts: &river.InsertOpts{Queue: queue},
			}
			if due := time.UnixMicro(micros); time.Until(due) > 0 {
				params[i].InsertOpts.ScheduledAt = due
			}
		}
		queued, err := s.queuer.InsertManyTx(tx.Statement.Context, sqlTxOf(tx), params)
		for i := 0; i < len(queued) && err == nil; i++ {
			err = adoptStream(tx, queued[i].Job)
		}
		return err
	})
}

// adoptStream gives a job the deliveries of its stream that wait for a retry, since only their own job waits with them.
func adoptStream(tx *gorm.DB, job *rivertype.JobRow) error {
	var stream Stream
	if job.Kind != stream.Kind() {
		return nil
	}
	if err := json.Unmarshal(job.EncodedArgs, &stream); err != nil {
		return err
	}
	const adopt = "UPDATE deliveries SET job_id = ? WHERE case_id = ? AND webhook_id = ? AND status = ?"
	return tx.Exec(adopt, job.ID, stream.CaseID, stream.WebhookID, Retrying).Error
}
