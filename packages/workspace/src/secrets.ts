/** Files that usually hold a credential. They are matched against a path in lower case. */
const SECRET_NAMES = [
  /(^|\/)\.env[^/]*$/,
  /\.(env|key|p12|pfx|jks|keystore|kdbx|ppk|tfvars|tfstate|tfstate\.backup)$/,
  /(^|\/)id_(rsa|dsa|ecdsa|ed25519)(_sk)?$/,
  /(^|\/)(\.npmrc|\.pypirc|[._]netrc|\.pgpass|\.git-credentials|\.htpasswd|\.vault-token)$/,
  /(^|\/)(\.dev\.vars|\.my\.cnf|\.s3cfg|\.boto|kubeconfig)$/,
  /(^|\/)\.?(credentials|secrets?|client_secret[^/]*)\.(json|ya?ml|toml|ini)$/,
  /(^|\/)\.?credentials$/,
  /(^|\/)(\.ssh|\.aws|\.gnupg|\.kube|\.azure|\.config\/(gcloud|gh))\//,
  /(^|\/)\.docker\/config\.json$/,
];

const KEY_MARK = "PRIVATE KEY";
/** With the key's own text after it, so that code which only names the format is sent. */
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----[^]{0,200}?[\w+/]{60}/;

export function hasSecretName(path: string): boolean {
  const lower = path.toLowerCase();
  return SECRET_NAMES.some((pattern) => pattern.test(lower));
}

export function holdsPrivateKey(start: Buffer): boolean {
  return start.includes(KEY_MARK) && PRIVATE_KEY.test(start.toString("latin1"));
}
