// Files of which we keep no copy.
import { sep } from "node:path";

const DATA = "(?:json|ya?ml|toml|ini|xml|txt|csv|conf|cfg|properties|enc)";
const SECRET_NAME = new RegExp(
  [
    String.raw`/\.env[^/]*$|\.env$|/\.dev\.vars[^/]*$`,
    String.raw`\.(?:pem|key|crt|cer|der|csr|p7b|p8|p12|pfx|ppk|jks|keystore|keytab|kdbx|gpg|pgp|asc|age|ovpn|tfvars|tfstate|secrets?|token|kubeconfig)(?:\.(?:json|bak|backup|old|orig)|~)?$`,
    "/id_(?:rsa|dsa|ecdsa|ed25519)[^/]*$",
    String.raw`/[._](?:netrc|npmrc|yarnrc\.yml|pypirc|pgpass|my\.cnf|htpasswd|s3cfg|boto|dockercfg)$`,
    // Not source files: credentials.ts is code about secrets.
    String.raw`[/._-](?:credentials?|secrets?|passwords?|service[_-]?account)(?:(?:[._-][^/]*)?\.${DATA})?$`,
    String.raw`/(?:auth\.json|tokens?\.json|token|kubeconfig|shadow|wp-config\.php)$`,
    String.raw`/(?:\.(?:git|ssh|gnupg|aws|azure|kube|docker|secrets)|\.config/(?:gh|gcloud)|run/secrets)/|/secrets/[^/.]*(?:\.${DATA})?$`,
  ].join("|"),
  "i",
);

export const hasSecretName = (path: string) => SECRET_NAME.test(path.replaceAll(sep, "/"));
export const holdsPrivateKey = (content: Buffer | string) =>
  ["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"].some((mark) => content.includes(mark));
