import { expect, test } from 'vitest';
import { findProgram, findShell } from '../../src/system/find-program.ts';

const machine = (platform, env, ...programs) => ({ platform, env, isProgram: (path) => programs.includes(path) });
const WSL = 'C:\\Windows\\System32\\bash.exe';

test('PATH is searched in order, then the extra folders, but never a relative folder', () => {
  const linux = machine('linux', { PATH: '.::bin:/a:/b' }, 'x', 'bin/x', '/b/x', '/c/x', '/c/y');
  expect(['x', 'y', 'z'].map((name) => findProgram(name, linux, ['/c']))).toEqual(['/b/x', '/c/y', undefined]);
});

test('on Windows only an .exe counts, under any spelling of Path', () => {
  const windows = machine('win32', { Path: 'C:\\a;"C:\\b c"' }, 'C:\\a\\x.cmd', 'C:\\b c\\x.exe');
  expect(findProgram('x', windows)).toBe('C:\\b c\\x.exe');
});

test.each([
  [{ Path: 'C:\\Windows\\System32;D:\\Git\\cmd' }, 'D:\\Git\\bin\\bash.exe'],
  [{ Path: 'D:\\Git\\mingw64\\bin' }, 'D:\\Git\\bin\\bash.exe'],
  [{ Path: 'C:\\Windows\\System32', PROGRAMFILES: 'C:\\Program Files' }, 'C:\\Program Files\\Git\\bin\\bash.exe'],
])('on Windows the shell is Git Bash, given %j', (env, bash) => {
  const gits = ['D:\\Git\\cmd\\git.exe', 'D:\\Git\\mingw64\\bin\\git.exe'];
  expect(findShell(undefined, machine('win32', env, WSL, bash, ...gits))).toBe(bash);
});

test('WSL and cmd.exe are never the shell', () => {
  const windows = machine('win32', { Path: 'C:\\Windows\\System32' }, WSL, 'C:\\Windows\\System32\\cmd.exe');
  expect(() => findShell(undefined, windows)).toThrow('Install Git for Windows');
  for (const named of ['bash', 'cmd', WSL]) expect(() => findShell(named, windows)).toThrow('cannot run steps');
});

test('elsewhere it is /bin/sh, or the one that is named', () => {
  const linux = machine('linux', { PATH: '/bin' }, '/bin/bash');
  expect([undefined, 'bash'].map((named) => findShell(named, linux))).toEqual(['/bin/sh', '/bin/bash']);
  expect(() => findShell('/no/sh', linux)).toThrow('BATON_SHELL');
});
