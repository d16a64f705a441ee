import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { asText, type JsonObject } from '../../model/json.ts';
import { homeOf } from '../opencode/common/config.ts';
import { splitFrontMatter } from './front-matter.ts';

export interface AgentFile {
  file: string;
  name: string;
  fields: JsonObject;
  body?: string;
}

function readAgentFile(file: string): AgentFile {
  const bytes = readFileSync(file);
  // Windows PowerShell writes UTF-16 by default.
  const parts = splitFrontMatter(bytes.toString(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf16le' : 'utf8'));
  return { ...parts, file, name: asText(parts.fields.name ?? basename(file, '.md')) };
}

function filesIn(folder: string): AgentFile[] {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  return names
    .sort()
    .map((name) => join(folder, name))
    .filter((file) => file.endsWith('.md') && statSync(file, { throwIfNoEntry: false })?.isFile())
    .map(readAgentFile);
}

/** The agents that the user has written for Claude Code: the project's, and then those in the home folder. */
export function agentFiles(root: string, env: NodeJS.ProcessEnv): AgentFile[] {
  const folders = [join(root, '.claude'), env.CLAUDE_CONFIG_DIR || join(homeOf(env), '.claude')];
  return folders.flatMap((folder) => filesIn(join(folder, 'agents')));
}
