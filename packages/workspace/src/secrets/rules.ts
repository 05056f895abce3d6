// What a secret looks like in text: secretlint's rules, and a few for what those pass.

import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { SecretLintRuleContext, SecretLintSourceCode } from "@secretlint/types";
import { firstAssigned, looksRandom, MADE_UP } from "./assigned.ts";

export interface SecretMatch {
  /** In our own words. secretlint's messages quote the secret. */
  what: string;
  /** The matched text, by which its line is found. */
  text: string;
}

export const PRIVATE_KEY = "a private key";
const URL_PASSWORD = "a password in a URL";
const SIGNED_TOKEN = "a signed token";
const ASSIGNED = "a password or token";

/** The rules that a URL's password sets off. `PATTERNS` has one for every scheme in their place. */
const REPLACED = /-(basicauth|database-connection-string)$/;
/** The ids of users, roles and the like, which open nothing. */
const AWS_NAME = /^A(?!KIA|SIA)[A-Z\d]{19}$/;
/** How documents write a key in a service's own form. */
const PLACEHOLDER = /example|x{8}/i;

function isRealLogin([, user = "", password = "", host = ""]: RegExpExecArray): boolean {
  const isLocal =
    /^(localhost|127\.|\[::1\]|host(name)?$)|(^|\.)(example|test|invalid|dummy|foo|bar)(\.\w+)?$/i;
  const isStandIn = /^[$%<{[]|\$\{|\{\{|\}$|^(my_?)?(pass(word|wd)?|pwd?|secret)\d{0,3}$/i;
  if (password === user || isStandIn.test(password) || MADE_UP.test(password)) return false;
  const isGuessable = /^[a-z_]*$|%[89A-F]/.test(password) || password.length < 6;
  return looksRandom(password) || !(isGuessable || isLocal.test(host));
}

const PATTERNS: [what: string, pattern: RegExp, holds?: (match: RegExpExecArray) => boolean][] = [
  // With the key's own text after it, so that code which only names the format is sent.
  [PRIVATE_KEY, /BEGIN [A-Z\d ]{0,20}PRIVATE KEY[A-Z ]{0,10}-{4}[^]{0,200}?[\w+/]{60}/g],
  [PRIVATE_KEY, /Private-Lines: \d+\s+[\w+/]{40}|AGE-SECRET-KEY-1[\dA-Z]{58}/g],
  [
    PRIVATE_KEY,
    /"(?:kty|crv|n|x|y)"\s*:[^{}]{0,900}"d"\s*:\s*"[\w-]{42}|"d"\s*:\s*"[\w-]{42}[^{}]{0,900}"(?:kty|n|x|p|dp)"/g,
  ],
  ["a skapi invite", /\bskapi1\.[\w-]{60}/g],
  ["a Google key", /\b(?:AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w-]{60})/g],
  ["an Azure key", /\b(?:Account|SharedAccess)Key=[\w+/]{42,86}=/g],
  [
    "an access token",
    /\b(?:pypi-AgE[\w-]{50}|do[opr]_v1_[\da-f]{64}|rubygems_[\da-f]{48}|whsec_\w{32})/g,
  ],
  ["an access token", /\b(?:sk-(?:ant|proj|or)-[\w-]{40}|\d{8,10}:AA[\w-]{33})/g],
  ["a webhook's secret", /discord(?:app)?\.com\/api\/webhooks\/\d+\/[\w-]{60}/g],
  [
    "an access token",
    /\b(?:key-[\da-f]{32}|SK[\da-f]{32}|[MN][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,38})\b/g,
    ([text]) => looksRandom(text),
  ],
  [SIGNED_TOKEN, /(?<![\w-])eyJ[\w-]{15,}\.eyJ[\w-]{15,}\.[\w-]{40}/g],
  [URL_PASSWORD, /:\/\/([\w.%+-]{0,100}):([^\s/@"'`,\x7f-\xff]{3,200})@([\w.[\]-]+)/g, isRealLogin],
];

const reported: { rule: string; range: readonly [number, number] }[] = [];

/**
 * Made once and called directly, since secretlint's own runner sets every rule up again for each
 * text. Its filter stays out, or a `secretlint-disable` comment would let a secret go.
 */
const SCANNERS = rules
  .filter(({ meta }) => meta.type === "scanner" && !REPLACED.test(meta.id))
  .map((rule) => {
    const context: SecretLintRuleContext = {
      sharedOptions: {},
      createTranslator: () => (id) => ({ message: "", messageId: String(id), data: undefined }),
      report({ message, range }) {
        // An account's number is no secret, but the same switch finds the ids of access keys.
        if (message.messageId !== "AWSAccountID") reported.push({ rule: rule.meta.id, range });
      },
      ignore() {},
    };
    return rule.create(context, { enableIDScanRule: true });
  });

function* bySecretlint(content: string): Generator<SecretMatch> {
  // With no extension, no rule reads a file by itself.
  const source = { content, ext: "", contentType: "text" } as SecretLintSourceCode;
  for (const scanner of SCANNERS) void scanner.file?.(source);
  for (const { rule, range } of reported.splice(0)) {
    const [service, text] = [rule.replace(/^.*-rule-/, ""), content.slice(...range)];
    if (service === "privatekey") yield { what: PRIVATE_KEY, text };
    else if (!PLACEHOLDER.test(text) && !AWS_NAME.test(text))
      yield { what: `a credential for ${service}`, text };
  }
}

function* matchesIn(content: string): Generator<SecretMatch, undefined> {
  yield* bySecretlint(content);
  for (const [what, pattern, holds = () => true] of PATTERNS) {
    for (const match of content.matchAll(pattern)) {
      const [text] = match;
      const value = match[2] ?? match[1] ?? text;
      if (holds(match) && (what === PRIVATE_KEY || !PLACEHOLDER.test(value))) yield { what, text };
    }
  }
  const text = firstAssigned(content);
  if (text !== undefined) yield { what: ASSIGNED, text };
}

export function firstMatch(content: string): SecretMatch | undefined {
  return matchesIn(content).next().value;
}

/** Libraries' code is full of sample keys and passwords, and seldom has a service's own token. */
export function firstServiceToken(content: string): SecretMatch | undefined {
  const samples = [PRIVATE_KEY, URL_PASSWORD, SIGNED_TOKEN, ASSIGNED];
  return matchesIn(content).find(({ what }) => !samples.includes(what));
}
