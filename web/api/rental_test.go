package api_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

// setClock moves the clock of every replica.
func (c client) setClock(to string) {
	at, err := time.Parse(time.RFC3339, to)
	if err != nil {
		c.t.Fatal(err)
	}
	c.skew.Store(int64(time.Until(at)))
}

// settle does, for every case, what the jobs would do by now.
func (c client) settle() {
	c.t.Helper()
	for range 2 { // one case's rules may trigger another's
		for _, item := range c.every("/cases?limit=100") {
			if err := c.Automation.Wake(c.t.Context(), item.at("id").String()); err != nil {
				c.t.Fatal(err)
			}
		}
	}
}

func (c client) signal(name, data string) {
	c.t.Helper()
	id := c.ok("POST /signals", fmt.Sprintf(`{"name": %q, "data": %s}`, name, data)).at("id").String()
	if err := c.Automation.Spread(c.t.Context(), id); err != nil {
		c.t.Fatal(err)
	}
	c.settle()
}

func (c client) messages(path string) string {
	return c.ok("GET /notifications?case="+strings.TrimPrefix(path, "/cases/"), nil).at("items.*.message").String()
}

// rentals runs a test on the car rental example, in the small hours of 1 June 2027.
func rentals(t *testing.T, test func(t *testing.T, admin client)) {
	each(t, func(t *testing.T, admin client) {
		admin.setClock("2027-06-01T07:00:00Z")
		admin.ok("POST /definitions", example(t, "accident.yaml"))
		warnings := admin.ok("POST /definitions", example(t, "car-rental.yaml")).at("warnings").String()
		if !strings.Contains(warnings, `\"relief_away\" can trigger itself`) {
			t.Errorf("warnings: %s", warnings)
		}
		test(t, admin)
	})
}

// rent books a car for some hours of that day, and hands it over if asked.
func (c client) rent(customer, plate string, from, to int, handOver bool) string {
	path := "/cases/" + c.ok("POST /cases", `{"definition": "car_rental"}`).at("id").String()
	c.run(path, "take_booking", fmt.Sprintf(`{"customer": %q, "pickup_time": "2027-06-01T%02d:00:00Z", "return_time": "2027-06-01T%02d:00:00Z"}`, customer, from, to))
	c.run(path, "choose_car", fmt.Sprintf(`{"plate": %q}`, plate))
	if handOver {
		c.run(path, "prepare_documents", `{}`)
		c.run(path, "hand_over", `{"picked_up": true}`)
	}
	return path
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestALateReturnWarnsTheNextBookingOfThatCar(t *testing.T) {
	rentals(t, func(t *testing.T, admin client) {
		out, next := admin.rent("A", "X1", 8, 12, true), admin.rent("B", "X1", 13, 15, false)
		later, otherCar := admin.rent("C", "X1", 18, 20, false), admin.rent("D", "Y2", 13, 15, false)
		admin.replica().signal("running_late", `{"plate": "X1", "until": "2027-06-01T14:00:00Z"}`)
		admin.ok("GET "+out, nil).has(t, "fields.return_time", "2027-06-01T14:00:00Z")
		expect(t, admin.messages(next), `["Car X1 will be back too late for B"]`)
		expect(t, admin.messages(out)+admin.messages(later)+admin.messages(otherCar), "[][][]")
		if actors := admin.ok("GET "+next+"/history", nil).at("items.*.actor").String(); !strings.Contains(actors, "rule:late_return") {
			t.Errorf("the history has the actors %s", actors)
		}

		agent := admin.as(accounts.Worker, "agents")
		admin.as(accounts.Worker).ok("GET /notifications", nil).has(t, "items", "[]")
		admin.as(accounts.Worker).refused("404 not_found", "POST "+next+"/notifications/1/dismiss", nil)
		agent.ok("POST "+next+"/notifications/1/dismiss", nil).has(t, "dismissed_by", agent.name)
		agent.ok("GET /notifications?status=new", nil).has(t, "items", "[]")
	})
}

func TestACancellationAndAnAccident(t *testing.T) {
	rentals(t, func(t *testing.T, admin client) {
		out, booked := admin.rent("A", "X1", 8, 12, true), admin.rent("B", "X1", 13, 15, false)
		admin.signal("cancellation", `{"customer": "A"}`)
		admin.signal("cancellation", `{"customer": "B"}`)
		admin.ok("GET "+out, nil).has(t, "status", "active")
		admin.ok("GET "+booked, nil).has(t, "status", "compensating", "pending_compensations", "[2]")

		admin.signal("accident", `{"plate": "X1", "place": "Ring road"}`)
		accidents := admin.ok("GET /cases?definition=accident", nil).has(t, "items.*.status", `["active"]`)
		admin.ok("GET /cases/"+accidents.at("items.0.id").String(), nil).has(t, "fields", `{"customer":"A","place":"Ring road","plate":"X1"}`)
		expect(t, admin.messages(out), `["Car X1 has had an accident"]`)
	})
}

func TestANoShowAndATaskPastItsDeadline(t *testing.T) {
	rentals(t, func(t *testing.T, admin client) {
		came, absent := admin.rent("A", "X1", 8, 12, true), admin.rent("B", "Y2", 8, 12, false)
		admin.start(absent, "prepare_documents")
		admin.setClock("2027-06-01T07:29:00Z")
		admin.settle()
		expect(t, admin.messages(absent), "[]")
		admin.setClock("2027-06-01T09:59:00Z")
		admin.settle()
		expect(t, admin.messages(absent)+admin.messages(came), `["The documents have taken more than half an hour."][]`)
		admin.ok("GET /incidents", nil).has(t, "items", "[]")

		admin.setClock("2027-06-01T10:00:01Z")
		admin.settle()
		admin.ok("GET /incidents", nil).has(t, "items.*.code", `["customer.no_show"]`)
		admin.ok("GET "+absent+"/plans", nil).has(t, "items.*.status", `["proposed"]`, "items.0.proposed_by", "rule:no_show")

		admin.setClock("2027-06-04T06:31:00Z") // three mornings later
		admin.settle()
		expect(t, admin.messages(came), `["Car X1 is out"]`)
	})
}

func TestReassignmentAndAChainThatDoesNotEnd(t *testing.T) {
	rentals(t, func(t *testing.T, admin client) {
		path := admin.rent("A", "X1", 8, 12, false)
		admin.start(path, "prepare_documents")
		admin.signal("desk_away", `{"desk": "front-desk"}`)
		admin.ok("GET /tasks", nil).has(t, "items.*.assignee", `["relief-desk"]`)
		relief := admin
		var err error
		if relief.token, err = admin.Accounts.CreateToken(t.Context(), "relief-desk", accounts.Worker, nil); err != nil {
			t.Fatal(err)
		}
		relief.ok("GET /tasks", nil).has(t, "items.*.execution", "[4]")

		admin.signal("desk_away", `{"desk": "relief-desk"}`)
		admin.ok("GET /incidents", nil).has(t, "items.*.code", `["backstitch.rule_chain"]`)
		if n := len(admin.every("/firings?limit=100&rule=relief_away")); n != 99 {
			t.Errorf("%d firings followed the first", n)
		}
	})
}
