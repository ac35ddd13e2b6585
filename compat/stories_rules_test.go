package compat

import "fmt"

// Each timer is at a fixed time that is long past or far off, so that today's date does not matter.
const (
	longAgo = `{"remind_at": "2020-01-01T00:00:00Z"}`
	farOff  = `{"remind_at": "2200-01-01T00:00:00Z"}`
)

var ruleStories = []story{
	{
		key: "rule-due",
		withoutJobs: func(c player) {
			c.create("claim", `{}`)
			c.run("enter", `{"amount": "5000"}`)
		},
		finish: assessAndPay,
	},
	{
		key: "rule-due-to-set",
		withoutJobs: func(c player) {
			enterClaim(c, `{}`)
			c.run("assess", `{"grade": "fair"}`)
		},
		finish: pay,
	},
	{
		key:         "rule-due-to-recover",
		begin:       assessClaim,
		withoutJobs: func(c player) { c.fail("pay", "network.timeout") },
		finish:      pay,
	},
	{
		key: "rule-due-to-set-again",
		begin: func(c player) {
			assessClaim(c)
			c.fail("pay", "wrong_fee")
		},
		withoutJobs: func(c player) { c.remedy(`{"remedy": "correct", "fields": {"amount": "300"}}`) },
		finish:      pay,
	},
	{
		key: "rule-to-set-again-after-a-redo",
		begin: func(c player) {
			assessClaim(c)
			c.fail("pay", "wrong_fee")
			c.remedy(`{"remedy": "rollback", "point": 1}`)
		},
		finish: func(c player) {
			c.run("enter", `{"amount": "300"}`)
			c.site.awaitJobs()
			pay(c)
		},
	},
	{
		key:         "timer-due",
		withoutJobs: func(c player) { enterClaim(c, longAgo) },
		finish:      assessAndPay,
	},
	{
		key: "timer-rung",
		breakOff: func(c player) {
			c.obstruct("INSERT ON firings")
			c.create("claim", longAgo)
			c.site.await("the timer has rung", func() bool {
				return len(c.site.database().Rows("SELECT id FROM river_job WHERE errors IS NOT NULL")) > 0
			})
		},
		finish: func(c player) {
			c.run("enter", `{"amount": "200"}`)
			assessAndPay(c)
		},
	},
	{
		key:    "timer-far-off",
		begin:  func(c player) { enterClaim(c, farOff) },
		finish: assessAndPay,
	},
	{
		key:         "signal-due",
		begin:       func(c player) { enterClaim(c, ownPolicy(c)) },
		withoutJobs: signalRate,
		finish:      assessAndPay,
	},
	{
		key: "set-by-a-signal",
		begin: func(c player) {
			enterClaim(c, ownPolicy(c))
			signalRate(c)
			c.site.awaitJobs()
			assess(c)
			c.fail("pay", "wrong_grade")
		},
		finish: assessAgainAndPay,
	},
	{
		key: "set-by-another-case",
		begin: func(c player) {
			enterClaim(c, ownPolicy(c))
			enterClaim(c.other("source"), ownPolicy(c))
			c.other("source").run("assess", `{"grade": "fraud"}`)
			c.site.awaitJobs()
			assess(c)
			c.fail("pay", "wrong_grade")
		},
		finish: func(c player) {
			assessAgainAndPay(c)
			pay(c.other("source"))
		},
	},
}

func ownPolicy(c player) string {
	return fmt.Sprintf(`{"policy": %q}`, c.key)
}

func signalRate(c player) {
	c.site.call("POST /signals", fmt.Sprintf(`{"name": "rate", "data": {"policy": %q, "rate": "1.25"}}`, c.key), nil)
}

func enterClaim(c player, fields string) {
	c.create("claim", fields)
	c.run("enter", `{"amount": "200"}`)
}

// assess waits for the fee, which the release sets in a job.
func assess(c player) {
	c.run("assess", `{"grade": "fair"}`)
	c.site.await("the fee is set", func() bool {
		var state struct{ Fields struct{ Fee string } }
		c.site.call("GET "+c.path(), "", &state)
		return state.Fields.Fee != ""
	})
}

func assessClaim(c player) {
	enterClaim(c, `{}`)
	assess(c)
}

func pay(c player) {
	c.run("pay", `{"paid": "180"}`)
}

func assessAndPay(c player) {
	assess(c)
	pay(c)
}

func assessAgainAndPay(c player) {
	c.remedy(`{"remedy": "rollback", "point": 2}`)
	assessAndPay(c)
}
