import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { randomSample } from "./generator.js";
import { limit } from "./rig.js";
import { alone, trial } from "./trial.js";

const [first, last] = (process.env.SEEDS ?? "1-6").split("-").map(Number);

describe("a random process ends as with no connector, and again when it is replayed", { concurrency: 4 }, () => {
  for (let seed = first; seed <= last; seed++) {
    test(`seed ${seed}`, limit, async (t) => {
      const sample = randomSample(seed, true);
      const expected = await alone(sample);
      const clean = await trial(t, sample);
      assert.deepEqual({ ending: await clean.completes(clean.start), calls: clean.world.calls }, expected);

      const { failAtLast, completes, apply, world } = await trial(t, sample);
      await failAtLast();
      assert.deepEqual(await completes(() => apply({ remedy: "retry" })), expected.ending);
      assert.deepEqual(world.calls, [...expected.calls, "last"]);
    });
  }
});

describe("after a correction, a random process ends as a clean run with that value", { concurrency: 4 }, () => {
  for (let seed = first; seed <= last; seed++) {
    const undo = seed % 2 ? "now" : "if_changed";
    test(`seed ${seed}, with undo ${undo}`, limit, async (t) => {
      const sample = randomSample(seed, false);
      const { failAtLast, completes, apply } = await trial(t, sample);
      await failAtLast();

      const ending = await completes(() => apply({ remedy: "correct", fields: { given: 2 }, undo }));

      assert.deepEqual(ending, (await alone(sample, { ...sample.start, given: 2 })).ending);
    });
  }
});
