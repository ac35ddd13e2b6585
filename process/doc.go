// Package process reads, compiles and checks the definition of a business process.
// [Parse] reads a [Definition], [Compile] turns it into a [Process], which is a graph of
// [Node] values, and [Process.Check] looks for faults in that graph.
//
// # An example
//
// The hard part is to say what a decision governs, when its author drew no gateway at all:
//
//	{from: quote, to: approve, when: amount > 1000}
//	{from: quote, to: pay, default: true}
//	{from: approve, to: pay}
//
// In a compiled graph only gateways decide, and every path ends at "end". So the
// compiler adds one node and two edges:
//
//	quote → quote:split → approve → pay → end
//	             └──────────────────↗
//
// The split's branches meet again at pay. That is its [Node.Meet], and approve alone is its
// [Node.Region]: if the amount is corrected, approve may come or go, and pay comes either way.
//
// Now add {from: approve, to: quote, when: rejected}, and make the flow from approve to pay the
// default. Control can come round to the split before its branches meet, so its edge to approve
// is marked [Edge.Returns], and quote joins its region: the amount now also decides whether
// there is a second quote.
//
// A stored decision says "at quote:split, approve". Those are keys, which do not depend on the
// order in which the compiler works.
//
// The package is pure: it has no storage, clock or randomness.
package process
