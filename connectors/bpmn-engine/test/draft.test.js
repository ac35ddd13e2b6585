import assert from "node:assert/strict";
import { test } from "node:test";
import { apply, draft } from "../src/draft.js";
import { parse, stringify } from "../src/json.js";

test("a draft sees nested changes and deletes, and leaves the variables alone", () => {
  const variables = { order: { lines: [1] }, note: "a", same: 1, looked: { at: true }, other: 2 };
  const before = structuredClone(variables);
  const { view, reads, outputs } = draft(variables);

  view.order.lines.push(2);
  delete view.note;
  view.same = 1;
  view.added = view.looked.at && !("missing" in view);
  assert.equal(view.added, true);

  assert.deepEqual(variables, before);
  assert.deepEqual(reads(), ["order", "looked", "missing"]);
  assert.deepEqual(outputs(), { order: { lines: [1, 2] }, note: null, same: 1, added: true });
  apply(variables, outputs());
  assert.deepEqual(variables, { order: { lines: [1, 2] }, same: 1, looked: { at: true }, other: 2, added: true });
});

test("listing the variables reads them all, but not the engine's own", () => {
  const { view, reads, outputs } = draft({ a: 1, b: 2, content: { id: "travel" } });
  assert.deepEqual({ ...view }, { a: 1, b: 2 });
  assert.deepEqual(reads(), ["a", "b"]);
  assert.deepEqual(outputs(), {});
  assert.throws(() => (view.content = 1), /content cannot be/);
});

test("numbers keep their digits", () => {
  const text = '{"big":9007199254740993,"price":100.00,"long":0.12345678901234567890123,"count":3,"half":0.5}';
  const values = parse(text);
  assert.deepEqual([values.big, values.count, values.half], [9007199254740993n, 3, 0.5]);

  const { view, outputs } = draft({ values });
  view.again = view.values;
  assert.equal(stringify(outputs()), `{"again":${text}}`);
});
