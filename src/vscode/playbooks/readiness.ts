import type { PlaybookView } from '../../app/playbooks/api.ts';
import { messageOf } from '../../model/errors.ts';
import type { Workspace } from '../engine/workspaces.ts';

/** What each playbook lacks. Asking may start OpenCode, so the page never waits for it and answers are kept. */
export function readinessChecks(changed: () => void): {
  lacksOf: (workspace: Workspace, playbook: PlaybookView) => string[];
  /** The old answers stand until the new ones come. */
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
