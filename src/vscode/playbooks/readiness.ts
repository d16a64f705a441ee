import type { PlaybookView } from '../../app/playbooks/api.ts';
import { messageOf } from '../../model/errors.ts';
import type { Workspace } from '../engine/workspaces.ts';

/**
 * Each playbook's missing requirements. Checking may start OpenCode, so the page never waits for it and results are
 * cached.
 */
export function readinessChecks(changed: () => void): {
  lacksOf: (workspace: Workspace, playbook: PlaybookView) => string[];
  /** Marks the results as stale. They are still shown until new ones arrive. */
  outdate(): void;
} {
  const answers = new Map<string, string[]>();
  const asked = new Set<string>();
  return {
    lacksOf({ app, folder }, { file, agent, skills, tools, directory }) {
      const key = JSON.stringify([folder.uri.fsPath, file, agent, skills, tools, directory]);
      if (!asked.has(key)) {
        asked.add(key);
        void app
          .readiness(file)
          .then(
            (lacks) => lacks.map(({ message }) => message),
            (error: unknown) => [messageOf(error)],
          )
          .then((messages) => {
            answers.set(key, messages);
            changed();
          });
      }
      return answers.get(key) ?? [];
    },
    outdate: () => asked.clear(),
  };
}
