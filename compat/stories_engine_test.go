package compat

var engineStories = []story{
	{
		key:   "engine-resuming",
		begin: rollBackUnderAnEngine,
		finish: func(c player) {
			e := c.engineOf("trip")
			e.ask("choose_date#1", "run") // a redelivery, which gets its first answer
			e.ask("choose_city#2", "wait")
			e.resume("from_point")
			replayFromTheCity(c)
		},
	},
	{
		key: "engine-replaying",
		begin: func(c player) {
			rollBackUnderAnEngine(c)
			c.engineOf("trip").resume("all")
			c.engineOf("trip").ask("choose_date#2", "reuse")
		},
		finish: replayFromTheCity,
	},
	{
		key: "engine-events-held",
		begin: func(c player) {
			e := c.engineOf("trip")
			e.commit(1, "choose_date#1", `{"date": "2027-03-01"}`)
			e.commit(4, "book_hotel#1", `{"hotel_fee": 500.20}`)
			e.commit(3, "book_flight#1", `{"flight_fee": 800.10}`)
		},
		finish: func(c player) {
			e := c.engineOf("trip")
			e.commit(2, "choose_city#1", `{"city": "Lisbon"}`)
			e.commit(5, "book_tickets#1", `{"tickets": 2}`)
			e.complete(6)
		},
	},
}

func rollBackUnderAnEngine(c player) {
	e := c.engineOf("trip")
	e.run("choose_date#1", `{"date": "2027-03-01"}`)
	e.run("choose_city#1", `{"city": "Lisbon"}`)
	e.run("book_flight#1", `{"flight_fee": 800.10}`)
	e.send("changed", 0, "fields.changed", `"fields": {"remark": "Not in the definition"}`)
	e.run("book_hotel#1", `{"hotel_fee": 500.20}`)
	e.send("aborted", 0, "activity.aborted", about("book_tickets#1")+`, "reason": "Sold out"`)
	c.remedy(backToTheCity)
	e.send("compensated", 0, "activity.compensated", `"execution": "book_hotel#1"`)
}

func replayFromTheCity(c player) {
	e := c.engineOf("trip")
	e.run("choose_city#2", `{"city": "Porto"}`)
	e.ask("book_flight#2", "reuse")
	e.run("book_hotel#2", `{"hotel_fee": 450}`)
	e.run("book_tickets#2", `{"tickets": 2}`)
	e.complete(0)
}
