import fc from "fast-check";
import { expect, test } from "vitest";
import { readGroupMessage, readKeyPackage, signedInboxOf } from "./mls-framing.ts";
import { Denied } from "./wire.ts";

const hex = (text) => Buffer.from(text.replaceAll(" ", ""), "hex");

test("a vector's length may take one, two or four bytes", () => {
  for (const length of ["02", "4002", "80000002"]) {
    const message = hex(`00010002 ${length} abcd 0000000000000007 03`);
    expect(readGroupMessage(message)).toEqual({ groupId: hex("abcd"), isCommit: true });
  }
  expect(readKeyPackage(hex("00010003 01aa 4001bb 02cccc 00")).installation).toEqual(hex("cccc"));
});

test("arbitrary bytes are read or refused, and never crash the reader", () => {
  const property = fc.property(fc.uint8Array({ maxLength: 40, max: 255 }), (bytes) => {
    for (const read of [readGroupMessage, readKeyPackage, signedInboxOf]) {
      try {
        read(Buffer.from(bytes));
      } catch (error) {
        expect(error).toBeInstanceOf(Denied);
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
