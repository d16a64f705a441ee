import type { ReactNode } from 'react';
import './diff.css';

export function Diff({ text }: { text: string }): ReactNode {
  // Before a file's first hunk, "---" and "+++" name the file. Within one, they are changes.
  const [files, tones] = [text.split(/^(?=diff --git |Index: )/m), { '+': 'added', '-': 'removed', '@': 'hunk' }];
  const lines = files.flatMap((file) => {
    const all = file.replace(/\n$/, '').split('\n');
    const start = all.findIndex((line) => line.startsWith('@@'));
    return all.map((line, index) => ({
      line,
      tone: start < 0 || index < start ? 'head' : tones[line.charAt(0) as keyof typeof tones],
    }));
  });
  return (
    <pre className="diff" tabIndex={0}>
      {lines.map(({ line, tone }, index) => (
        <span key={index} data-line={tone}>
          {`${line}\n`}
        </span>
      ))}
    </pre>
  );
}
