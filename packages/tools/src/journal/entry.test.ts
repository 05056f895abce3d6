import { expect, test } from "vitest";
import { seeded } from "@skapi/testkit/prose";
import { changeOf, merged, runsIn } from "./entry.ts";

const KEYS = ["main", "main/1.0", "main/1.0/3.1"];
const stored = (value) => JSON.parse(JSON.stringify(value));

/** What a run can become in one move. Undefined once it is over. */
function mover(next) {
  let made = 0;
  const message = () => ({ role: "user", content: `message ${made++}` });
  const messages = (most) => Array.from({ length: next(most + 1) }, message);
  const fresh = () => ({ moves: 0, notice: null, next: { type: "ask" }, messages: messages(3) });
  const moves = [
    (run) => ({ ...run, moves: run.moves + 1, messages: [...run.messages, ...messages(3)] }),
    (run) => ({ ...run, notice: run.notice === null ? `notice ${made++}` : null }),
    (run) => ({ ...run, next: next(2) ? { type: "ask" } : { type: "run", calls: [made++] } }),
    (run) => ({ ...run, messages: [message()] }),
    (run) => ({ ...run, messages: run.messages.slice(0, next(run.messages.length + 1)) }),
    (run) => ({ ...run, messages: run.messages.map((one) => (next(4) ? one : message())) }),
    (run) => ({ ...run, messages: run.messages.slice(1) }),
    fresh,
    () => undefined,
  ];
  return (run) => (run ? moves[Math.max(0, next(moves.length + 4) - 4)](run) : fresh());
}

test("a journal gives back the last state, wherever it was merged or its job was taken up", () => {
  for (let seed = 1; seed <= 60; seed++) {
    const next = seeded(seed * 7919);
    const move = mover(next);
    const notes = [];
    let [journal, runs] = [[], new Map()];
    for (let tokens = 0; tokens < 40; tokens++) {
      const entry = { runs: {}, guard: next(2) ? [{ note: tokens }] : [], tally: { tokens } };
      for (const key of KEYS.filter(() => next(2))) {
        const run = move(runs.get(key));
        entry.runs[key] = run ? changeOf(runs.get(key), run) : null;
        if (run) runs.set(key, run);
        else runs.delete(key);
      }
      notes.push(...entry.guard);
      journal.push(stored(entry));

      const before = JSON.stringify(journal);
      const whole = merged(journal);
      const found = { runs: new Map(runsIn(whole)), notes: whole.guard, tally: whole.tally };
      expect(found, `seed ${seed}`).toEqual({ runs, notes, tally: { tokens } });
      expect(JSON.stringify(journal), `seed ${seed}`).toBe(before);
      if (next(8) === 0) journal = [stored(whole)];
      if (next(8) === 0) runs = new Map(runsIn(stored(whole)));
    }
  }
});

test("a step stores only what is new", () => {
  const before = { instructions: "Long.", moves: 1, messages: [{ content: "Old." }] };
  const added = [{ content: "New." }];
  const after = { ...before, moves: 2, messages: [...before.messages, ...added] };
  expect(changeOf(before, after)).toEqual({ fields: { moves: 2 }, kept: 1, added });
});

test("no entries make no state", () => {
  expect(merged([])).toBeUndefined();
});
