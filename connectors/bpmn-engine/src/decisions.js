/**
 * @import { Values } from "./json.js"
 * @import { Ledger } from "./ledger.js"
 */

/**
 * Reports which flows an activity or gateway takes, where the definition has those flows.
 * @param {any} activity
 * @param {Ledger} ledger
 * @param {(decision: Values) => void} report
 */
export function watchDecisions(activity, ledger, report) {
  const isGateway = activity.type.endsWith("Gateway");
  /** @type {any[]} */
  const outbound = activity.outbound;
  const decides = activity.type === "bpmn:ExclusiveGateway" || outbound.some((flow) => flow.behaviour.conditionExpression);
  if (outbound.length < 2 || !decides || activity.type === "bpmn:EventBasedGateway") return;

  const scope = ledger.scopeOf(activity);
  const evaluate = activity.evaluateOutbound.bind(activity);
  activity.evaluateOutbound = (
    /** @type {Values} */ message,
    /** @type {boolean} */ takesOne,
    /** @type {Function} */ callback,
  ) => {
    /** @type {Set<string>} */
    const reads = new Set();
    // An activity's conditions also see its result, which is no field.
    let areReadsKnown = isGateway;
    const watcher = {
      read(/** @type {string} */ name) {
        reads.add(name);
        areReadsKnown &&= scope.isData(name) && ledger.isOnRecord(scope, name);
      },
      assign() {},
    };
    const others = scope.watchers;
    scope.watchers = new Set([watcher]);
    let isWatching = true;
    const stopWatching = () => {
      if (isWatching) scope.watchers = others;
      isWatching = false;
    };

    try {
      evaluate(message, takesOne, (/** @type {unknown} */ error, /** @type {Values[]} */ results) => {
        areReadsKnown &&= isWatching; // a condition that answers later may have read more meanwhile
        stopWatching();
        const taken = error
          ? []
          : outbound.filter(({ id }) => results.some((result) => result.id === id && result.action === "take"));
        const flows = taken.map((flow) => ledger.definition.nameOfFlow(flow));
        if (flows.length > 0 && flows.every(Boolean))
          report({ gateway: activity.id, flows, reads: areReadsKnown ? [...reads] : undefined });
        return callback(error, results);
      });
    } finally {
      stopWatching();
    }
  };
}
