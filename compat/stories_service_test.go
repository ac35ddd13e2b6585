package compat

import "slices"

var serviceStories = []story{
	{
		key: "batch",
		begin: func(c player) {
			for _, member := range batchMembers(c) {
				bookTrip(member)
				member.fail("book_tickets", "closed")
			}
		},
		breakOff: func(c player) {
			var batch struct{ ID string }
			const request = `{"incidents": {"code": "closed"}, "remedy": "correct", "fields": {"city": "Porto"}}`
			c.site.call("POST /batches", request, &batch)
			c.other("2").obstruct("UPDATE ON batch_cases")
			c.site.call("POST /batches/"+batch.ID+"/approve", `{"note": "Lisbon is closed"}`, nil)
			c.site.await("the batch is half applied", func() bool {
				return slices.Contains(c.site.batchResults(), batchResult{"applied"})
			})
		},
		finish: func(c player) {
			for _, member := range batchMembers(c) {
				member.compensate(4, "done")
				member.run("book_hotel", `{"hotel_fee": "450"}`)
				member.run("book_tickets", `{"tickets": 2}`)
			}
		},
	},
	{
		key:   "delivery-retrying",
		begin: failTrip,
		withoutJobs: func(c player) {
			c.remedy(backToTheCity)
			c.site.await("a delivery has failed", func() bool {
				return len(list[struct{}](c.site, "/deliveries?status=retrying&case="+c.id())) > 0
			})
		},
		finish: func(c player) {
			c.compensate(4, "done")
			tryAnotherCity(c)
		},
	},
	{
		key: "erased",
		begin: func(c player) {
			c.create("claim", `{}`)
			c.run("enter", `{"amount": "5000"}`)
			assess(c)
			c.fail("pay", "wrong_fee")
			c.remedy(`{"remedy": "correct", "fields": {"amount": "300"}}`)
			c.site.awaitJobs()
			pay(c)
			c.post("/erase", "")
		},
		finish: func(c player) { c.post("/erase", "") },
	},
	{
		key: "imported",
		begin: func(c player) {
			c.create("letter", `{}`)
			c.run("write", `{}`)
		},
		finish: func(c player) {
			// Saving an overlay reads the stored file again.
			c.site.call("PUT /definitions/letter/overlay", `{"activities": {"send": {"effect": "irreversible"}}}`, nil)
			c.run("send", `{}`)
		},
	},
}

func batchMembers(c player) []player {
	return []player{c.other("1"), c.other("2")}
}
