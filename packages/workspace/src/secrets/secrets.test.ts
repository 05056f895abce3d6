import { generateKeyPairSync, hash } from "node:crypto";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { decoyFiles, SECRET_NAMES, SERVICE_TOKENS } from "@skapi/testkit/decoys";
import fc from "fast-check";
import { expect, test } from "vitest";
import { hasSecretName } from "./names.ts";
import { SecretScreen } from "./screen.ts";

function findingIn(content, chunkSize = 256 * 1024) {
  const bytes = Buffer.from(content);
  const screen = new SecretScreen(bytes.length);
  const chunks = Array.from({ length: Math.ceil(bytes.length / chunkSize) }, (_, at) =>
    bytes.subarray(at * chunkSize, (at + 1) * chunkSize),
  );
  Array.from(screen.watch(chunks));
  return screen.finding;
}

test("each of secretlint's rules is reached, so a new one needs a decoy here", () => {
  const ownOrNone = /privatekey|gcp|basicauth|database|filter/;
  const names = rules.map(({ meta }) => meta.id.replace(/^.*-rule-/, ""));
  expect(Object.keys(SERVICE_TOKENS).sort()).toEqual(
    names.filter((name) => !ownOrNone.test(name)).sort(),
  );
  for (const [name, token] of Object.entries(SERVICE_TOKENS))
    expect(findingIn(`one\nuse("${token}");\n`)).toBe(`line 2 has a credential for ${name}`);
});

test("a secret is found in each form", () => {
  const missed = Object.entries(decoyFiles()).filter(([, content]) => !findingIn(content));
  expect(missed.map(([name]) => name)).toEqual([]);
});

test("a token is found, on its line, wherever it stands and wherever the chunks end", () => {
  const text = fc.array(
    fc.constantFrom("word ", "\n", "a_rather_long_name_2 ", "é ", "http://a.b "),
    { size: "large" },
  );
  const tokens = fc.constantFrom(...Object.values(SERVICE_TOKENS));
  const check = (before, token, after, chunkSize) => {
    const line = before.filter((piece) => piece === "\n").length + 1;
    const content = `${before.join("")}${token} ${after.join("")}`;
    expect(findingIn(content, chunkSize)).toMatch(new RegExp(`^line ${line} `));
  };
  fc.assert(fc.property(text, tokens, text, fc.integer({ min: 40, max: 3000 }), check), {
    seed: 24,
    numRuns: 150,
  });
});

test("what only looks like a secret is sent", () => {
  const { publicKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const harmless = [
    publicKey.export({ type: "spki", format: "pem" }),
    publicKey.export({ type: "spki", format: "der" }),
    JSON.stringify(publicKey.export({ format: "jwk" })),
    `integrity: sha512-${hash("sha512", "a", "base64")}\ncommit: ${hash("sha1", "a")}`,
    `GITHUB_TOKEN=ghp_${"x".repeat(36)}\nkey = "AKIAIOSFODNN7${"EXAMPLE"}"`,
    "const password = process.env.DATABASE_PASSWORD_V2;\ntoken: ${{ secrets.DEPLOY_TOKEN_2 }}",
    'secret = load_secret_from_s3_bucket\npassword: "correct horse"\napiKey: "your-api-key-1234"',
    "postgres://postgres:postgres@db:5432/app redis://:${REDIS_PASSWORD}@cache https://user:pass@example.com",
    "const token = base64UrlEncode2Json;",
    `"nextPageToken": "${hash("sha256", "a", "base64url")}"`,
  ];
  expect(harmless.filter((content) => findingIn(content))).toEqual([]);
});

test("a copy of a file of secrets is known by its name, and source about secrets is not", () => {
  expect(SECRET_NAMES.filter((name) => !hasSecretName(`/work/${name}`))).toEqual([]);
  const source =
    "id_rsa.pub secrets.ts credentials.go environment.py env.d.ts keys.md notes.txt.bak";
  expect(source.split(" ").filter((name) => hasSecretName(`/work/${name}`))).toEqual([]);
});
