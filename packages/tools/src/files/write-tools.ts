import { z } from "zod";
import type { Workspace } from "../binding.ts";
import type { Frame } from "../call.ts";
import { writeInWorkspace } from "./disk.ts";
import { type ModelTool, tool } from "../tool.ts";
import { openText } from "./encoding.ts";
import { overwritten } from "./overwrite.ts";
import { onDisk, type ToolPath, toolPathOf } from "./places.ts";
import { access, bytesAt, Encoding, statOf } from "./read-tools.ts";
import { edited } from "./rewrite.ts";

const WITHHELD = " Some of it repeated the skill's private text, and now reads [withheld].";

function writable(path: string): ToolPath {
  const place = toolPathOf(path);
  if (place.mount === "workspace") return place;
  throw new Error(`${place.shown} cannot be changed. Only the workspace can.`);
}

export function writeTools(frame: Frame, workspace: Workspace): Record<string, ModelTool> {
  const { call } = frame;

  /** The name of a file that is already there gives nothing away, and must stay as it is. */
  async function cleared(place: ToolPath, content: string): Promise<[ToolPath, string]> {
    if (statOf(onDisk(workspace, place)) !== undefined)
      return [place, (await call.clearArguments({ content })).content];
    const passed = await call.clearArguments({ file_path: place.name, content });
    return [writable(passed.file_path), passed.content];
  }

  const save = (place: ToolPath, bytes: Buffer): Promise<void> =>
    writeInWorkspace(frame, workspace, onDisk(workspace, place), bytes);

  return {
    Write: tool(
      "Make or replace a file in the workspace. The caller gets it with your answer. A file that is replaced keeps its encoding and line endings.",
      { file_path: z.string(), content: z.string(), encoding: Encoding },
      async ({ file_path: path, content, encoding }) => {
        const asked = writable(path);
        return access(frame, "write", asked, async () => {
          const [place, passed] = await cleared(asked, content);
          const isThere = statOf(onDisk(workspace, place))?.isFile();
          const old = isThere ? await bytesAt(frame, workspace, place) : undefined;
          await save(place, overwritten(old, place.shown, passed, encoding || undefined));
          return `Wrote ${place.shown}.${passed === content ? "" : WITHHELD}`;
        });
      },
    ),
    Edit: tool(
      "Replace an exact text in a file. It must be there just once, unless replace_all is set.",
      {
        file_path: z.string(),
        old_string: z.string().min(1),
        new_string: z.string(),
        replace_all: z.boolean().optional(),
        encoding: Encoding,
      },
      async ({
        file_path: path,
        old_string: from,
        new_string: wanted,
        replace_all: all,
        encoding,
      }) => {
        const place = writable(path);
        return access(frame, "write", place, async () => {
          const file = openText(
            await bytesAt(frame, workspace, place),
            place.shown,
            encoding || undefined,
          );
          if (file === undefined) throw new Error(`${place.shown} is a binary file.`);
          const [, to] = await cleared(place, wanted);
          const replacement = { from, to, everywhere: all === true };
          const { text, count } = edited(
            file.text,
            replacement,
            call.binding.config.limits.payload,
          );
          await save(place, file.encode(text));
          const times = count === 1 ? "" : ` in ${count} places`;
          return `Edited ${place.shown}${times}.${to === wanted ? "" : WITHHELD}`;
        });
      },
    ),
  };
}
