import { randomBytes } from "node:crypto";
import { globSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { zstdCompressSync } from "node:zlib";
import { expect, test } from "vitest";
import { type Blobs, BlobStore, FILE_COST } from "./blobs.ts";
import { fetchFiles, fetchList, type PieceSource } from "./fetch.ts";
import { Lab, stored } from "./lab.ts";
import { type Manifest, parseList, totalsOf } from "./manifest.ts";
import { Offer } from "./offer.ts";

async function offering(blobs: Blobs, files: Manifest) {
  const listed = { list: await blobs.addList(files), ...totalsOf(files) };
  const offer = new Offer(blobs, [listed]);
  const carried = { pieces: 0, bytes: 0, most: Infinity };
  const source: PieceSource = {
    async pull(want) {
      if (++carried.pieces > carried.most) throw new Error("cut off");
      const piece = await offer.answer(want);
      const data = Buffer.from(piece?.data ?? "", "base64");
      carried.bytes += data.length;
      return { blocks: piece?.blocks.length ?? 0, data };
    },
  };
  return { listed, offer, source, carried };
}

test.each([false, true])(
  "a transfer that is cut off goes on within a file, or repeats it if damaged: %s",
  async (isDamaged) => {
    using lab = new Lab();
    const big = randomBytes(3_000_000);
    const sender = await lab.blobs("sender");
    const files = await stored(sender, { big, twin: big, empty: "", text: "a".repeat(500_000) });
    const { listed, source, carried } = await offering(sender, files);
    async function receive(): Promise<Blobs> {
      const blobs = await lab.blobs("receiver");
      await fetchFiles(blobs, source, listed, await fetchList(blobs, source, listed));
      return blobs;
    }

    carried.most = 7;
    await expect(receive()).rejects.toThrow("cut off");
    expect(carried.bytes).toBeGreaterThan(1_000_000);
    carried.most = Infinity;
    const [part = ""] = globSync(join(lab.home, "receiver", `${files.get("big")!.digest}.*`));
    if (isDamaged) writeFileSync(part, Buffer.alloc(statSync(part).size));
    const receiver = await receive();
    expect(carried.bytes).toBeLessThan((isDamaged ? 2 : 1) * (big.length + 5000));
    expect(files.values().every((entry) => receiver.has(entry))).toBe(true);
    expect(readFileSync(receiver.pathOf(files.get("big")!.digest)).equals(big)).toBe(true);
  },
);

test("a sender that lies about sizes or contents is stopped", async () => {
  using lab = new Lab();
  const [sender, receiver] = [await lab.blobs("sender"), await lab.blobs("receiver")];
  const files = await stored(sender, { a: "honest" });
  const { listed, source } = await offering(sender, files);
  const sending = (bytes: Buffer): PieceSource => ({
    pull: async () => ({ blocks: 1, data: zstdCompressSync(bytes) }),
  });

  await expect(fetchFiles(receiver, sending(Buffer.alloc(50e6)), listed, files)).rejects.toThrow(
    "size",
  );
  await expect(fetchFiles(receiver, sending(Buffer.from("forged")), listed, files)).rejects.toThrow(
    "digest",
  );
  await expect(fetchList(receiver, source, { ...listed, bytes: 1 })).rejects.toThrow("add up");
  const line = (path: string, size: number) =>
    `${JSON.stringify([path, "0".repeat(64), size, false])}\n`;
  await expect(parseList(Buffer.from(line("a", 2 ** 40)))).rejects.toThrow("more than 256 MiB");
  await expect(parseList(Buffer.from(line("a", -1)))).rejects.toThrow("unreadable");
  await expect(parseList(Buffer.from(line("a", 1) + line("a", 1)))).rejects.toThrow("order");
});

test("an offer hands over nothing else of its store", async () => {
  using lab = new Lab();
  const blobs = await lab.blobs();
  const other = await offering(blobs, await stored(blobs, { other: "another call's" }));
  const { offer, listed } = await offering(blobs, await stored(blobs, { a: "a" }));
  const ask = async (list: string, of: "list" | "files", block: number) =>
    (await offer.answer({ list, of, blocks: [block], done: 0, total: 0 }))?.data;

  expect(await ask(listed.list.digest, "files", 0)).toBeDefined();
  expect(await ask(listed.list.digest, "files", 1)).toBeUndefined();
  expect(await ask(other.listed.list.digest, "list", 0)).toBeUndefined();
  expect(await ask(other.listed.list.digest, "files", 0)).toBeUndefined();
});

test("a store drops its oldest files first, and none that is held", async () => {
  using lab = new Lab();
  const store = await BlobStore.open(join(lab.dir, "store"));
  const [holder, passer] = [store.lease(), store.lease()];
  const held = await holder.add([Buffer.from("1")]);
  const [old, fresh] = [await passer.add([Buffer.from("2")]), await passer.add([Buffer.from("3")])];
  passer.close();
  await store.trim(2 * (FILE_COST + 1), 0);
  expect([held, old, fresh].map(({ digest }) => store.use(digest))).toEqual([1, undefined, 1]);
  holder.close();
  await store.trim(Infinity, Date.now() + 1);
  expect((await BlobStore.open(store.dir)).cost).toBe(0);
});
