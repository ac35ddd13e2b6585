// Package recovery works out how to mend a case after an incident: which fields
// may be bad, which points are worth rolling back to, and what each remedy
// would undo, redo and keep. It takes a [Trace], which is plain data, and changes nothing.
//
// The method is that of Gan and Bae, "Document recovery in a business process
// using activity dependency", extended to loops, branches and overwritten
// fields. docs/recovery.md describes it.
//
// # An example
//
// The amount of this invoice was wrong, and is corrected where it was entered:
//
//	#  step       reads    writes    under
//	1  enter               amount
//	2  large?     amount                      a decision; its other branch may write note
//	3  approve                       2
//	4  archive    note
//	5  cap                 amount
//	6  pay        amount
//
// One pass goes down the trace and carries the dirty fields: those that may come
// out otherwise next time. After step 1 that is amount.
//
//   - The decision read amount, so it is affected. It may go the other way next time, so note
//     becomes dirty, although nothing in this trace ever wrote it.
//   - approve read nothing, but is under the decision. It is undone, and comes again only if its branch does.
//   - archive read note, and is redone.
//   - cap is kept, and it overwrites amount, which is clean from there on.
//   - pay is therefore kept, although it read the very field that is corrected.
//
// That pass is the one rule of dependence. [Propose] makes plans with it, [Diagnose] costs each
// candidate with it, and [GuessworkIn] and [Endangers] ask it what a wrong guess would reach.
// So none of them can disagree with another.
//
// # Undoing only what changed
//
// The pass says what may come out otherwise. With [IfChanged], the plan above undoes none of that yet. It sets
// steps 2 to 4 aside, and the interpreter judges each as control comes to it: if the amount is still large, all three
// stand. Only what equal inputs cannot vouch for leaves at once, along with all that its [Ties] bring with it.
//
// The package is pure: it has no storage, clock or randomness.
package recovery
