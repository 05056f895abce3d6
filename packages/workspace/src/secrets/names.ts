/** Files that usually hold a credential. They are matched against a path in lower case. */
const SECRET_NAMES = [
  /(^|\/)\.env[^/]*$/,
  /\.(env|key|p8|p12|pfx|jks|keystore|keytab|kdbx|ppk|ovpn|tfvars|tfvars\.json|tfstate)$/,
  /\.env\.(local|dev|development|test|stag(e|ing)|prod|production)$/,
  /(^|\/)env\.(local|staging|prod|production)$/,
  /(^|\/)id_(rsa|dsa|ecdsa|ed25519)[\w-]*$/,
  /(^|\/)(\.npmrc|\.pypirc|[._]netrc|\.pgpass|\.git-credentials|\.?htpasswd|\.vault[-_](token|pass\w*))$/,
  /(^|\/)(\.dev\.vars|\.my\.cnf|\.s3cfg|\.boto|\.dockercfg|\.terraformrc|\.\w+_history)$/,
  /(^|\/|[.-])kubeconfig(\.ya?ml)?$/,
  /(^|\/)(wp-config\.php|local\.settings\.json|rclone\.conf|credentials\.tfrc\.json)$/,
  /(^|\/|[._-])(credentials|secrets|accesskeys)(?<!\/(locales?|i18n|workflows)\/.*)([._-]\w+)?\.(json|ya?ml|toml|ini|cfg|conf|properties|csv)$/,
  /(^|\/)(\.?secret|client_secret[^/]*)\.(json|ya?ml|toml|ini)$/,
  /(^|\/)\.?(credentials|secrets|passwords)(\.(xlsx?|docx))?$/,
  /(^|\/)(\.ssh|\.aws|\.gnupg|\.kube|\.azure|\.secrets|\.config\/(gcloud|gh))\//,
  /(^|\/)(\.docker\/config\.json|\.m2\/settings(-security)?\.xml|\.gradle\/gradle\.properties)$/,
];

/** What people, editors and archivers put after a name when they keep a copy. */
const COPY_ENDING =
  /(?:[~#]|[._ -]+(?:bak|bk|bkp|backup|old|orig|original|prev|save|saved|copy|new|tmp|temp|sw[a-p]|txt|gz|bz2|xz|zst|zip|tar|tgz|7z|\d[\d_-]*|\(\d+\)))$/;

const COPY_START = /^(?:#|copy of |\.(?=.*\.sw[a-p]$))/;

/** The name, and each that it may be a copy of. */
function* originalsOf(name: string): Generator<string> {
  yield name;
  const [, stem = "", extension = ""] = /^(.+)(\.\w+)$/.exec(name) ?? [];
  if (COPY_ENDING.test(name)) yield* originalsOf(name.replace(COPY_ENDING, ""));
  else if (COPY_ENDING.test(stem)) yield* originalsOf(stem.replace(COPY_ENDING, "") + extension);
}

export function hasSecretName(path: string): boolean {
  const lower = path.toLowerCase();
  const folder = lower.slice(0, lower.lastIndexOf("/") + 1);
  const name = lower.slice(folder.length);
  return new Set([name, name.replace(COPY_START, "")])
    .values()
    .flatMap(originalsOf)
    .some((original) => SECRET_NAMES.some((pattern) => pattern.test(folder + original)));
}
