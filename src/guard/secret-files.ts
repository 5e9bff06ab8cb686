// Files that are secret by their name alone. They are never shared, and are held when attached.
const FOLDER = /(?:^|\/)\.(?:ssh|aws|azure|gnupg|kube|password-store|seshi|secrets?|config\/(?:gcloud|gh|op))\//i;

const NAME = new RegExp(
  `(?:^|/)(?:${[
    /\.env(?:rc|[._~-][^/]*)?|[^/]+\.env|\.dev\.vars/,
    /[._]netrc|\.(?:npmrc|pypirc|pgpass|my\.cnf|htpasswd|git-credentials|dockercfg|s3cfg|boto|vault-token|yarnrc\.yml)/,
    /id_(?:rsa|dsa|ecdsa|ed25519)(?![^/]*\.pub$)[^/]*/,
    /[^/]*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|keytab|kdbx|ovpn|tfvars|tfvars\.json|tfstate|tfstate\.backup)/,
    /\.?(?:credentials|secrets?)(?:\.(?:json|ya?ml|toml|ini|xml|txt|csv|properties))?/,
    /(?:client_secret|service[_-]?account)[^/]*\.json|kubeconfig|\.docker\/config\.json/,
    /\.claude\.json[^/]*|\.claude\/settings\.local\.json|\.[a-z_]+_history/,
  ]
    .map((pattern) => pattern.source)
    .join("|")})(?:~|\\.(?:bak|old|orig))?$`,
  "i",
);

const TEMPLATE = /\.(?:example|sample|template|dist)$/i;

export function isSecretFile(path: string): boolean {
  return FOLDER.test(path) || (NAME.test(path) && !TEMPLATE.test(path));
}
