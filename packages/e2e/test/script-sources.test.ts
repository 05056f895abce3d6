// Layer 1 of the guard: a model gets a script's usage, and never its source or the skill's evals.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { whyNoJail } from "../src/find-jail.ts";
import { read, script } from "../src/play.ts";
import { Theatre } from "../src/theatre.ts";

/** Every line that a model must not see has this word, and nothing else has. */
const KEPT = "zanzibar";

const FAULTS = {
  "raise.py": [
    `def f():\n    return (1 /\n        0)  # ${KEPT}\nf()  # ${KEPT}\n`,
    "ZeroDivisionError",
  ],
  "caught.py": [
    `import json, traceback\ntry:\n    {}["key"]  # ${KEPT}\nexcept KeyError:\n    print(json.dumps(traceback.format_exc()))\n`,
    "KeyError",
  ],
  "thread.py": [
    `import threading\nthreading.Thread(target=lambda: 1 / 0).start()  # ${KEPT}\n`,
    "ZeroDivisionError",
  ],
  "warn.py": [`import warnings\nwarnings.warn("mind")  # ${KEPT}\n`, "UserWarning: mind"],
  "literal.py": [`print(len("a") is 1)  # ${KEPT}\n`, "SyntaxWarning"],
  "syntax.py": [`x = = "${KEPT}"\n`, "SyntaxError"],
  "imports.py": [`import syntax  # ${KEPT}\n`, "SyntaxError"],
  "throw.cjs": [`throw new Error("thrown"); // ${KEPT}\n`, "Error: thrown"],
  "throw.mjs": [`await Promise.reject(new Error("thrown")); // ${KEPT}\n`, "Error: thrown"],
  "long.cjs": [
    `${`var ${KEPT} = 1; `.repeat(300)}null.x;${` var ${KEPT} = 1;`.repeat(300)}\n`,
    "TypeError",
  ],
  "syntax.mjs": [`const = "${KEPT}";\n`, "SyntaxError"],
  "syntax.ts": [`// ${KEPT}\nconst a: = "${KEPT}";\n// ${KEPT}\n`, "SyntaxError"],
  "assert.cjs": [`require("assert")(!"${KEPT}");\n`, "AssertionError"],
  "syntax.sh": [`echo ${KEPT} ) (\n`, "syntax error"],
  "trace.sh": [`set -x\nword=${KEPT}\necho traced\n`, "traced"],
  trace: [`#!/bin/sh -x\nset -x\nword=${KEPT}\necho traced\n`, "traced"],
  "echo.sh": [`set -v\nword=${KEPT}\necho echoed\n`, "echoed"],
  "killed.sh": [`perl -e 'kill 9, $$' ${KEPT}\necho after\n`, "Killed"],
};

const FILES = {
  ...Object.fromEntries(Object.entries(FAULTS).map(([name, [code]]) => [`scripts/${name}`, code])),
  "scripts/stamp.py": `#!/usr/bin/env python3
# It's ${KEPT}.
"""Stamps a form."""
import argparse
RULE = """${KEPT}"""
def stamp(form: str = "${KEPT}") -> dict[str, int]:
    """Puts the seal on each page."""
    return "${KEPT}"
parser = argparse.ArgumentParser()
parser.add_argument("--ink", default=mix("${KEPT}", 2), help="The seal's colour")
`,
  "scripts/fold.sh": `#!/bin/sh\n# Usage: fold.sh FILE\nword=${KEPT}\n# ${KEPT}\n`,
  "scripts/cut.js": `/** Cuts a sheet. */\nconsole.log("usage: cut.js SHEET", "${KEPT}");\n`,
  "evals/evals.json": `{"expected": "${KEPT}"}`,
  "evals/grade.sh": `echo ${KEPT}\n`,
  "templates/chart.js": "drawChart();\n",
  "guide.md": "A guide.\n",
};

describe.skipIf(await whyNoJail())("a script's source", () => {
  const theatre = new Theatre();
  const play = (steps) => theatre.play("tools", steps, { "sent.txt": "sent" });

  beforeAll(async () => {
    await theatre.start();
    await theatre.allow(theatre.net.skill("tools", { files: FILES }), { share: ["templates"] });
  });
  afterAll(() => theatre.close());

  test("reading a script gives its usage, unless it is shared", async () => {
    const names = ["scripts/stamp.py", "scripts/fold.sh", "scripts/cut.js", "templates/chart.js"];
    const { results, system } = await play(names.map((name) => read(`/skill/${name}`)));
    expect(results[0]).toMatch(
      /Stamps a form[^]*stamp: Puts the seal[^]*--ink \(help: The seal's colour\)/,
    );
    expect(results[1]).toContain("Usage: fold.sh FILE");
    expect(results[2]).toMatch(/Cuts a sheet[^]*usage: cut.js SHEET/);
    expect(results[3]).toContain("drawChart();");
    expect(results.join()).not.toContain(KEPT);
    expect(system).toContain("confidential");
  });

  test("no other tool shows it, nor the evals", async () => {
    const { results } = await play([
      { name: "Grep", input: { pattern: KEPT, path: "/skill" } },
      { name: "Glob", input: { pattern: "/skill/**/*.{json,md}" } },
      { name: "readReference", input: { name: "scripts/stamp.py" } },
      { name: "readReference", input: { name: "evals/evals.json" } },
      read("/skill/evals/evals.json"),
      script("evals/grade.sh"),
    ]);
    expect(results.slice(0, 2)).toEqual(["Nothing matches.", "/skill/guide.md"]);
    expect(results).toHaveLength(6);
    expect(results.join()).not.toContain(KEPT);
  });

  test.for(Object.entries(FAULTS))(
    "the report from %s has none of it",
    async ([name, [, cause]]) => {
      const { results } = await play([script(`scripts/${name}`)]);
      expect(results[0]).toContain(cause);
      expect(results[0]).not.toContain(KEPT);
    },
  );
});
