import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { SkapiError } from "../errors.ts";
import { decodeInvite, encodeInvite } from "../invite.ts";
import { MAX_MESSAGE_BYTES } from "../transport.ts";
import { buildView, cardHash } from "../view.ts";
import { formatLine, parseFrame, parseLine } from "./envelope.ts";
import { Reassembler, toLines } from "./parts.ts";
import { pastLimit, parsePayload } from "./payload.ts";

const vectors = JSON.parse(
  readFileSync(new URL("../../../../docs/vectors/wire.json", import.meta.url), "utf8"),
);
const header = { skapi: 1, type: "call", id: "request-1", deadline: 1 };
const bytes = fc.uint8Array().map((array) => Buffer.from(array).toString());
const junk = fc.oneof(bytes, fc.string({ unit: "binary" }), fc.json());
const MIB = 2 ** 20;

describe("vectors", () => {
  test.for(vectors.views)("the hash of $name", (view) => {
    expect(buildView({ ...view, body: "private" })).toEqual(view);
  });
  test("the hash of a card, in any order", () => {
    expect([cardHash(vectors.views), cardHash(vectors.views.toReversed()), cardHash([])]).toEqual([
      vectors.cardHash,
      vectors.cardHash,
      vectors.emptyCardHash,
    ]);
  });
  test.for(vectors.frames)("a frame with $case", ({ text, envelopes }) => {
    expect([...parseFrame(text)]).toEqual(envelopes);
  });
  test("an invite", () => {
    const { text, ...invite } = vectors.invite;
    expect([encodeInvite(invite), decodeInvite(text)]).toEqual([text, invite]);
  });
});

describe("parsers", () => {
  const mangled = fc
    .tuple(
      fc.constantFrom(...Object.keys(header), "part", "skill", "origins", "code", "__proto__"),
      fc.json(),
    )
    .map(([key, value]) => `${JSON.stringify(header).slice(0, -1)},"${key}":${value}}`);

  test("a frame of anything gives envelopes that can be written and read again, or none", () => {
    fc.assert(
      fc.property(fc.array(fc.oneof(mangled, junk)), (lines) => {
        for (const envelope of parseFrame(lines.join("\n"))) {
          expect(parseLine(formatLine(envelope))).toEqual(envelope);
          expect(Object.getPrototypeOf(envelope.header)).toBe(Object.prototype);
        }
      }),
      { seed: 1, numRuns: 1000 },
    );
  });

  test("an invite of anything is read, or refused as a bad invite", () => {
    const encoded = fc.json().map((json) => `skapi1.${Buffer.from(json).toString("base64url")}`);
    const cut = fc
      .nat(vectors.invite.text.length - 2)
      .map((end) => vectors.invite.text.slice(0, end));
    fc.assert(
      fc.property(fc.oneof(junk, encoded, cut), (text) => {
        expect(() => decodeInvite(text)).toThrow(expect.objectContaining({ code: "BAD_INVITE" }));
        expect(() => decodeInvite(text)).toThrow(SkapiError);
      }),
      { seed: 2, numRuns: 500 },
    );
  });

  test("an invite survives a chat's quotes and line breaks", () => {
    const { text, ...invite } = vectors.invite;
    expect(decodeInvite(` “${text.slice(0, 70)}\r\n> ${text.slice(70)}”\n`)).toEqual(invite);
  });

  test("the depth that is counted in the text is the depth of the value", () => {
    const depthOf = (value) =>
      typeof value === "object" && value !== null
        ? 1 + Math.max(0, ...Object.values(value).map(depthOf))
        : 0;
    const stringUnit = fc.constantFrom("[", "{", "}", '"', "\\", "a");
    fc.assert(
      fc.property(fc.jsonValue({ stringUnit, depthSize: "large" }), fc.nat(4), (value, depth) => {
        const excess = pastLimit(JSON.stringify(value), { payload: MIB, depth });
        expect(excess !== undefined).toBe(depthOf(value) > depth);
      }),
      { seed: 3, numRuns: 1000 },
    );
  });

  test.for([
    ["[".repeat(4 * MIB), "TOO_LARGE"],
    [`{"a":[${"{},".repeat(1_000_000)}{}]}`, "TOO_LARGE"],
    [`{"a":"${"é".repeat(3 * MIB)}"}`, "TOO_LARGE"],
    ['{"a":', "INVALID_INPUT"],
    ["[]", "INVALID_INPUT"],
  ])("payload %# is refused", ([text, code]) => {
    expect(parsePayload(text, { payload: 5 * MIB, depth: 64 })).toMatchObject({
      ok: false,
      error: { code },
    });
  });
});

describe("parts", () => {
  const feed = (parts, sender, { header: { id, part }, body }) =>
    parts.add(sender, id, part, body, 0);

  test("a body comes back whole from its parts, in any order and with repeats", () => {
    const text = fc.tuple(fc.constantFrom("a", "é", "審", "😀", "\t"), fc.nat(3));
    fc.assert(
      fc.property(text, fc.array(fc.nat()), ([unit, offset], order) => {
        const body = "x".repeat(offset) + unit.repeat(2_400_000 / Buffer.byteLength(unit));
        const lines = toLines({ header, body });
        expect(
          lines.every(
            (line) => line.isWellFormed() && Buffer.byteLength(line) <= MAX_MESSAGE_BYTES,
          ),
        ).toBe(true);
        const arriving = [...order.map((at) => lines[at % lines.length]), ...lines.toReversed()];
        const parts = new Reassembler(8 * MIB);
        const whole = arriving.map((line) => feed(parts, "a", parseLine(line))).find(Boolean);
        expect(whole === body).toBe(true);
      }),
      { seed: 4, numRuns: 12 },
    );
  });

  test("arbitrary parts never take more than the bound, or give a body of the wrong size", () => {
    const part = fc.record({
      index: fc.nat(3),
      count: fc.integer({ min: 2, max: 3 }),
      bytes: fc.constantFrom(1, 80_000, 120_000, 10 * MIB),
      digest: fc.constantFrom("a", "b"),
    });
    const arrival = fc.tuple(fc.constantFrom("p", "q"), part, fc.constantFrom(0, 40_000, 200_000));
    fc.assert(
      fc.property(fc.array(arrival, { maxLength: 60, size: "max" }), (arrivals) => {
        const parts = new Reassembler(500_000);
        for (const [sender, one, length] of arrivals) {
          const whole = parts.add(sender, "id", one, "x".repeat(length), 0);
          expect([undefined, one.bytes]).toContain(whole?.length);
          expect(parts.reservedBytes).toBeLessThanOrEqual(500_000);
        }
        parts.dropIdle(3_600_000);
        expect(parts.reservedBytes).toBe(0);
      }),
      { seed: 5 },
    );
  });

  test("a peer that hoards unfinished bodies loses its own, and cannot add to another's", () => {
    const parts = new Reassembler(8 * MIB);
    const [first, second] = toLines({ header, body: "x".repeat(MIB / 4) }).map(parseLine);
    feed(parts, "honest", first);
    expect(feed(parts, "hoarder", second)).toBeUndefined();
    for (let id = 0; id < 50; id++)
      parts.add("hoarder", String(id), first.header.part, first.body, 0);
    expect(feed(parts, "honest", second)).toHaveLength(MIB / 4);
  });
});
