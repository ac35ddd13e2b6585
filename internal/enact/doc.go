// Package enact is the interpreter: it knows where control is in one case, and keeps the
// steps that package recovery plans from.
//
// A [Run] does nothing by itself. Its owner asks what comes next ([Run.NextKept],
// [Run.NextDecision], [Run.Offers]), records the answer, and tells the run that it
// happened. Telling a new run the same things rebuilds it, whatever the guards would say by then.
//
// # After a plan
//
// No token is ever moved back. [Run.Rewind] drops the affected steps and starts the
// process again. The steps that are left are kept: each waits at its place, and control
// passes through it without running it. Take this trace, and a rollback to quote:
//
//	1  quote   writes price                          dropped, and leaves a vacancy
//	2  (a signal sets total = price + 5)             floats, and is worked out again
//	3  book    writes seat                           kept
//	4  (the engine sets seat = 12)                   floats, and is kept
//	5  pay     reads total and seat                  dropped, and leaves a vacancy
//
// Control comes to quote, finds nothing kept there, and offers it. The redo sees only the start
// values, although the document has a seat all the while: a step reads what control has passed.
//
// Steps 2 and 4 have no node that a token could come to. They float: all that they have is a
// rank in the old order, which is why that order remembers its vacancies. Once quote has
// committed, no token is before step 2 any more. Control stops there, so that its owner
// can work the total out from the new price. It then passes book. Step 4 needs nothing
// from anybody, so it is passed in silence when pay starts, and pay reads seat 12.
//
// A plan may also set steps aside, for control to judge as it comes to them: see [Aside].
//
// A run can be taken to another version of its process in that way: see [Migration].
//
// An activity may run once for each row of a table, or for each instance that an engine names: see [Items].
//
// The package is pure: it has no storage, clock or randomness.
package enact
