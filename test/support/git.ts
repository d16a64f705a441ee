import { execFileSync } from 'node:child_process';

/** Makes a workspace a repository with an identity and one commit of all that it holds. Gives a way to run git there. */
export function commitAll(ws) {
  const git = (...args) => execFileSync('git', args, { cwd: ws.root, env: ws.env, encoding: 'utf8' });
  git('init', '-q');
  git('config', 'user.name', 'Tester');
  git('config', 'user.email', 'tester@example.com');
  git('add', '.');
  git('commit', '-qm', 'Start');
  return git;
}
