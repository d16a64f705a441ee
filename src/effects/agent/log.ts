import type { Progress } from '../../agents/backend.ts';

export interface AgentLog {
  line(text: string): void;
  progress(event: Progress): void;
}

/** Writes an agent's work to a step's log. */
export function agentLog(log: (text: string) => void): AgentLog {
  let atLineStart = true;

  function write(text: string): void {
    log(text);
    if (text !== '') atLineStart = text.endsWith('\n');
  }

  function line(text: string): void {
    write(`${atLineStart ? '' : '\n'}${text}\n`);
  }

  return {
    line,
    progress(event) {
      switch (event.type) {
        case 'turn':
          return atLineStart ? undefined : write('\n');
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
  };
}
