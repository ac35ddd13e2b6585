// Package casefile is one case: its events, the state that they fold to, and
// the commands that decide which events come next.
//
// A command first checks, then emits. If it refuses it has emitted nothing. An
// emitted event is folded in at once, by the same code that loads a stored
// log, so a case in memory and the same case loaded again cannot differ.
//
// This package has the tasks, incidents, plans and compensations. Two more parts
// keep state of their own beside it, in the same log: package engine follows a
// process engine, and package rules fires rules and timers. They use the commands and
// facts here, and are known here only as [EnginePart] and [RulesPart]. Package codec puts the three together.
//
// # An approval
//
// A trip is quoted, booked and insured, and its payment fails. An operator goes back to the
// quote. The booking had read the price, and the insurance had not.
//
//	plan.proposed           the sets, worked out by package recovery: undo book and quote, keep insure
//	plan.applied            those steps leave the trace; the case is compensating
//	compensation.reported   the booking is cancelled
//	recovery.ready          nothing is left to undo, so quote is offered
//	activity.started …      quote and book are done again, each as the redo of its vacancy
//	steps.passed            control goes through insure without running it, and pay is offered
//
// Folding plan.applied never plans again: it carries out the sets of plan.proposed. That is
// safe because a plan remembers the revision of the trace that it was made from. Had
// anything changed the trace between the first two events, [Case.Fold] would have marked it stale.
//
// What comes of each of the plan's rows is noted as it happens, in its [Course].
//
// The package is pure: it has no storage, clock or randomness.
package casefile
