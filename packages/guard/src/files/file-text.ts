import { StringDecoder } from "node:string_decoder";
import { Windows } from "../strands.ts";
import { changedParts } from "./changed.ts";
import { contentOf, newRoom, type Room, type Sight } from "./unpack.ts";

/** A file that a call added or modified. */
export interface ChangedFile {
  /** Relative to the workspace, as the caller will see it. */
  path: string;
  /** Where its content is on disk. */
  file: string;
  /** Where the caller's version is on disk, if the caller sent one. */
  before: string | undefined;
}

/** As much as can be read. What is missed of a caller's file only makes the guard stricter. */
async function* callersContent(file: string, room: Room, sight: Sight): AsyncGenerator<Buffer> {
  try {
    yield* contentOf(file, room, sight);
  } catch {
    return;
  }
}

async function* decoded(content: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const decoder = new StringDecoder();
  for await (const chunk of content) yield decoder.write(chunk);
  yield "\n";
}

/** What is new in a file, archives unpacked. Throws if it cannot all be read. */
export function newTextOf(
  { file, before }: ChangedFile,
  room: Room,
  sight: Sight,
): AsyncGenerator<string> {
  const content = contentOf(file, room, sight);
  if (before === undefined) return decoded(content);
  return decoded(changedParts(content, callersContent(before, { ...room }, sight)));
}

export async function* windowsOfCallersFiles(
  files: readonly string[],
): AsyncGenerator<Iterable<string>> {
  const windows = new Windows();
  const room = newRoom();
  for (const file of files) {
    for await (const text of decoded(callersContent(file, room, "all"))) yield windows.add(text);
  }
  yield [windows.last];
}
