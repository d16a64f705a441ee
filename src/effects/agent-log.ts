import type { Observer } from '../opencode/backend.ts';

const NOBODY = 'Nobody can be asked during this workflow step. Go on without it, and say so in your answer.';

/** Writes an agent's work to a step's log, and refuses what the agent would need a person for. */
export function logObserver(log: (text: string) => void): Observer {
  let atLineStart = true;

  function write(text: string): void {
    log(text);
    if (text !== '') atLineStart = text.endsWith('\n');
  }

  function line(text: string): void {
    write(`${atLineStart ? '' : '\n'}${text}\n`);
  }

  return {
    progress(event) {
      switch (event.type) {
        case 'text':
          return write(event.text);
        case 'tool':
          return line(`→ ${event.tool} ${event.subject}`);
        case 'tool-failed':
          return line(`✗ ${event.tool}: ${event.message}`);
        case 'retry': {
          const seconds = Math.max(0, Math.round((event.at - Date.now()) / 1000));
          return line(`The provider failed: ${event.message} (retry ${event.attempt} in ${seconds} s)`);
        }
      }
    },
    permit({ permission, patterns }) {
      line(
        `Refused: the agent asked for the permission "${permission}" (${patterns.join(', ')}). ` +
          "To grant it, allow it in the agent's OpenCode permissions.",
      );
      return Promise.resolve({ allow: false, reason: NOBODY });
    },
    answer(questions) {
      for (const { text } of questions) line(`Not answered: the agent asked "${text}". Put the answer in the prompt.`);
      return Promise.resolve(questions.map(() => NOBODY));
    },
  };
}
