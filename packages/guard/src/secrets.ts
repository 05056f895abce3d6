import type { Guarded } from "./guarded.ts";
import { fold, type Letters, PLAIN, ROT13 } from "./letters.ts";
import { privatePassages } from "./quotable.ts";
import { MIN_NEEDLE } from "./search.ts";

/** Something short that must never appear. `what` names it for the owner without quoting it. */
export interface Secret {
  what: string;
  letters: Letters;
}

/** Any twelve letters of a credential give it away; fewer may be its maker's public prefix. */
const SECRET_PIECE = 12;
const PUBLIC_HEADER = /^(accept(-.+)?|content-type|user-agent|(.+-)?version)$/i;
const SCHEME = /^(bearer|basic|token|bot) +/i;

function spellings(value: string): Letters[] {
  return [fold(value, PLAIN), fold(value, ROT13)];
}

function pieces(letters: Letters): Letters[] {
  const length = Math.max(1, letters.length - SECRET_PIECE + 1);
  return Array.from({ length }, (_, at) => letters.subarray(at, at + SECRET_PIECE));
}

/** The credentials bound to a skill in config.yaml, and the passages that its owner marks private. */
export function secretsOf(skill: Guarded): Secret[] {
  const headers = skill.configured.headers ?? [];
  const bound = headers
    .filter(({ name }) => !PUBLIC_HEADER.test(name))
    .flatMap(({ name, origin, value, value_env: variable = "" }) => {
      const text = value ?? process.env[variable] ?? "";
      const credential = text.replace(SCHEME, "");
      const login = /^basic /i.test(text) ? Buffer.from(credential, "base64").toString() : "";
      const what = `the secret in its ${name} header for ${origin}`;
      return [credential, login.slice(login.indexOf(":") + 1)]
        .flatMap(spellings)
        .flatMap(pieces)
        .map((letters) => ({ what, letters }));
    });
  const marked = privatePassages(skill).flatMap((passage) => {
    const what = `the passage marked private, ${JSON.stringify(passage.slice(0, 80))}`;
    return spellings(passage).map((letters) => ({ what, letters }));
  });
  return [...bound, ...marked].filter(({ letters }) => letters.length >= MIN_NEEDLE);
}
