/** Baton's own key, which no step may read. */
export const KEY_VARIABLE = 'WORKFLOW_ENCRYPTION_KEY';

/** A shorter value would be found all over ordinary output. A variable that a workflow uses is worth more of that. */
export const SHORTEST = { used: 4, unused: 6 };

const CREDENTIAL_WORD =
  /(^|_)(PASS|PW|KEYS?|AUTH|AUTHORIZATION|CREDS|PAT|DSN|COOKIE|JWT|BEARER|SSHPASS|(BW|OP)_SESSION|[A-Z]*(TOKEN|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|PASSCODE|CREDENTIALS?|(API|ACCESS|SECRET|PRIVATE|AUTH)KEY))\d*(_|$)|_PWD$/;
/** The name says where a credential is, or how it is used. */
const ABOUT_A_CREDENTIAL =
  /_(PATH|FILE|DIR|FOLDER|STORE|SOCK|SOCKET|URL|URI|ENDPOINT|HOST|PORT|DOMAIN|REGION|ID|ARN|NAME|USER|USERNAME|EMAIL|TYPE|MODE|METHOD|PROVIDER|BACKEND|ALGORITHM|FORMAT|PREFIX|SCOPES?|ISSUER|AUDIENCE|VERSION|HELPER|COMMAND|CMD|TTL|TIMEOUT|EXPIRY|EXPIRATION|LENGTH|SIZE|LIMIT|COUNT|ENABLED)$|(^|_)(PUBLIC|PUBLISHABLE|MAX|MIN)_|(^|_)(CACHE|CONFIG|PROJECT|ISSUE|SORT|PARTITION|OBJECT|S3)_KEY|(^|_)(PAGE|PAGING|PAGINATION|NEXT|CONTINUATION|SYNC)_?TOKEN/;
/** Before another word, as in `KEY_VAULT`, these only say what that belongs to. */
const QUALIFIER = /(?<=^|_)(?<!(API|ACCESS|PRIVATE)_)(KEYS?|AUTH|PASS|COOKIE|JWT)_(?!\d+$)|[A-Z]+_(?=VAULT$)/g;
const STAND_IN =
  /^(true|false|yes|no|on|off|none|null|undefined|enabled|disabled|required|optional|default|string|unused|dummy|example|placeholder|redacted|changeme|password|secret|test|root|admin|postgres|mysql|[*x.•]+|<.*>|\$\{.*\}|\{\{.*\}\})$/i;
/** A password may start with a slash too, but not with a folder's or a file's plain name. */
const PATH = /^((~|\.{1,2}|[A-Za-z]:)[/\\]|\\\\\w|\/\.?[A-Z]?[a-z_-]+\d?(\/|\.[a-z\d]+$))/;
/** Whoever knows a webhook's path can post to it, on any host. */
const [WEBHOOK_NAME, URL_PATH] = [/(WEBHOOK|HOOK_UR[LI])\d*$/, /^https?:\/\/[^/\s]+(\/\S+)$/];
const SHORTEST_URL_PATH = 16;

const ISSUED_TOKEN =
  /\b(gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|sk-[\w-]{20,}|[sr]k_(live|test)_\w{16,}|xox[abeprs]-[\w-]{10,}|A[KS]IA[A-Z\d]{16}\b|AIza[\w-]{30,}|(npm|hf)_[A-Za-z\d]{30,}|pypi-[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)/g;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY/;
const PRIVATE_KEY_BLOCK = /-----BEGIN [A-Z ]*PRIVATE KEY[^]*?(?:-----END [A-Z ]*-----|$)/g;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/]+)@/g;
/** The group is the credential within a longer value. */
const CREDENTIAL_PARTS = [
  URL_PASSWORD,
  /:\/\/([^\s/:@]{20,})@/g,
  /(?:^|[?&;\s])(?:[\w-]*(?:token|secret|password|signature)|pwd|sig|(?:api|access|account|sharedaccess)[_-]?key)=([^\s&;]+)/gi,
  /\b(?:Bearer|Basic) ([\w.~+/=-]{16,})/g,
  /(?:hooks\.slack\.com\/services|discord(?:app)?\.com\/api\/webhooks)\/(\S+)/g,
];

