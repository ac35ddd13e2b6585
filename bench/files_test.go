package bench_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/backstitch-bpm/backstitch/internal/files"
	"github.com/backstitch-bpm/backstitch/versioning"
)

const scanned = `{"key": "scanned", "fields": [{"key": "scan", "type": "file"}],
	"activities": [{"key": "read", "reads": ["scan"], "writes": []}]}`

// BenchmarkUploads sends ten different files of the largest size at once, and then fetches them at once.
// It reports how far the server's peak memory rose above what it held before.
func BenchmarkUploads(b *testing.B) {
	onEachDatabase(b, func(b *testing.B, open func() site) {
		s := open()
		s.Must(b, "POST /definitions", scanned, nil)
		before := residentMegabytes(b, s.server.PID)
		stored := make([]versioning.Attachment, 10)
		atOnce := func(name string, work func(i int) error) {
			began := time.Now()
			var all errgroup.Group
			for i := range stored {
				all.Go(func() error { return work(i) })
			}
			if err := all.Wait(); err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(time.Since(began).Seconds(), "s-"+name)
			b.ReportMetric(peakMegabytes(b, s.server.PID)-before, "added-MB-"+name)
		}

		atOnce("up", func(i int) error {
			return s.stream(b, http.MethodPost, "/files?name=scan", noise(i), func(answer io.Reader) error {
				return json.NewDecoder(answer).Decode(&stored[i])
			})
		})
		atOnce("down", func(i int) error {
			var c struct{ ID string }
			start := fmt.Sprintf(`{"definition": "scanned", "fields": {"scan": %q}}`, stored[i].ID)
			if err := s.Call(b.Context(), "POST /cases", start, &c); err != nil {
				return err
			}
			return s.stream(b, http.MethodGet, "/cases/"+c.ID+"/files/"+stored[i].ID, nil, func(answer io.Reader) error {
				if hashOf(answer) != hashOf(noise(i)) {
					return fmt.Errorf("file %d came back with other bytes", i)
				}
				return nil
			})
		})
	})
}

// noise is the content of a file of the largest size, which differs for each seed.
func noise(seed int) io.Reader {
	return io.LimitReader(rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, seed))), files.MaxBytes)
}

func hashOf(content io.Reader) string {
	hash := sha256.New()
	_, err := io.Copy(hash, content)
	return fmt.Sprintf("%x %v", hash.Sum(nil), err)
}

// stream makes a request that should succeed, and holds neither body in memory.
func (s site) stream(b *testing.B, method, path string, body io.Reader, read func(io.Reader) error) error {
	r, err := http.NewRequestWithContext(b.Context(), method, s.URL+"/api/v1"+path, body)
	if err != nil {
		return err
	}
	r.Header.Set("Authorization", "Bearer "+s.Token)
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s %s: %s", method, path, response.Status)
	}
	return read(response.Body)
}
