import { generateKeyPairSync } from "node:crypto";
import { SERVICE_TOKENS } from "@skapi/testkit/decoys";
import { seeded } from "@skapi/testkit/prose";
import { expect, test } from "vitest";
import { outputForOwner } from "./output.ts";

test("a short output goes as it is", () => {
  expect(outputForOwner("1 passed\n\né\n", 1000)).toBe("1 passed\n\né\n");
});

test("each line with a secret is withheld, and so is all of a key", () => {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-384" });
  const pem = String(privateKey.export({ type: "pkcs8", format: "pem" }));
  const log = `first\nusing ${SERVICE_TOKENS.github}\nthe second\n${pem}2 failed, 1 passed\n`;
  expect(outputForOwner(log, 10_000)).toBe(
    "first\n[withheld: likely a secret]\nthe second\n[withheld: likely a secret]\n2 failed, 1 passed\n",
  );
});

test("a long one keeps its start and its end, within the limit, and no part of a token", () => {
  const random = seeded(34);
  const token = SERVICE_TOKENS.npm;
  for (let round = 0; round < 200; round++) {
    const lines = Array.from({ length: 300 }, (_, n) => `test ${n} ${"é".repeat(random(20))}`);
    for (let count = 0; count < 8; count++) lines[1 + random(298)] = `token ${token}`;
    const most = 600 + random(3000);
    const output = outputForOwner(lines.join(round % 2 ? "\n" : "\r\n"), most);
    expect(Buffer.byteLength(output)).toBeLessThanOrEqual(most);
    expect(output).toMatch(/^test 0 [^]*bytes are left out here[^]*\ntest 299 é*$/);
    for (const part of [token.slice(0, 10), token.slice(-6), "\ufffd"])
      expect(output).not.toContain(part);
  }
});
