// XMTP's text must be UTF-8, in which bytes take a third more room. An attachment takes them as they are.

import { type Attachment, type DecodedMessage, isAttachment, isText } from "@xmtp/node-sdk";

const MIME_TYPE = "application/vnd.skapi.line";
const LINE_FEED = 10;

/** For a line that ends in a tab and base64. */
export function asAttachment(line: string): Attachment {
  const end = line.lastIndexOf("\t");
  const parts = [
    Buffer.from(`${line.slice(0, end)}\n`),
    Buffer.from(line.slice(end + 1), "base64"),
  ];
  return { mimeType: MIME_TYPE, content: Buffer.concat(parts) };
}

/** Undefined for a message that is neither text nor a line with bytes attached. */
export function linesOfMessage(message: DecodedMessage): string | undefined {
  if (isText(message)) return typeof message.content === "string" ? message.content : undefined;
  if (!isAttachment(message) || message.content?.mimeType !== MIME_TYPE) return undefined;
  const bytes = Buffer.from(message.content.content);
  const end = bytes.indexOf(LINE_FEED);
  if (end === -1) return undefined;
  return `${bytes.toString("utf8", 0, end)}\t${bytes.toString("base64", end + 1)}`;
}
