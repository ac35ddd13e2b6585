package compat

var controlStories = []story{
	{
		key: "loop",
		begin: func(c player) {
			c.create("survey", `{}`)
			c.run("prepare", `{"topic": "Rain"}`)
			for _, done := range []string{"false", "false", "true"} {
				c.run("measure", `{"done": `+done+`}`)
				c.run("note", `{"summary": "Wet"}`)
			}
			c.fail("publish", "wrong_topic")
			c.remedy(`{"remedy": "rollback", "point": 1}`)
			c.run("prepare", `{"topic": "Snow"}`)
			c.run("note", `{"summary": "Cold"}`)
		},
		finish: func(c player) {
			c.run("note", `{"summary": "Colder"}`)
			c.run("note", `{"summary": "Coldest"}`)
			c.run("publish", `{}`)
		},
	},
	{
		key: "no-flow",
		begin: func(c player) {
			c.create("survey", `{}`)
			c.run("prepare", `{"topic": "Rain"}`)
			c.run("measure", `{}`)
			c.run("note", `{"summary": "Wet"}`)
		},
		finish: func(c player) {
			c.remedy(`{"remedy": "correct", "fields": {"done": true}}`)
			c.run("publish", `{}`)
		},
	},
	{
		key:   "inclusive-join-waiting",
		begin: orderFood,
		finish: func(c player) {
			c.run("hire_band", `{"band": "Trio"}`)
			c.run("invite", `{}`)
			c.run("thank", `{}`)
		},
	},
	{
		key: "inclusive-arm-kept",
		begin: func(c player) {
			orderFood(c)
			c.run("hire_band", `{"band": "Trio"}`)
			c.fail("invite", "wrong_band")
			c.remedy(`{"remedy": "rollback", "point": 2}`)
			c.compensate(4, "done")
		},
		finish: func(c player) {
			c.run("choose_style", `{"style": "Folk"}`)
			c.run("hire_band", `{"band": "Fiddlers"}`)
			c.run("invite", `{}`)
			c.post("/decisions", `{"gateway": "afterwards", "to": "end"}`)
		},
	},
	{
		key: "choice-made",
		begin: func(c player) {
			orderFood(c)
			c.run("hire_band", `{"band": "Trio"}`)
			c.run("invite", `{}`)
			c.fail("thank", "too_few")
		},
		finish: func(c player) {
			c.remedy(`{"remedy": "correct", "fields": {"guests": 10}}`)
			c.compensate(4, "done")
			c.compensate(3, "done")
			c.run("order_food", `{"menu": "Cake"}`)
			c.run("invite", `{}`)
			c.run("thank", `{}`)
		},
	},
	{
		key: "gates-taken",
		begin: func(c player) {
			receiveOrder(c)
			c.run("check_credit", `{"credit": "pass"}`)
			c.run("pick", `{"packages": 2}`)
		},
		finish: ship,
	},
	{
		key: "gates-passed-over",
		begin: func(c player) {
			receiveOrder(c)
			c.run("check_credit", `{"credit": "fail"}`)
			c.fail("refuse", "objection")
		},
		finish: func(c player) {
			c.remedy(`{"remedy": "rollback", "point": 2}`)
			c.run("check_credit", `{"credit": "pass"}`)
			c.run("pick", `{"packages": 2}`)
			ship(c)
		},
	},
	{
		key:   "guess-unconfirmed",
		begin: pickOnAGuess,
		finish: func(c player) {
			c.post("/executions/2/confirm", `{"outputs": {"credit": "pass"}}`)
			ship(c)
		},
	},
	{
		key: "guessed-wrong",
		begin: func(c player) {
			pickOnAGuess(c)
			c.post("/executions/2/confirm", `{"outputs": {"credit": "fail"}}`)
		},
		finish: func(c player) {
			c.approve(2)
			c.compensate(3, "done")
			c.run("refuse", `{"refusal": "No credit"}`)
		},
	},
}

func orderFood(c player) {
	c.create("party", `{}`)
	c.run("count", `{"guests": 30}`)
	c.run("choose_style", `{"style": "Jazz"}`)
	c.run("order_food", `{"menu": "Soup"}`)
}

func receiveOrder(c player) {
	c.create("order", `{}`)
	c.run("receive", `{"items": "Lamps", "payment": "Card"}`)
}

func pickOnAGuess(c player) {
	receiveOrder(c)
	c.fail("check_credit", "bank.down")
	c.remedy(`{"remedy": "defer", "deadline": "2200-01-01T00:00:00Z"}`)
	c.run("pick", `{"packages": 2}`)
}

func ship(c player) {
	c.run("ship", `{"tracking": "T-1"}`)
}
