export const SECRET_MASK = '[secret]';

/** Credentials that their issuer's prefix gives away. */
const PREFIXED_TOKENS = [
  /sk-(?:proj-|ant-|svcacct-|admin-|or-)?(?=[\w-]{0,200}\d)(?=[\w-]{0,200}[A-Za-z\d]{16})[\w-]{20,}/,
  /[sr]k_(?:live|test)_[A-Za-z\d]{16,}/,
  /whsec_[A-Za-z\d+/]{24,}/,
  /gh[pousr]_[A-Za-z\d]{30,}/,
  /github_pat_\w{22,}/,
  /glpat-[\w-]{20,}/,
  /xox[abeprs]-[A-Za-z\d-]{10,}/,
  /(?:AKIA|ASIA)[A-Z\d]{16}\b/,
  /AIza[\w-]{35}/,
  /ya29\.[\w-]{20,}/,
  /(?:npm_|hf_|gsk_|xai-)[A-Za-z\d]{30,}/,
  /pypi-AgE[\w-]{40,}/,
  /SG\.[\w-]{22}\.[\w-]{43}/,
  /eyJ[\w-]{8,2000}\.eyJ[\w-]{8,8000}\.[\w-]{8,}/,
];

// A token may follow an escape in a JSON string or a URL, or the minus of a diff, where there is no word boundary.
const PREFIXED_TOKEN = new RegExp(
  `(?<=(?:^|[^\\w-]|\\\\[nrt])-?|%[\\dA-F]{2})(?:${PREFIXED_TOKENS.map(({ source }) => source).join('|')})`,
  'g',
);

/** A key whose output was cut off has no END line, so there its base64 lines are taken. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?:(?!-----BEGIN)[^]){0,16000}?-----END [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----|(?:(?:[\s+\d:]|\\n){1,16}[A-Za-z\d+/=]{20,}){1,400})/g;

const URL_PASSWORD = /(:\/\/[^\s:/@'"]{0,100}:)(?!\d{2,5}\?\w+=)([^\s/'"]{1,200})(?=@[\w[])/g;
const CURL_PASSWORD = /(\bcurl\b[^\n]{0,300}? (?:-u|--user) ["']?[^\s:"']{1,100}:)([^\s"']{4,200})/g;
/** Places that hold a secret only if what stands there looks random: a URL's user, a webhook's path, any `…_KEY`. */
const POSSIBLE_SECRET =
  /(:\/\/(?=[\w-]{20,200}@)|hooks\.slack\.com\/services\/\w{1,20}\/\w{1,20}\/|[?&](?:sig|key|X-Amz-Signature)=|_KEY(?:_BASE)?["']? ?[:=] ?["']?)([\w+/%-]{20,400}=*)/g;
const AUTHORIZATION = /(\b(?:Bearer|Authorization["']?:\s{0,4}["']?(?:Basic|token)) )([\w.~+/-]{12,}=*)/gi;
const SECRET_NAME = '(?:password|passwd|passphrase|secret|token|(?:api|access|secret|private|account)[_-]?key)';
// Inside quotes, a value goes on past the characters that would end a bare one.
const ASSIGNMENT = new RegExp(
  String.raw`((?:${SECRET_NAME}\\?["']?[ \t]{0,4}(?::=|=>|[:=])[ \t]{0,4}|--(?:\w{1,20}-)?${SECRET_NAME} )(\\?["'\x60])?)` +
    String.raw`((?<=["'])[^\s"'\\]{6,400}(?=\\?["'])|[^\s"'\x60,;&\\]{6,400})`,
  'gi',
);
const PASSWORD_VARIABLE =
  /(\b[A-Z_]{0,40}(?:PASSWORD|PASSWD|PASSPHRASE|(?:DB|SMTP|MAIL|ADMIN|USER)_PASS)=["']?)((?<=")[^\n"\\]{4,200}(?=")|(?<=')[^\n'\\]{4,200}(?=')|[^\s"'`;&\\]{4,200})/g;

/** `$TOKEN`, `<password>`, `%s` and the like stand for a secret and are none themselves. */
const PLACEHOLDER = /^(?:[$<{%*[(]|REDACTED|\.\.\.|\s|process\.env\b|os\.(?:environ|getenv)\b)/;
const CODE_EXPRESSION = /[([<]|^[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)+[)\]}]*$|^[/~.]/;

/** Names and paths have a digit here and there. A key has them all through a long run of letters. */
function looksRandom(value: string): boolean {
  return (value.match(/[A-Za-z\d]{14,}/g) ?? []).some((run) => (run.match(/\d[A-Za-z]/g) ?? []).length >= 3);
}

function looksLikeCredential(value: string, quoted: boolean): boolean {
  if (PLACEHOLDER.test(value) || !/\d/.test(value) || !/[A-Za-z]/.test(value)) return false;
  return quoted || looksRandom(value) || (value.length >= 8 && !CODE_EXPRESSION.test(value));
}

/** Masks keys, tokens, private keys and passwords. Hashes and UUIDs stay, unless they are assigned to a secret's name. */
export function maskSecrets(text: string): { text: string; count: number } {
  let count = 0;
  const mask = (kept = '') => {
    count++;
    return kept + SECRET_MASK;
  };
  const maskUnlessPlaceholder = (whole: string, name: string, value: string) =>
    PLACEHOLDER.test(value) ? whole : mask(name);
  const masked = text
    .replace(PRIVATE_KEY, () => mask())
    .replace(PREFIXED_TOKEN, () => mask())
    .replace(URL_PASSWORD, maskUnlessPlaceholder)
    .replace(CURL_PASSWORD, maskUnlessPlaceholder)
    .replace(PASSWORD_VARIABLE, maskUnlessPlaceholder)
    .replace(AUTHORIZATION, (whole, name: string, value: string) => (/\d|=$/.test(value) ? mask(name) : whole))
    .replace(ASSIGNMENT, (whole, name: string, quote: string | undefined, value: string) =>
      looksLikeCredential(value, quote !== undefined) ? mask(name) : whole,
    )
    .replace(POSSIBLE_SECRET, (whole, name: string, value: string) => (looksRandom(value) ? mask(name) : whole));
  return { text: masked, count };
}
