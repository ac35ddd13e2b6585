package main

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/servertest"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

// TestReplicasHaveOneWinnerAndNoStaleState starts two processes at once on an
// empty database, so that they race to migrate it, and then has them race for cases.
func TestReplicasHaveOneWinnerAndNoStaleState(t *testing.T) {
	built := servertest.Build(t)
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		program := built.On(cfg)
		var servers [2]*servertest.Server
		atOnce(t, func(i int) (err error) {
			servers[i], err = program.TryServe(t)
			return err
		})
		shop := openShop(t, program, servers[0])
		both := [2]servertest.Client{{URL: servers[0].URL, Token: shop.token}, {URL: servers[1].URL, Token: shop.token}}
		// race returns the replica whose request succeeded. The other's must be refused.
		race := func(request func(i int) (path, body string)) int {
			var statuses [2]int
			atOnce(t, func(i int) error {
				path, body := request(i)
				answer, err := both[i].Send(t.Context(), path, "", body)
				statuses[i] = answer.Status
				return err
			})
			for i, status := range statuses {
				if status < http.StatusMultipleChoices && statuses[1-i] == http.StatusConflict {
					return i
				}
			}
			t.Fatalf("the answers are %v", statuses)
			return 0
		}
		expect := func(path, want string) {
			for i, replica := range both {
				if answer, err := replica.Send(t.Context(), "GET "+path, "", ""); err != nil || !strings.Contains(string(answer.Body), want) {
					t.Fatalf("replica %d lacks %s: %v %s", i, want, err, answer.Body)
				}
			}
		}

		for range 20 {
			id, _ := shop.halt(t)
			path := "/cases/" + id
			both[0].Must(t, "POST "+path+"/incidents/1/plans", `{"remedy": "retry"}`, nil)
			both[1].Must(t, "POST "+path+"/incidents/1/plans", `{"remedy": "rollback", "point": 2}`, nil)
			expect(path, `"status":"halted"`)

			winner := race(func(i int) (string, string) { return fmt.Sprintf("POST %s/plans/%d/approve", path, i+1), `{}` })
			expect(fmt.Sprintf("%s/plans/%d", path, winner+1), `"status":"applied"`)
			expect(fmt.Sprintf("%s/plans/%d", path, 2-winner), `"status":"stale"`)

			activity := []string{"send", "pack"}[winner]
			race(func(int) (string, string) { return "POST " + path + "/executions", `{"activity": "` + activity + `"}` })
			expect(path+"/executions/5", `"state":"started"`)
			race(func(int) (string, string) { return "POST " + path + "/executions/5/commit", `{}` })
			expect(path+"/executions/5", `"state":"committed"`)
		}
		both[1].Must(t, "POST /definitions", saleDefinition+"\nname: Sale", nil)
		expect("/cases/"+shop.call(t, "POST /cases", `{"definition": "sale"}`).caseID(), `"definition_version":2`)
		program.Run(t, "verify")
	})
}

func atOnce(t *testing.T, do func(i int) error) {
	var both sync.WaitGroup
	var errs [2]error
	for i := range errs {
		both.Go(func() { errs[i] = do(i) })
	}
	both.Wait()
	if errs != [2]error{} {
		t.Fatal(errs)
	}
}
