package compat

const payees = `{"payees": ["ada", "bob"]}`

// The release had no items, and told an activity's instances apart by their order.
var instanceStories = []story{
	{
		key: "instances-by-the-server",
		begin: func(c player) {
			c.create("payouts", "{}")
			c.run("list", payees)
		},
		finish: func(c player) {
			c.run("pay", `{"receipt": "for both"}`)
			c.run("report", "{}")
		},
	},
	{
		key: "instances-half-paid",
		begin: func(c player) {
			e := c.engineOf("payouts")
			e.run("list#1", payees)
			e.run("pay#1", `{"receipt": "for ada"}`)
		},
		finish: func(c player) {
			e := c.engineOf("payouts")
			e.run("pay#2", `{"receipt": "for bob"}`)
			e.run("report#1", "{}")
			e.complete(0)
		},
	},
	{
		key: "instances-replaying",
		begin: func(c player) {
			e := c.engineOf("payouts")
			e.run("list#1", payees)
			e.run("pay#1", `{"receipt": "for ada"}`)
			e.run("pay#2", `{"receipt": "for bob"}`)
			e.send("aborted", 0, "activity.aborted", about("report#1")+`, "reason": "No paper"`)
			c.remedy(retry)
			e.resume("all")
			e.ask("list#2", "reuse")
			e.ask("pay#3", "reuse")
		},
		finish: func(c player) {
			e := c.engineOf("payouts")
			e.ask("pay#4", "reuse")
			e.run("report#2", "{}")
			e.complete(0)
		},
	},
}
