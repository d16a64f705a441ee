import type { McpServer } from '../agents/opencode/common/mcp-setup.ts';
import { credentialsIn } from '../model/secrets/variables.ts';

type Named = [name: string, value: string];

/** Servers name their keys as they like, so a long word counts whatever its name. */
const isCredential = (name: string, value: string): boolean =>
  credentialsIn(name, value).length > 0 || /^[\w+=-]{16,}$/.test(value);

const SECRET_FLAG = /^--?[\w-]*(key|token|secret|password|auth|header)[\w-]*(=|$)/i;

/** The name of a value whose place shows that it is a credential. */
const BY_PLACE = 'CREDENTIAL';

function inAddress(text: string): string[] {
  if (!URL.canParse(text)) return [];
  const { password, searchParams } = new URL(text);
  return [password, ...[...searchParams].flatMap(([name, value]) => (isCredential(name, value) ? value : []))];
}

function inCommand(command: string[]): string[] {
  return command.flatMap((word, at) => {
    if (!SECRET_FLAG.test(word)) return inAddress(word);
    return word.includes('=') ? word.slice(word.indexOf('=') + 1) : (command[at + 1] ?? []);
  });
}

/** What may be secret in a server's settings. Each value has the name of a variable to judge it by. */
export function secretsOf(server: McpServer, env: NodeJS.ProcessEnv): Named[] {
  const local = server.type === 'local';
  const named = Object.entries((local ? server.environment : server.headers) ?? {});
  const unnamed = local ? inCommand(server.command) : inAddress(server.url);
  // A credential also turns up without its scheme, such as "Bearer".
  const withoutScheme = [...named.map(([, value]) => value), ...unnamed].flatMap((value) => [
    / (\S{16,})$|^(?:Bearer|Basic|Token) (\S+)$/i.exec(value)?.slice(1).join('') ?? '',
    ...inAddress(value),
  ]);
  const words = local ? server.command.slice(1) : [server.url];
  const filledIn = Object.entries(env).filter(
    (entry): entry is Named =>
      /key|token|secret|pass/i.test(entry[0]) && words.some((word) => word.includes(entry[1] ?? '\0')),
  );
  const values = [
    ...named.flatMap(([name, value]) => (isCredential(name, value) ? value : [])),
    ...unnamed,
    ...withoutScheme,
  ];
  return [...filledIn, ...values.map((value): Named => [BY_PLACE, value])];
}
