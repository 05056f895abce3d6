// A second implementation of the transfer of files, from its documentation, that checks nothing.

import { hash } from "node:crypto";
import { zstdCompressSync, zstdDecompressSync } from "node:zlib";
import type { Incoming } from "@skapi/protocol/bridge-api";
import type { Listed, Want } from "@skapi/protocol/wire/files";
import type { Agent } from "./agent.ts";
import { waitFor } from "./wait.ts";
import type { WireMessage } from "./wire-peer.ts";

const BLOCK_BYTES = 128 * 1024;

function blocksOf(bytes: Buffer): Buffer[] {
  return Array.from({ length: Math.ceil(bytes.length / BLOCK_BYTES) }, (_, at) =>
    bytes.subarray(at * BLOCK_BYTES, (at + 1) * BLOCK_BYTES),
  );
}

/** Files on offer. A path with `null` is deleted. */
export class WireFiles {
  readonly listed: Listed;
  readonly blocks: Record<Want["of"], Buffer[]>;

  constructor(files: Record<string, string | Buffer | null>) {
    const sorted = Object.entries(files)
      .toSorted(([a], [b]) => (a < b ? -1 : 1))
      .map(([path, content]) => ({ path, bytes: content === null ? null : Buffer.from(content) }));
    const lines = sorted.map(({ path, bytes }) =>
      JSON.stringify(bytes ? [path, hash("sha256", bytes), bytes.length, false] : [path]),
    );
    const list = Buffer.from(lines.map((line) => `${line}\n`).join(""));
    const contents = sorted.flatMap(({ bytes }) => (bytes ? [bytes] : []));
    this.blocks = { list: blocksOf(list), files: contents.flatMap(blocksOf) };
    this.listed = {
      list: { digest: hash("sha256", list), size: list.length },
      files: contents.length,
      bytes: contents.reduce((sum, { length }) => sum + length, 0),
    };
  }

  /** For a wire peer's `answer`. */
  readonly answer = ({ header, body }: WireMessage): [{ type: string }, object] | undefined => {
    if (header.type !== "want") return undefined;
    const { list, of, blocks } = body as Want;
    const data = zstdCompressSync(Buffer.concat(blocks.flatMap((at) => this.blocks[of][at] ?? [])));
    return [{ type: "piece" }, { list, of, blocks, data: data.toString("base64") }];
  };
}

/** All that a tap heard, with each piece of a file unpacked. */
export function unpacked(messages: Incoming[]): string {
  const lines = messages.flatMap(({ text }) => text.split("\n"));
  const pieces = lines.flatMap((line) => {
    const [header = "", body = "{}", attached] = line.split("\t");
    const data = JSON.parse(header).type === "piece" && (attached ?? JSON.parse(body).data);
    return data ? zstdDecompressSync(Buffer.from(data, "base64")).toString("latin1") : [];
  });
  return [...lines, ...pieces].join("\n");
}

/** Returns a function that gives all that the owner has received since now, unpacked. */
export async function overhear(owner: Agent, caller: Agent): Promise<() => Promise<string>> {
  const { messages } = await owner.tap();
  const pings = (): number => messages.filter(({ text }) => text.includes('"type":"ping"')).length;
  // An inbox is read in order, so once a new ping shows, so has all that came before it.
  async function catchUp(): Promise<string> {
    const before = pings();
    await caller.control("ping", { peer: owner.id });
    await waitFor(() => pings() > before);
    return unpacked(messages.splice(0));
  }
  await catchUp();
  return catchUp;
}