/** Whether a value is a word that stands where a credential would, such as `none` or `changeme`. */
export const isStandIn = (value: string): boolean => STAND_IN.test(value.trim());

const wordsOf = (name: string): string =>
  name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[^A-Za-z\d]+/g, '_')
    .toUpperCase();

/** The tokens in a text that have the form that their issuer gives them, such as `ghp_…`. */
export const issuedTokensIn = (text: string): string[] => text.match(ISSUED_TOKEN) ?? [];

/** The credentials in a text that may be prose, such as an issue or a message. The words around them are no secret. */
export function credentialsInProse(text: string): string[] {
  const passwords = [...text.matchAll(URL_PASSWORD)].map((match) => match[1]!);
  return [
    ...issuedTokensIn(text),
    ...(text.match(PRIVATE_KEY_BLOCK) ?? []),
    ...passwords.filter((password) => password.length >= SHORTEST.unused && !isStandIn(password)),
  ];
}

export function isCredentialName(name: string): boolean {
  const words = wordsOf(name);
  return CREDENTIAL_WORD.test(words) && !ABOUT_A_CREDENTIAL.test(words);
}

/** Names and digests do not keep changing between small letters, capitals and digits. */
function looksRandom(value: string): boolean {
  if (!/^[\w+/=-]{24,}$/.test(value) || ![/[a-z]/, /[A-Z]/, /\d/].every((kind) => kind.test(value))) return false;
  return (value.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g)?.length ?? 0) >= value.length * 0.28;
}

/** What a value's form alone shows to be a credential: all of it, or a part such as the password in a URL. */
export function credentialsByForm(value: string): string[] {
  return looksRandom(value) ? [value] : unmistakableIn(value);
}

function unmistakableIn(value: string): string[] {
  if (PRIVATE_KEY.test(value)) return [value];
  const parts = CREDENTIAL_PARTS.flatMap((form) => [...value.matchAll(form)].map((match) => match[1]!));
  return [...issuedTokensIn(value), ...parts.filter((part) => !isStandIn(part))];
}

/** The secrets in an environment variable, going by its name and by its form. */
export function credentialsIn(name: string, value: string, shortest = SHORTEST.used): string[] {
  const found = credentialsByForm(value);
  // A `KEY` that is a short word is more often that of a map or of a ticket.
  const isNamed =
    isCredentialName(name) && (name.toUpperCase() !== 'KEY' || /^(?![A-Z]+-\d+$)(.{16,}|(?=.*\d).{8,})$/s.test(value));
  if (isNamed && !isStandIn(value) && !PATH.test(value)) found.push(value);
  const path = URL_PATH.exec(value)?.[1];
  if (path && WEBHOOK_NAME.test(wordsOf(name))) found.push(value, ...(path.length < SHORTEST_URL_PATH ? [] : [path]));
  return [...new Set(found)].filter((secret) => secret.length >= shortest);
}

/** The secrets in an input. It is judged as a variable is, but an id or a page's token may look random. */
export function credentialsInInput(name: string, value: string): string[] {
  const isPlain = looksRandom(value) && ABOUT_A_CREDENTIAL.test(wordsOf(name));
  return isPlain ? issuedTokensIn(value) : credentialsIn(name, value, SHORTEST.unused);
}

/**
 * The secrets in a variable that may be swapped for others without changing what a run does. To mask too much is
 * harmless, but to renew too much sends a run elsewhere, so a random look or a hint in the name is not enough.
 */
export function renewableIn(name: string, value: string, shortest = SHORTEST.used): string[] {
  const words = wordsOf(name);
  if ((isCredentialName(name) && isCredentialName(words.replace(QUALIFIER, ''))) || WEBHOOK_NAME.test(words))
    return credentialsIn(name, value, shortest);
  return unmistakableIn(value).filter((secret) => secret.length >= shortest);
}

/** Whether all of a variable is a credential, even one too short to be looked for in output. */
export const isWholeCredential = (name: string, value: string): boolean =>
  credentialsIn(name, value, 1).includes(value);
