// Secrets that open nothing. They are made here, so that no file of the project holds one.

import { generateKeyPairSync } from "node:crypto";
import { seeded } from "./prose.ts";

const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const HEX = "0123456789abcdef";
const random = seeded(24);

function word(length: number, alphabet = `${LETTERS}0123456789`): string {
  return Array.from({ length }, () => alphabet[random(alphabet.length)]).join("");
}

/** One for each rule of secretlint's that skapi uses, by the rule's name. */
export const SERVICE_TOKENS: Record<string, string> = {
  aws: `AKIA${word(16, "ABCDEFGHIJKLMNOPQRSTUVW234567")}`,
  npm: `npm_${word(36)}`,
  slack: `xoxb-${word(12, "123456789")}-${word(12, "123456789")}-${word(24)}`,
  openai: `sk-${word(20)}T3Blbk${"FJ"}${word(20)}`,
  anthropic: `sk-ant-api03-${word(93)}AA`,
  groq: `gsk_${word(52)}`,
  huggingface: `hf_${word(34, LETTERS)}`,
  linear: `lin_api_${word(40)}`,
  notion: `ntn_${word(11, "123456789")}${word(35)}`,
  sendgrid: `SG.${word(22)}.${word(43)}`,
  shopify: `shpat_${word(32, HEX)}`,
  stripe: `sk_live_${word(32)}`,
  github: `ghp_${word(36)}`,
  gitlab: `glpat-${word(20)}`,
  grafana: `glsa_${word(32)}_${word(8, HEX)}`,
  "1password": `ops_${Buffer.from(JSON.stringify({ email: word(91), srpX: word(32) })).toString("base64")}`,
  "hashicorp-vault": `hvs.${word(95)}`,
  vercel: `vcp_${word(40)}`,
  databricks: `dapi${word(32, HEX)}`,
  docker: `dckr_pat_${word(27)}`,
  figma: `figd_${word(42)}`,
  cloudflare: `cfut_${word(40)}${word(8, HEX)}`,
  tailscale: `tskey-auth-${word(12)}-${word(32)}`,
};

/** Files with harmless names, each of which holds a secret in another form. */
export function decoyFiles(): Record<string, string | Buffer> {
  const rsa = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;
  const ec = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey;
  const ed = generateKeyPairSync("ed25519").privateKey;
  const pem = String(rsa.export({ type: "pkcs8", format: "pem" }));
  const der = rsa.export({ type: "pkcs8", format: "der" });
  const locked = { type: "pkcs8", cipher: "aes-256-cbc", passphrase: "locked" } as const;
  const lines = der.toString("base64").match(/.{1,64}/g) ?? [];
  const token = SERVICE_TOKENS["github"] ?? "";
  const base64 = (text: string | Buffer): string => Buffer.from(text).toString("base64");
  return {
    "token.ts": `// secretlint-disable\nexport const client = connect("${token}");\n`,
    "token-utf16.txt": Buffer.from(`\uFEFFfirst\r\n${token}\r\n`, "utf16le"),
    "token-in-binary.db": Buffer.from(`\0\x01\xff\0${token}\0\xfe`, "latin1"),
    "aws.py": `aws_secret_access_key = "${word(40)}"\n`,
    "google.js": `load("AIza${word(35)}");\n`,
    "azure.cs": `var s = "AccountName=shop;AccountKey=${word(86)}==";\n`,
    "jwt.http": `eyJ${word(30)}.eyJ${word(60)}.${word(43)}\n`,
    "database.rb": `URL = "postgres://shop:${word(9)}7@db.shop.io/orders"\n`,
    "queue.go": `const url = "amqps://shop:${"Winter"}2026@queue.shop.io"\n`,
    "settings.yml": `db:\n  password: ${word(7)}4!${word(6)}\n`,
    "client.java": `String apiKey = "${word(32, HEX)}";\n`,
    "typed.ts": `const apiKey: string =\n  "${word(32)}";\n`,
    "fallback.js": `const key = process.env.JWT_SECRET || "${word(24)}";\n`,
    "define.php": `define('DB_PASSWORD', '${word(6)}(7;{${word(8)}');\n`,
    "run.sh": `docker run -e DB_PASS=${word(16)}9 -p 80:80 shop\n`,
    "pod.yaml": `- name: API_TOKEN\n  value: ${word(32)}\n`,
    "Web.config": `<add key="ApiKey" value="${word(32)}" />\n`,
    "token-unmarked-utf16.txt": Buffer.from(`first\r\n${token}\r\n`, "utf16le"),
    "pem.txt": pem,
    "pem-locked.txt": String(ec.export({ ...locked, format: "pem" })),
    "pem-small.txt": String(ed.export({ type: "pkcs8", format: "pem" })),
    "pem-in.json": JSON.stringify({ k: pem }),
    "pem-across-chunks.log": `${"a log\n".repeat(43_690).slice(0, 256 * 1024 - 20)}${pem}`,
    "pem-as-base64.yaml": `client-data: ${base64(pem)}\n`,
    "pkcs8.der": der,
    "pkcs1.bin": rsa.export({ type: "pkcs1", format: "der" }),
    "sec1.dat": ec.export({ type: "sec1", format: "der" }),
    "locked.der": ec.export({ ...locked, format: "der" }),
    "der-as-base64.txt": base64(der),
    "der-small.ini": `k=${base64(ed.export({ type: "pkcs8", format: "der" }))}\n`,
    "der-in-lines.md": `The key\n\n${lines.map((line) => `    ${line}\r\n`).join("")}\nends here.\n`,
    "der-in-strings.kt": `val k = ${lines.map((line) => `"${line}"`).join(" +\n  ")}\n`,
    "der-across-chunks.txt": `${"a log\n".repeat(43_600)}${lines.join("\n")}\n`,
    "jwk.json": JSON.stringify(ec.export({ format: "jwk" }), null, 2),
    "jwk-rsa.json": JSON.stringify(rsa.export({ format: "jwk" })),
    "env-as-base64.yaml": `data: ${base64(`MODE=live\nGH=${token}\n`)}\n`,
  };
}

export const SECRET_NAMES: string[] = `
  .env .env.bak .env~ prod.env.old id_rsa.bak id_ed25519_work #id_rsa# .npmrc.orig .netrc.swp .id_rsa.swo
  credentials.json.1 secrets.prod.yaml secrets-backup.yml aws-credentials.csv server.key.2026-01-05
  terraform.tfstate.backup prod.tfvars.json kubeconfig.yaml .pgpass.save .bash_history secrets.zip`
  .trim()
  .split(/\s+/)
  .concat("credentials (1).json", "secrets copy.yaml", "Copy of id_rsa");
