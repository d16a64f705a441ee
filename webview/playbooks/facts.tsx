import type { ReactNode } from 'react';
import type { PlaybookCard } from '../../src/vscode/playbooks/protocol.ts';
import { Button, Icon } from '../controls.tsx';
import { host } from './state.ts';

function Names({ term, names }: { term: string; names: string[] }): ReactNode {
  if (names.length === 0) return null;
  return (
    <>
      <dt>{term}</dt>
      <dd className="names">
        {names.map((name, index) => (
          <span key={index}>{name}</span>
        ))}
      </dd>
    </>
  );
}

export function Facts({ card, trusted }: { card: PlaybookCard; trusted: boolean }): ReactNode {
  const { agent, skills, tools, directory, triggers, webhook } = card;
  return (
    <dl>
      <Names term="Agent" names={[agent]} />
      <Names term="Skills" names={skills} />
      <Names term="Tools" names={tools} />
      <Names term="Directory" names={directory ? [directory] : []} />
      <dt>Triggers</dt>
      <dd>
        {triggers.length === 0 && <span className="muted">Only when you run it</span>}
        {triggers.map(({ icon, words, next }, index) => (
          <div key={index} className="trigger">
            <Icon name={icon} />
            <div>
              {words}
              {next && <div className="muted">next {next}</div>}
            </div>
          </div>
        ))}
      </dd>
      {webhook && (
        <>
          <dt>Webhook</dt>
          <dd>
            <p className="address">{webhook.url}</p>
            <details>
              <summary>Example</summary>
              <pre>{webhook.example}</pre>
            </details>
            <div className="actions">
              <Button
                icon="copy"
                label="Copy Example"
                title="Copy the command, with its secret"
                disabled={!trusted}
                onClick={() => void host.cardCommand('copyWebhook', card)}
              />
              <Button
                icon="key"
                label="Regenerate"
                title="Replace the secret"
                disabled={!trusted}
                onClick={() => void host.cardCommand('regenerateWebhook', card)}
              />
            </div>
          </dd>
        </>
      )}
    </dl>
  );
}
