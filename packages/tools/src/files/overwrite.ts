import { newFileText, openText, otherEncoding } from "./encoding.ts";
import { rewritten } from "./rewrite.ts";
import { LINE_CUT } from "./text.ts";

/** What a model makes of a file by writing all of it. It keeps the encoding, the byte order mark and the line endings. */
export function overwritten(
  old: Buffer | undefined,
  shown: string,
  content: string,
  encoding: string | undefined,
): Buffer {
  // To name another encoding than a file plainly has is to convert it.
  const converts = old && encoding && otherEncoding(old, encoding);
  const file = old?.length ? openText(old, shown, converts ? undefined : encoding) : undefined;
  if (file === undefined) return newFileText(encoding).encode(content);
  if (content.includes(LINE_CUT) && !file.text.includes(LINE_CUT))
    throw new Error(
      `Read showed only a part of a line of ${shown}. Use Edit, or the rest would be lost.`,
    );
  return (converts ? newFileText(encoding) : file).encode(rewritten(file.text, content));
}
