// A message's files become paths, so that the daemon chooses among them as it does for any call.

import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { ContentTypeNotSupportedError } from "@a2a-js/sdk/errors";
import { errnoOf, unlessErrno } from "@skapi/host/files";
import type { SharedFolder } from "@skapi/mcp/files";
import { workspaceInArguments } from "@skapi/mcp/workspace";
import type { WorkspaceRequest } from "@skapi/protocol/control/workspaces";
import { SkapiError } from "@skapi/protocol/errors";
import { foldPath, PathSet } from "@skapi/workspace/paths";
import type { SentMessage } from "./message-input.ts";

/** No other URL is fetched: the gateway would then read this machine's network for a peer. */
function pathAt(url: string, shared: SharedFolder | undefined): string {
  if (shared !== undefined && url.startsWith("file:///") && !/%2f/i.test(url))
    return fileURLToPath(url);
  throw new ContentTypeNotSupportedError(
    "A file must come as raw bytes, or as a file:/// URL in the folder of skapi a2a --files. Nothing was sent.",
  );
}

function badName(name: string, problem: string): SkapiError {
  return new SkapiError("BAD_FILE", `No file can be called ${JSON.stringify(name)}: ${problem}.`);
}

/** `undo` puts the folder back as it was, for a message that is refused. */
function layOut({ attached }: SentMessage, folder: string, undo: DisposableStack): string[] {
  const names = new PathSet();
  return attached.map(({ name, bytes }) => {
    const isRules = /(^|\/)\.skapiignore$/.test(foldPath(name));
    const problem = isRules ? "only the user says which secrets are sent" : names.add(name);
    if (problem !== undefined) throw badName(name, problem);
    const path = join(folder, name);
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      const before = unlessErrno(["ENOENT"], () => readFileSync(path));
      undo.defer(() => (before ? writeFileSync(path, before) : rmSync(path, { force: true })));
      writeFileSync(path, bytes, { mode: 0o600 });
    } catch (error) {
      const collides = ["EEXIST", "EISDIR", "ENOTDIR"].includes(errnoOf(error) ?? "");
      throw collides ? badName(name, "it collides with an earlier message's") : error;
    }
    return path;
  });
}

/** Undefined if the message has no file. */
export async function workspaceInMessage(
  sent: SentMessage,
  shared: SharedFolder | undefined,
  folder: string,
  undo: DisposableStack,
): Promise<WorkspaceRequest | undefined> {
  const paths = sent.urls.map((url) => pathAt(url, shared));
  if (sent.base !== undefined && paths.length === 0)
    throw new SkapiError("USAGE", "metadata.base needs a part with the URL of a folder.");
  const named = paths.length > 0 ? await workspaceInArguments(shared, paths, sent.base) : undefined;
  if (sent.attached.length === 0) return named;
  const files = [...(named?.files ?? []), ...layOut(sent, folder, undo)];
  return { ...(named ?? { root: folder }), files };
}
