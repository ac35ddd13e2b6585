package compat

import (
	"sync"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/servertest"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

// site is a program with its store, its server and the receiver of its webhook.
type site struct {
	t        *testing.T
	program  servertest.Program
	token    string
	server   *servertest.Server
	receiver *receiver
	database func() storetest.Raw
	story    string // the key of the one that is being played, for a failure to name
}

func newSite(t *testing.T, program servertest.Program, token string) *site {
	return &site{
		t:        t,
		program:  program,
		token:    token,
		receiver: newReceiver(t),
		database: sync.OnceValue(func() storetest.Raw { return storetest.OpenRaw(t, program.Store) }),
	}
}

// open starts the server with its jobs held back, and returns all that it shows.
func (s *site) open() map[string]any {
	s.database().Exec("UPDATE webhooks SET url = '" + s.receiver.URL + "'")
	s.pauseJobs("queue")
	s.start()
	return s.shown()
}

// carryOn lets the jobs go, finishes every story, and returns how the cases have ended.
func (s *site) carryOn() ends {
	waiting := s.deliveryIDs()
	s.stop()
	s.resumeJobs()
	s.start()
	s.awaitJobs()
	s.play(func(st story) moves { return st.finish })
	s.awaitJobs()
	return s.ends(waiting)
}

func (s *site) start() {
	s.server = s.program.Serve(s.t, "--log-level", "warn")
	s.call("GET /resources", "", nil) // which is answered once the server is ready
}

func (s *site) stop() {
	must(s.t, s.server.Stop())
}

// call makes a request that must succeed, and decodes the answer into out unless that is nil.
func (s *site) call(request, body string, out any) {
	s.t.Helper()
	client := servertest.Client{URL: s.server.URL, Token: s.token}
	if err := client.Call(s.t.Context(), request, body, out); err != nil {
		s.t.Fatal(s.story, err)
	}
}

// list returns the items of a list.
func list[T any](s *site, path string) []T {
	s.t.Helper()
	var page struct{ Items []T }
	s.call("GET "+path, "", &page)
	return page.Items
}

// pauseJobs keeps the next server from working the queues that an SQL expression over River's jobs names.
func (s *site) pauseJobs(queue string) {
	s.database().Exec("DELETE FROM river_queue")
	s.database().Exec("INSERT INTO river_queue (name, paused_at, updated_at) " +
		"SELECT DISTINCT " + queue + ", CURRENT_TIMESTAMP, CURRENT_TIMESTAMP FROM river_job")
}

// resumeJobs also makes every job and every retry due, whatever today's date. A job that wakes a case too early waits.
func (s *site) resumeJobs() {
	s.database().Exec("UPDATE river_queue SET paused_at = NULL")
	s.database().Exec("UPDATE river_job SET state = 'available', scheduled_at = '2020-01-01 00:00:00' " +
		"WHERE finalized_at IS NULL")
	s.database().Exec("UPDATE deliveries SET next_attempt_at = 1 WHERE next_attempt_at IS NOT NULL")
}

// awaitJobs returns when no job is left but those that are scheduled for later.
func (s *site) awaitJobs() {
	s.t.Helper()
	const busy = "SELECT kind FROM river_job WHERE finalized_at IS NULL AND state <> 'scheduled'"
	s.await("the jobs have ended", func() bool { return len(s.database().Rows(busy)) == 0 })
}

func (s *site) await(what string, holds func() bool) {
	s.t.Helper()
	deadline := time.Now().Add(time.Minute)
	for !holds() {
		if time.Now().After(deadline) {
			s.t.Fatalf("%s gave up waiting until %s", s.story, what)
		}
		time.Sleep(20 * time.Millisecond)
	}
}
