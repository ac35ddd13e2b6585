package cases

import (
	"context"
	"sync"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/caselog"
	"github.com/backstitch-bpm/backstitch/internal/files"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// File opens a file that a case has, or has had. A worker gets only those of their tasks.
func (s *Service) File(ctx context.Context, actor accounts.Actor, id, fileID string) (files.Download, error) {
	may, err := caselog.Read(ctx, s.log, id, func(c *casefile.Case) (bool, error) {
		if actor.May(accounts.ReadCases) {
			return s.store.Files.IsInCase(ctx, id, fileID)
		}
		return filesInTasks(c, actor)[fileID], nil
	})
	if err != nil {
		return files.Download{}, err
	}
	return files.Open(ctx, s.store, fileID, func(store.UploadedFile) bool { return may })
}

// AttachableFile opens a file that the actor could attach to a case, whether or not that has it yet.
// With no case's id, it is one that they could attach to any.
func (s *Service) AttachableFile(ctx context.Context, actor accounts.Actor, id, fileID string) (files.Download, error) {
	if id == "" || actor.May(accounts.ReadCases) {
		return files.Open(ctx, s.store, fileID, files.RightOf(actor))
	}
	return caselog.Read(ctx, s.log, id, func(c *casefile.Case) (files.Download, error) {
		return files.Open(ctx, s.store, fileID, rightIn(c, actor))
	})
}

// withFiles resolves the files among values that the actor gives to a case.
func (s *Service) withFiles(
	ctx context.Context, c *casefile.Case, actor accounts.Actor, values casefile.Input,
) (casefile.Input, error) {
	return files.Resolve(ctx, s.store, c.Process.Schema(), values, rightIn(c, actor))
}

// rightIn adds to the actor's own right the files that they see in a case.
func rightIn(c *casefile.Case, actor accounts.Actor) files.Right {
	own := files.RightOf(actor)
	seen := sync.OnceValue(func() map[string]bool { return filesInTasks(c, actor) })
	return func(f store.UploadedFile) bool { return own(f) || seen()[f.ID] }
}

// filesInTasks returns the ids of the files that [Service.Execution] shows the actor, and of those that they wrote.
func filesInTasks(c *casefile.Case, actor accounts.Actor) map[string]bool {
	ids := map[string]bool{}
	note := func(values versioning.Values) {
		for _, v := range values {
			if file, isFile := v.Attachment(); isFile {
				ids[file.ID] = true
			}
		}
	}
	for _, e := range c.Executions {
		if !seesExecution(actor, e) {
			continue
		}
		ran := recordFor(c, actor, e)
		note(ran.Inputs)
		if e.CommittedBy == actor.Name || e.ConfirmedBy == actor.Name || seesOutputs(c, actor, e) {
			note(ran.Results)
		}
		if e.Assignee == actor.Name && e.RedoOf != nil {
			note(earlierAnswers(e))
		}
	}
	return ids
}
