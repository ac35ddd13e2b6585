package compat

import "slices"

// A change to a story's finish, or to anything before it, calls for new fixtures.
var stories = slices.Concat(recoveryStories, engineStories, instanceStories, controlStories, ruleStories, serviceStories)

const (
	backToTheDate = `{"remedy": "rollback", "point": 1}`
	backToTheCity = `{"remedy": "rollback", "point": 2}`
	retry         = `{"remedy": "retry"}`
)

var recoveryStories = []story{
	{
		key: "running",
		begin: func(c player) {
			bookTrip(c)
			c.start("book_tickets")
		},
		finish: func(c player) { c.commit(5, `{"tickets": 9007199254740993}`) },
	},
	{
		key:   "halted",
		begin: failTrip,
		finish: func(c player) {
			c.remedy(backToTheCity)
			c.compensate(4, "done")
			tryAnotherCity(c)
		},
	},
	{
		key: "proposed",
		begin: func(c player) {
			failTrip(c)
			c.propose(retry)
			c.post("/plans/1/reject", `{"note": "They stay sold out"}`)
			c.propose(backToTheCity)
		},
		finish: func(c player) {
			c.approve(2)
			c.compensate(4, "done")
			tryAnotherCity(c)
		},
	},
	{
		key: "half-compensated",
		begin: func(c player) {
			failTrip(c)
			c.remedy(backToTheDate)
			c.compensate(4, "done")
		},
		finish: func(c player) {
			c.compensate(3, "done")
			c.run("choose_date", `{"date": "2027-04-01"}`)
			c.run("book_flight", `{"flight_fee": "700"}`)
			c.run("book_hotel", `{"hotel_fee": "400"}`)
			c.run("book_tickets", `{"tickets": 2}`)
		},
	},
	{
		key: "half-cancelled",
		begin: func(c player) {
			failTrip(c)
			c.remedy(`{"remedy": "cancel"}`)
			c.compensate(4, "failed")
		},
		finish: func(c player) {
			c.post("/executions/4/compensation", `{"result": "waived", "note": "The hotel keeps the fee"}`)
			c.compensate(3, "done")
		},
	},
	{
		key: "kept-work-waiting",
		begin: func(c player) {
			failTrip(c)
			c.remedy(backToTheCity)
			c.compensate(4, "done")
		},
		finish: tryAnotherCity,
	},
	{
		key: "corrected-and-pinned",
		begin: func(c player) {
			failTrip(c)
			c.remedy(`{"remedy": "correct", "fields": {"date": "2027-04-01"}, "keep": [4]}`)
			c.compensate(3, "done")
		},
		finish: func(c player) {
			c.run("book_flight", `{"flight_fee": "700"}`)
			c.run("book_tickets", `{"tickets": 2}`)
		},
	},
	{
		key: "completed",
		begin: func(c player) {
			failTrip(c)
			c.remedy(`{"remedy": "skip", "fields": {"tickets": 1}}`)
		},
		finish: func(c player) {
			c.post("/incidents", `{"reason": "The wrong city", "suspects": ["city"]}`)
			c.remedy(`{"remedy": "correct", "fields": {"city": "Porto"}, "keep": [5]}`)
			c.compensate(4, "done")
			c.run("book_hotel", `{"hotel_fee": "450"}`)
		},
	},
	{
		key: "codes-of-a-caller",
		begin: func(c player) {
			bookTrip(c)
			c.fail("book_tickets", "backstitch.no_flow")
			c.post("/incidents", `{"reason": "Not from the server", "code": "backstitch.rule_chain"}`)
		},
		finish: func(c player) {
			c.remedy(retry)
			c.approve(c.post("/incidents/1/plans", retry))
			c.run("book_tickets", `{"tickets": 2}`)
		},
	},
}

func bookTrip(c player) {
	c.create("trip", `{}`)
	c.run("choose_date", `{"date": "2027-03-01"}`)
	c.run("choose_city", `{"city": "Lisbon"}`)
	c.run("book_flight", `{"flight_fee": "800.10"}`)
	c.run("book_hotel", `{"hotel_fee": "500.20"}`)
}

func failTrip(c player) {
	bookTrip(c)
	c.fail("book_tickets", "sold_out")
}

func tryAnotherCity(c player) {
	c.run("choose_city", `{"city": "Porto"}`)
	c.run("book_hotel", `{"hotel_fee": "450"}`)
	c.run("book_tickets", `{"tickets": 2}`)
}
