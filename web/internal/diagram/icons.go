package diagram

import "github.com/backstitch-bpm/backstitch/process/bpmn"

// icon is a line drawing in a square from -8 to 8. An event that throws has its body filled in.
type icon struct{ body, detail string }

var (
	envelope = icon{"M-8-5.5h16v11h-16z", "M-8-5.5l8 6.5 8-6.5"}
	rewind   = icon{body: "M-1-5.5v11l-7-5.5zM6-5.5v11l-7-5.5z"}
	pentagon = icon{body: "M0-8l7.6 5.5-2.9 9h-9.4l-2.9-9z"}
	dataway  = icon{body: "M-6-2h6v-3l6 5-6 5v-3h-6z"}
)

// icons are by [bpmn.Symbol.Icon].
var icons = map[string]icon{
	"user": {body: "M-3.2-4a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0M-6.5 7.5v-1.5q0-5 6.5-5t6.5 5v1.5z"},
	"service": {
		"M-1.4-7.5h2.8l.4 2 2 1.2 2-.7 1.4 2.4-1.5 1.4v2.4l1.5 1.4-1.4 2.4-2-.7-2 1.2-.4 2" +
			"h-2.8l-.4-2-2-1.2-2 .7-1.4-2.4 1.5-1.4v-2.4l-1.5-1.4 1.4-2.4 2 .7 2-1.2z",
		"M-2.2 0a2.2 2.2 0 1 0 4.4 0a2.2 2.2 0 1 0-4.4 0",
	},
	"manual": {
		"M-8-1.5l4-4.5h4v2.5h6.5a1.25 1.25 0 0 1 0 2.5h.5a1.25 1.25 0 0 1 0 2.5h-1" +
			"a1.25 1.25 0 0 1 0 2.5h-1.5a1 1 0 0 1 0 2h-9.5l-3-1.5z",
		"M-3-3.5h3M1.5-1h5M1.5 1.5h4.5M1.5 4h3",
	},
	"script":       {"M-4-7.5h11q-4 3.5-2 7.5t-1 7.5h-11q3-3.5 1-7.5t2-7.5z", "M-3.5-4h6M-3 0h6M-3 4h6"},
	"businessRule": {"M-8-6h16v12h-16z", "M-8-3h16M-8-2h16M-8 2h16M-3.5-2v8"},
	"send":         envelope,
	"receive":      envelope,

	"message": envelope,
	"timer": {
		"M-9 0a9 9 0 1 0 18 0a9 9 0 1 0-18 0", "M0-9v2M9 0h-2M0 9v-2M-9 0h2M1.5-5.5L0 0h4.5",
	},
	"error":            {body: "M-7.5 7.5l4.5-14 5.5 7.5 5-8.5-4.5 14-5.5-7z"},
	"escalation":       {body: "M0-8.5l6 15.5-6-6-6 6z"},
	"cancel":           {body: "M0-2.5l5-5 2.5 2.5-5 5 5 5-2.5 2.5-5-5-5 5-2.5-2.5 5-5-5-5 2.5-2.5z"},
	"compensate":       rewind,
	"conditional":      {"M-6-7.5h12v15h-12z", "M-4-4.5h8M-4-1.5h8M-4 1.5h8M-4 4.5h8"},
	"link":             {body: "M-7-3h8v-3.5l7 6.5-7 6.5v-3.5h-8z"},
	"signal":           {body: "M0-8.5l7.5 13.5h-15z"},
	"terminate":        {body: "M-9 0a9 9 0 1 0 18 0a9 9 0 1 0-18 0"},
	"multiple":         pentagon,
	"parallelMultiple": {body: "M-2-8h4v6h6v4h-6v6h-4v-6h-6v-4h6z"},

	"input":  dataway,
	"output": dataway,
}

// markers are line drawings in a square from -6 to 6, by the names in [bpmn.Symbol.Markers].
var markers = map[string]string{
	"loop":       "M2.5 4.3a5 5 0 1 0-6-.8M-3.3-.2v4h-4",
	"parallel":   "M-4-5v10M0-5v10M4-5v10",
	"sequential": "M-5-4h10M-5 0h10M-5 4h10",
	"compensate": "M0-4v8l-6-4zM6-4v8l-6-4z",
	"adHoc":      "M-6 1.5q3-5.5 6-1.5t6-1.5",
	"collapsed":  "M-6-6h12v12h-12zM-3.5 0h7M0-3.5v7",
}

// gatewaySigns fit a diamond that is 50 units wide.
var gatewaySigns = map[bpmn.Kind]string{
	bpmn.Exclusive: "M-7.5-7.5l15 15M7.5-7.5l-15 15",
	bpmn.Parallel:  "M-11 0h22M0-11v22",
	bpmn.Inclusive: "M-10 0a10 10 0 0 0 20 0a10 10 0 0 0-20 0",
	bpmn.Complex:   "M-11 0h22M0-11v22M-8-8l16 16M8-8l-16 16",
}
