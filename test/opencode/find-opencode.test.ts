import { expect, test } from 'vitest';
import { findOpenCode } from '../../src/agents/opencode/find.ts';

const linux = (...programs: string[]) => ({
  platform: 'linux' as const,
  env: { PATH: '/usr/bin:.', HOME: '/home/u' },
  isProgram: (file: string) => programs.includes(file),
});

test('a named program comes before PATH, and PATH before the usual places', () => {
  const [named, onPath, installed] = ['/home/u/mine/oc', '/usr/bin/opencode', '/home/u/.opencode/bin/opencode'];
  expect(findOpenCode('~/mine/oc', '/repo', linux(named, onPath, installed))).toBe(named);
  expect(findOpenCode('opencode', '/repo', linux('/repo/opencode', onPath))).toBe(onPath);
  expect(findOpenCode(undefined, '/repo', linux(named, onPath, installed))).toBe(onPath);
  expect(findOpenCode(undefined, '/repo', linux(named, installed))).toBe(installed);
});

test('without OpenCode, the error says where Baton looked and how to install it', () => {
  expect(() => findOpenCode(undefined, '/repo', linux())).toThrow(
    /npm install -g opencode-ai.*looked on PATH, and in \/home\/u\/\.opencode\/bin, /,
  );
});

test('a named program that is missing is not replaced by another', () => {
  expect(() => findOpenCode('/gone', '/repo', linux('/usr/bin/opencode'))).toThrow(/not found at "\/gone"/);
});

test.each([undefined, 'C:\\npm\\opencode.cmd'])("on Windows, the program behind npm's shim is taken (%s)", (named) => {
  const program = 'C:\\npm\\node_modules\\opencode-ai\\bin\\opencode.exe';
  const files = ['C:\\npm\\opencode', 'C:\\npm\\opencode.cmd', program];
  const env = { Path: 'C:\\Windows;C:\\npm', USERPROFILE: 'C:\\Users\\u' };
  expect(findOpenCode(named, 'C:\\repo', { platform: 'win32', env, isProgram: (file) => files.includes(file) })).toBe(
    program,
  );
});

test('on Windows, a shim early on PATH comes before a program later on it, as in a terminal', () => {
  const behindShim = 'C:\\npm\\node_modules\\@opencode\\cli\\bin\\opencode.exe';
  const isProgram = (file: string) => [behindShim, 'C:\\old\\opencode.exe'].includes(file);
  const env = { Path: 'C:\\npm;C:\\old', USERPROFILE: 'C:\\Users\\me' };
  expect(findOpenCode(undefined, 'C:\\work', { platform: 'win32', env, isProgram })).toBe(behindShim);
});
