import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Masker } from '../../src/effects/masker.ts';
import { credentialsInInputs, wellKnownSecrets } from '../../src/model/secrets/fields.ts';
import { secretsAtPaths, unmatchedPaths } from '../../src/model/secrets/paths.ts';
import { credentialsIn, SHORTEST } from '../../src/model/secrets/variables.ts';

function maskerOf(...secrets) {
  const masker = new Masker();
  masker.add(secrets);
  return masker;
}

function streamed(masker, chunks) {
  let masked = '';
  const stream = masker.stream((piece) => (masked += piece));
  for (const chunk of chunks) stream.write(chunk);
  stream.end();
  return masked;
}

function cut(text, sizes) {
  const chunks = [];
  for (let at = 0; at < text.length; at += chunks.at(-1).length)
    chunks.push(text.slice(at, at + sizes[chunks.length % sizes.length]));
  return chunks;
}

const json = (text) => JSON.stringify(text).slice(1, -1);
const hex = (unit, width) => unit.charCodeAt(0).toString(16).padStart(width, '0');
const asciiJson = (text) => json(text).replace(/[^ -~]|[<&']/g, (unit) => `\\u${hex(unit, 4)}`);
const latin1 = (text) => Buffer.from(text).toString('latin1');
const escapes = {
  plain: (text) => text,
  json,
  asciiJson,
  jsonInJson: (text) => json(asciiJson(text).replaceAll('/', '\\/')),
  url: encodeURIComponent,
  urlTwice: (text) => encodeURIComponent(encodeURIComponent(text)),
  form: (text) => new URLSearchParams({ '': text }).toString().slice(1),
  html: (text) => text.replace(/[&<"']/g, (unit) => ({ '&': '&amp;', '<': '&lt;', '"': '&quot;', "'": '&#39;' })[unit]),
  setX: (text) => text.replaceAll("'", "'\\''"),
  setXInC: (text) =>
    latin1(text)
      .replace(/['\\]/g, '\\$&')
      .replace(/[^ -~]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`),
  printfQ: (text) => text.replace(/[ '"$&<\\]/g, '\\$&'),
  pythonBytes: (text) => latin1(text).replace(/[^ -~]/g, (byte) => `\\x${hex(byte, 2)}`),
};

const anySecret = fc
  .string({ unit: fc.constantFrom(...'abcXYZ0189_-+/=%&<?\'"\\$ é日😀\n'), minLength: 8, maxLength: 80 })
  .filter((text) => text === text.trim());
const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1, maxLength: 8 });

test('a secret is masked whole in each escaping, however the text is cut into chunks', () => {
  fc.assert(
    fc.property(anySecret, fc.constantFrom(...Object.keys(escapes)), sizes, (secret, name, lengths) => {
      expect(streamed(maskerOf(secret), cut(`(${escapes[name](secret)})`, lengths))).toBe('(***)');
    }),
    { numRuns: 600 },
  );
});

test('a secret is masked in base64 at any offset, wrapped at any usual width, however that is cut into chunks', () => {
  const wrapping = fc.tuple(fc.constantFrom(60, 64, 76), fc.constantFrom('\n', '\r\n', '\\n', ' ', '\n    ', '\n+'));
  const alphabet = fc.constantFrom('base64', 'base64url');
  fc.assert(
    fc.property(anySecret, fc.nat(120), wrapping, alphabet, sizes, (secret, offset, [width, end], code, lengths) => {
      // Zero bytes are all A, so what is left of the secret shows.
      const bytes = Buffer.concat([Buffer.alloc(offset), Buffer.from(secret), Buffer.alloc(6)]);
      const text = cut(bytes.toString(code), [width]).join(end);
      const masked = streamed(maskerOf(secret), cut(text, lengths));
      expect(masked).toBe(maskerOf(secret).text(text));
      expect(masked.replaceAll(end, '')).toMatch(/^A*.?\*\*\*.?A*=*$/);
    }),
    { numRuns: 600 },
  );
});

test('secrets that overlap are masked the same however the text is cut, and none is left', () => {
  const text = (minLength, maxLength) =>
    fc.string({ unit: fc.constantFrom('a', 'b', '\n', '😀'), minLength, maxLength });
  const secrets = fc.array(
    text(1, 6).filter((secret) => secret.trim() !== ''),
    { minLength: 1, maxLength: 3 },
  );
  fc.assert(
    fc.property(secrets, fc.array(text(0, 5), { maxLength: 30 }), (values, chunks) => {
      const masked = streamed(maskerOf(...values), chunks);
      expect(masked).toBe(maskerOf(...values).text(chunks.join('')));
      for (const secret of values) expect(masked).not.toContain(secret);
    }),
    { numRuns: 1000 },
  );
});

test('a well-known field is masked in a stream that was never told of it', () => {
  const reply = (token) => `{"scope": "read", "access_token": "${token}", "again": "${token}"}`;
  fc.assert(
    fc.property(sizes, (lengths) => {
      expect(streamed(new Masker(), cut(reply('ya29.a0\\/Af-H6'), lengths))).toBe(reply('***'));
    }),
  );
});

test('a secret that is longer than many chunks is masked, and what follows it is not lost', () => {
  const secret = 'ab.cd '.repeat(10_000).trim();
  expect(streamed(maskerOf(secret), cut(`(${secret})`, [4096]))).toBe('(***)');
});

test('a line of a log is not held back for ending as the base64 of a secret begins', () => {
  let shown = '';
  maskerOf('tr0ub4dor-and-3')
    .stream((text) => (shown += text))
    .write('started\n');
  expect(shown).toBe('started\n');
});

test('a long number, and a secret in bytes that are not UTF-8, are masked', () => {
  const pin = { $batonNumber: '1234567890123456789' };
  const bytes = (text) => ({ base64: Buffer.from(text, 'latin1').toString('base64') });
  const masked = maskerOf(pin, 'clé-privée').json([pin, 'id 1234567890123456789', bytes('\xff clé-privée')]);
  expect(masked).toEqual(['***', 'id ***', bytes('\xff ***')]);
});

test.each([
  ['GITHUB_TOKEN', 'abcdef123'],
  ['PGPASSWORD', 'hunter2'],
  ['DB_PASSWORD2', '/ZZ8fk2+xQ1'],
  ['SLACK_WEBHOOK_URL', 'https://chat.example.com/h/x1y2z3'],
  ['npm_config__authToken', 'abcdef123'],
  ['AWS_SECRET_ACCESS_KEY', '/JalrXUtnFEMI/K7MDENG/bPxRf1CYz8AMp3Ek4Y'],
  ['ANYTHING', `ghp_${'a'.repeat(36)}`],
  ['ANYTHING', 'q8Zr2LmX0vTb7KpW4nYc9HdJ'],
  ['REDIS_URL', 'redis://:p4ssw0rd@cache:6379', 'p4ssw0rd'],
  ['CONNECTION', 'Server=db;Password=p4ssw0rd;User=app', 'p4ssw0rd'],
])('%s=%s holds a credential', (name, value, part = value) => {
  expect(credentialsIn(name, value, SHORTEST.unused)).toEqual([part]);
});

test.each([
  ['SSH_AUTH_SOCK', '/tmp/ssh-XXXXabcd/agent.123'],
  ['SIGNING_KEY_PATH', 'keys/signing.pem'],
  ['GOOGLE_APPLICATION_CREDENTIALS', '/home/ada/key.json'],
  ['TOKENIZERS_PARALLELISM', 'false'],
  ['USE_AUTH', 'enabled'],
  ['API_KEY', 'dev'],
  ['MAX_TOKEN', '1000000'],
  ['POSTGRES_PASSWORD', 'postgres'],
  ['GIT_AUTHOR_NAME', 'Ada Lovelace'],
  ['GIT_CONFIG_KEY_0', 'safe.directory'],
  ['GITHUB_SHA', '9fceb02d0ae598e95dc970b74767f19372d61af8'],
  ['BRANCH', 'feature/PROJ-1234-AddTheLoginPage'],
  ['DB_PASSWORD', '/run/secrets/db'],
  ['WEBHOOK_URL', 'https://example.com'],
  ['OLDPWD', 'projects'],
  ['API_URL', 'https://example.com/v1?page=2'],
])('%s=%s is no credential', (name, value) => {
  expect(credentialsIn(name, value, SHORTEST.unused)).toEqual([]);
});

test('labels, schemas and the tokens of pages are no well-known secrets', () => {
  const data = [
    { password: 'Passwort' },
    { password: 'Enter your password' },
    { api_key: 'string' },
    { token: 'page-2' },
  ];
  expect(wellKnownSecrets([data, JSON.stringify(data)])).toEqual([]);
  expect(wellKnownSecrets('access_token=abc123def&scope=repo')).toEqual(['abc123def']);
});

test("a secret map's short values are masked in place, and nowhere else", () => {
  const data = { user: 'admin', pw: 'ZZvault1234', version: 1, ports: [80, 5432] };
  const stdout = JSON.stringify({ data, n: 1 });
  const masker = maskerOf(secretsAtPaths({ stdout }, ['stdout.data']));
  expect(masker.json([stdout, data, 'admin has 1 of 5432: ZZvault1234', { n: 1 }])).toEqual([
    '{"data":{"user":"***","pw":"***","version":***,"ports":***},"n":1}',
    { user: '***', pw: '***', version: '***', ports: '***' },
    'admin has 1 of 5432: ***',
    { n: 1 },
  ]);
  expect(maskerOf(secretsAtPaths({ stdout }, ['stdout.data.*'])).text('1 ZZvault1234')).toBe('1 ***');
});

test('a path finds JSON that follows a warning, and an empty list or a failed command is no mismatch', () => {
  for (const indent of [0, 2]) {
    const stdout = `[warn] old version\n${JSON.stringify({ code: 'ZZcode1234' }, null, indent)}`;
    expect(secretsAtPaths({ stdout }, ['stdout.code'])).toContain('ZZcode1234');
    expect(unmatchedPaths({ stdout }, ['stdout.code'])).toEqual([]);
  }
  expect(unmatchedPaths({ body: { users: [] } }, ['body.users.key'])).toEqual([]);
  expect(unmatchedPaths({ stdout: '', exitCode: 1 }, ['stdout.code'])).toEqual([]);
  expect(unmatchedPaths({ stdout: 'code=1', exitCode: 0 }, ['stdout.code'])).toHaveLength(1);
});

test('inputs are judged as variables are, and the data in them by unmistakable names and forms', () => {
  const issued = `ghp_${'a'.repeat(36)}`;
  const payload = { token: 'ZZtoken1', secret: 'ZZsecret1', authorization: 'Bearer ZZbearer1', note: `see ${issued}` };
  expect(credentialsInInputs({ db_password: 'hunter2', token: 'ZZinput1', payload }).sort()).toEqual(
    ['hunter2', 'ZZinput1', 'ZZtoken1', 'ZZsecret1', 'ZZbearer1', issued].sort(),
  );
  const pem = '-----BEGIN RSA PRIVATE KEY-----\nMIIEow\n-----END RSA PRIVATE KEY-----';
  const body = `Use ${pem} with db://me:ZZpass1@host, not db://me:password@host or token=words`;
  expect(credentialsInInputs({ payload: { body }, hosts: ['redis://:ZZpass2@host'] })).toEqual([
    pem,
    'ZZpass1',
    'ZZpass2',
  ]);
  const plain = { next_page_token: 'q8Zr2LmX0vTb7KpW4nYc9HdJ', max_tokens: '100000', key: 'PROJ-1234' };
  expect(credentialsInInputs({ ...plain, payload: { ...plain, key: 'user-12345678' } })).toEqual([]);
});

test("a cookie's value is a secret without its attributes", () => {
  const cookies = ['sid=ZZcookie12345; Path=/; Expires=Wed, 21 Oct 2026 07:28:00 GMT', 'theme=midnight; Path=/'];
  for (const header of [cookies, cookies.join(', ')]) {
    const masker = new Masker();
    masker.discover({ 'set-cookie': header });
    expect(masker.text('sid=ZZcookie12345 at midnight')).toBe('sid=*** at midnight');
  }
});
