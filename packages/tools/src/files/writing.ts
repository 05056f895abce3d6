// The tools that change files. A model's and a handler's are the same.

import { documentKindOf } from "@skapi/documents/kind";
import type { Frame } from "../call.ts";
import type { Flow, Tool } from "../gate.ts";
import { checkSize, replaceContent, writeInWorkspace } from "./disk.ts";
import { openText } from "./encoding.ts";
import { fileVerdict } from "./authority.ts";
import { overwritten } from "./overwrite.ts";
import { decidePath, type PathInput, type Placed } from "./places.ts";
import { bytesOf, type FilePermit, hasWorkspace, meantPlace, realFile, statOf } from "./reading.ts";
import { edited } from "./rewrite.ts";

interface Writing extends PathInput {
  content: string | Uint8Array;
  encoding: string | undefined;
}

interface Editing extends Writing {
  content: string;
  old: string;
  everywhere: boolean;
}

interface Saved {
  shown: string;
  notes: string[];
}

const DOCUMENT_NAME = /\.(?:docx|xlsx|pptx|pdf)$/i;

/** Read shows a document as text, so a model may well try to write one as text. */
function notAsText(shown: string): Error {
  return new Error(
    `${shown} is a document, and would not open if it were written as text. That takes a script or a shell. ` +
      "If you have neither, write a .md, .html, .rtf or .csv file, and say so in your answer.",
  );
}

function flowsTo(frame: Frame, decision: Placed): Record<keyof Writing, Flow> {
  const { area } = decision.place;
  // Only a program can take it from /tmp to the caller.
  const content = area === "workspace" ? "file" : area === "tmp" ? "program" : "outside";
  // The name of a file that is already there gives nothing away.
  const path = statOf(realFile(frame, decision)) === undefined ? content : "stays";
  return { path, content, start: "stays", encoding: "stays" };
}

/** A checkpoint must not be taken while a stored run writes. */
function isOrdered(frame: Frame): boolean {
  return hasWorkspace(frame) || frame.use !== undefined;
}

function isFinal(frame: Frame, decision: Placed): boolean {
  return decision.place.area !== "tmp" && !frame.call.isOwnFolder(realFile(frame, decision));
}

async function save(permit: FilePermit, bytes: Uint8Array): Promise<Saved> {
  const { frame, decision } = permit;
  const { place, notes } = meantPlace(frame, decision.place);
  const { area, shown } = place;
  const { workspace } = frame.call.binding;
  checkSize(frame, bytes.length, `The text for ${shown}`);
  const target = realFile(frame, decision);
  if (area === "workspace" && workspace)
    await writeInWorkspace(permit, workspace.dir, target, bytes);
  else if (area === "tmp") await writeInWorkspace(permit, frame.call.tmp.files, target, bytes);
  else await replaceContent(permit, target, bytes);
  const isLeftOut = area === "workspace" && workspace?.leftOutOf?.([place.name]).length === 1;
  if (area === "tmp" || isLeftOut) notes.push("[It is scratch, which the caller does not get.]");
  return { shown, notes };
}

export const WRITE: Tool<Writing, Placed, Saved> = {
  decide: (frame, input) => decidePath(frame, "write", input),
  flows: flowsTo,
  isOrdered,
  isFinal,
  async run(permit) {
    const { frame, decision, input } = permit;
    const { content, encoding } = input;
    // A handler means the very bytes that it gives.
    if (frame.actor === "code" || typeof content !== "string")
      return save(permit, Buffer.from(content));
    if (DOCUMENT_NAME.test(decision.place.shown) && !content.startsWith("%PDF-"))
      throw notAsText(decision.place.shown);
    const old =
      statOf(realFile(frame, decision))?.isFile() && mayRead(permit)
        ? await bytesOf(permit)
        : undefined;
    return save(permit, overwritten(old, decision.place.shown, content, encoding));
  },
};

export const EDIT: Tool<Editing, Placed, Saved & { count: number }> = {
  decide: (frame, input) => decidePath(frame, "write", input),
  flows: (frame, decision) => ({
    ...flowsTo(frame, decision),
    path: "stays",
    old: "stays",
    everywhere: "stays",
  }),
  isOrdered,
  isFinal,
  async run(permit) {
    const { frame, decision, input } = permit;
    const { shown } = decision.place;
    if (!mayRead(permit)) throw new Error(`${shown} may be written and not read, so use Write.`);
    const bytes = await bytesOf(permit);
    if ((await documentKindOf(bytes)) !== "no document") throw notAsText(shown);
    const file = openText(bytes, shown, input.encoding);
    if (file === undefined) throw new Error(`${shown} is a binary file.`);
    const replacement = { from: input.old, to: input.content, everywhere: input.everywhere };
    const { text, count, notes } = edited(
      file.text,
      replacement,
      frame.call.binding.config.limits.payload,
    );
    const saved = await save(permit, file.encode(text));
    return { ...saved, count, notes: [...saved.notes, ...notes] };
  },
};

/** Leave to write is none to read, and what a file holds shows in the errors of an edit. */
function mayRead({ frame, decision: { place } }: FilePermit): boolean {
  return place.area !== "owner" || fileVerdict(frame, "read", place.name).verdict === "allow";
}
