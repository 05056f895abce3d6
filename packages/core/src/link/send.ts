import type { Envelope } from "@skapi/protocol/wire/envelope";
import { toLines } from "@skapi/protocol/wire/parts";
import type { BridgeLink } from "./bridge-link.ts";

export function sendEnvelope(
  link: BridgeLink,
  to: string,
  envelope: Envelope,
  { expiresAt, resend }: { expiresAt: number; resend: boolean },
): void {
  const { id, type, code = "", followUp } = envelope.header;
  for (const [index, text] of toLines(envelope).entries()) {
    const key = `${id} ${followUp ? "follow-up" : type} ${code} ${index}`;
    link.send({ to, text, key, expiresAt, resend });
  }
}
