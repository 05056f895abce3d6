export interface CodeBlock {
  /** In lower case, and empty if the fence names none. */
  language: string;
  code: string;
}

const FENCE = /^[ \t>]*(`{3,}|~{3,})[ \t]*([^\s`]*)/;

/** A text's fenced blocks, and the rest of it. */
export function splitMarkdown(text: string): { prose: string; blocks: CodeBlock[] } {
  const prose: string[] = [];
  const blocks: CodeBlock[] = [];
  let open: { fence: string; block: CodeBlock } | undefined;
  for (const line of text.split(/\r?\n/)) {
    const [, fence, language = ""] = FENCE.exec(line) ?? [];
    if (open === undefined && fence !== undefined) {
      open = { fence, block: { language: language.toLowerCase(), code: "" } };
      blocks.push(open.block);
    } else if (open === undefined) prose.push(line);
    else if (fence?.startsWith(open.fence) && language === "") open = undefined;
    else open.block.code += `${line}\n`;
  }
  return { prose: prose.join("\n"), blocks };
}
