package store

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"gorm.io/gorm"
)

const (
	// groupPatience is how long a group waits for a lock that another replica holds.
	// Then its members go on alone, so that one stuck case holds up no others.
	groupPatience = 2 * time.Second
	// groupTimeout ends a group whose database has stopped answering.
	groupTimeout = time.Minute
)

// errGoAlone tells a member that its group stored nothing, maybe through another's fault.
var errGoAlone = errors.New("the group was rolled back")

// Append stores a change, whole or not at all, and returns once it is durable.
// It returns [ErrConflict] if the log already has one of the events' numbers,
// [ErrDuplicate] if a new case's key is taken, [ErrAnswered] if the receipt's is,
// and [ErrHeard] if a hook's is. After any other error the change may have been stored.
//
// Changes that arrive while a transaction is under way share the next one, and
// with it one sync of the disk. No change waits for a group to fill.
func (s *Store) Append(ctx context.Context, c Change) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if c.canShare() {
		if err := s.appendInGroup(ctx, &c); !errors.Is(err, errGoAlone) {
			return err
		}
	}
	return s.write(ctx, func(tx *gorm.DB) error { return s.apply(tx, &c) })
}

// canShare is false for a change whose locks a group could not take in order, and for one that is slow.
func (c Change) canShare() bool { return len(c.Events) > 0 && len(c.AddHolds) == 0 && c.Erasure == nil }

// appendInGroup waits until someone has stored the change, or for the turn to
// store all that are waiting. Once a group has taken c, it outlasts ctx.
func (s *Store) appendInGroup(ctx context.Context, c *Change) error {
	result := s.appends.join(c)
	select {
	case err := <-result:
		return err
	case s.appends.turn <- struct{}{}:
		s.lead(context.WithoutCancel(ctx))
	case <-ctx.Done():
		if s.appends.leave(c) {
			return ctx.Err()
		}
	}
	return <-result
}

// lead stores the waiting changes, tells each how it went, and gives up the turn.
func (s *Store) lead(ctx context.Context) {
	changes, results := s.appends.take()
	outcome := errGoAlone // if there is a panic
	defer func() {
		for _, result := range results {
			result <- outcome
		}
		<-s.appends.turn
	}()
	if len(changes) > 0 {
		outcome = s.commitGroup(ctx, changes)
	}
}

// commitGroup returns [errGoAlone] only if it is certain that nothing was stored.
func (s *Store) commitGroup(ctx context.Context, changes []*Change) error {
	slices.SortFunc(changes, func(a, b *Change) int { return cmp.Compare(a.CaseID, b.CaseID) })
	ctx, cancel := context.WithTimeout(ctx, groupTimeout)
	defer cancel()
	if s.writer.Name() == "postgres" && !slices.ContainsFunc(changes, func(c *Change) bool { return !c.isOnlyCore() }) {
		stored, err := coreOf(changes).commitUnlessHeard(s.writer.WithContext(ctx), noticeTypes(changes))
		if wasRolledBack(err) {
			return errGoAlone
		} else if stored || err != nil {
			return err
		}
	}
	return s.write(ctx, func(tx *gorm.DB) error {
		patient, cancel := context.WithTimeout(ctx, groupPatience)
		defer cancel()
		err := s.apply(tx.WithContext(patient), changes...)
		if err != nil && (len(changes) > 1 || patient.Err() != nil) {
			return errGoAlone
		}
		return err
	})
}

func noticeTypes(changes []*Change) []string {
	types := []string{}
	for _, c := range changes {
		for _, n := range c.Notices {
			if !slices.Contains(types, n.Type) {
				types = append(types, n.Type)
			}
		}
	}
	return types
}

// appendQueue is the changes that wait for the next transaction.
type appendQueue struct {
	// turn is full while someone leads a group.
	turn chan struct{}

	mu      sync.Mutex
	changes []*Change
	results []chan<- error
}

func (q *appendQueue) join(c *Change) <-chan error {
	result := make(chan error, 1)
	q.mu.Lock()
	defer q.mu.Unlock()
	q.changes, q.results = append(q.changes, c), append(q.results, result)
	return result
}

// leave reports false if a group has taken the change.
func (q *appendQueue) leave(c *Change) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	i := slices.Index(q.changes, c)
	if i >= 0 {
		q.changes, q.results = slices.Delete(q.changes, i, i+1), slices.Delete(q.results, i, i+1)
	}
	return i >= 0
}

func (q *appendQueue) take() (changes []*Change, results []chan<- error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	changes, results, q.changes, q.results = q.changes, q.results, nil, nil
	return changes, results
}
