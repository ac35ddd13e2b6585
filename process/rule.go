package process

// Rule handles an expected exception: when its trigger happens and its
// conditions allow, its actions are done. What it sets in its own case is stored with
// the triggering change, and the rest follows.
type Rule struct {
	Key         string  `json:"key"`
	Description string  `json:"description,omitempty"`
	Trigger     Trigger `json:"trigger"`
	// When must be true. Unless stops the rule only if it is true: an unknown does not.
	When   string `json:"when,omitempty"`
	Unless string `json:"unless,omitempty"`
	// For sends the actions to other cases.
	For *Others  `json:"for,omitempty"`
	Do  []Action `json:"do"`
	// Priority orders the rules that wait in one case. Higher goes first.
	Priority int `json:"priority,omitempty"`
}

// Trigger is what sets a rule off. It has exactly one of the keys from Modified to After.
type Trigger struct {
	Modified  string `json:"modified,omitempty"`
	Started   string `json:"started,omitempty"`
	Committed string `json:"committed,omitempty"`
	Aborted   string `json:"aborted,omitempty"`
	// Case is "started" or "completed".
	Case   string `json:"case,omitempty"`
	Signal string `json:"signal,omitempty"`
	// At is a time, or an expression that gives one.
	At string `json:"at,omitempty"`
	// Every is a cron schedule.
	Every string `json:"every,omitempty"`
	// After is a delay such as 2h, counted from Since.
	After string `json:"after,omitempty"`

	// Code narrows Aborted to a code and those below it.
	Code string `json:"code,omitempty"`
	// TimeZone is that of Every. Empty means UTC.
	TimeZone string   `json:"time_zone,omitempty"`
	Since    *Trigger `json:"since,omitempty"`
}

// Others selects the other open cases of a definition.
type Others struct {
	Definition string `json:"definition"`
	Where      string `json:"where,omitempty"`
}

// Action is one thing that a rule does. It has exactly one of the keys from
// Notify to Recover, and whichever of the others that one takes.
type Action struct {
	// Notify is a role or a group.
	Notify string `json:"notify,omitempty"`
	// Set maps fields to expressions.
	Set map[string]string `json:"set,omitempty"`
	// StartCase is a definition.
	StartCase string `json:"start_case,omitempty"`
	// Reassign and Abort are activities.
	Reassign string `json:"reassign,omitempty"`
	Abort    string `json:"abort,omitempty"`
	// Report are suspect fields.
	Report []string `json:"report,omitzero"`
	// Recover is a remedy, or "best" for the top feasible candidate.
	Recover string `json:"recover,omitempty"`

	// Message, Key and To are expressions that give text, and so are the values of Fields.
	Message string            `json:"message,omitempty"`
	Key     string            `json:"key,omitempty"`
	To      string            `json:"to,omitempty"`
	Fields  map[string]string `json:"fields,omitempty"`

	Reason string `json:"reason,omitempty"`
	Code   string `json:"code,omitempty"`
	// Point is the activity to whose latest execution a rollback goes.
	Point string `json:"point,omitempty"`
	// Within is how long a deferral may stay unconfirmed, such as 2d.
	Within string `json:"within,omitempty"`
	// Undo is "now" or "if_changed": when the plan undoes what it affects.
	Undo string `json:"undo,omitempty"`
	// Apply approves the plan too, if it is feasible and needs no second person.
	Apply bool `json:"apply,omitempty"`
}
