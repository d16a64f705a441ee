import type { ReactNode } from 'react';
import type { PlaybookCard, PlaybookStatus } from '../../src/vscode/playbooks/protocol.ts';
import { Button, Icon, Tile } from '../controls.tsx';
import { Facts } from './facts.tsx';
import { LatestRun } from './latest-run.tsx';
import { host } from './state.ts';

const LOOKS: Record<PlaybookStatus, { label: string; icon: string; tone: string }> = {
  active: { label: 'Active', icon: 'circle-filled', tone: 'completed' },
  paused: { label: 'Paused', icon: 'debug-pause', tone: 'suspended' },
  disabled: { label: 'Triggers not enabled', icon: 'lock', tone: 'suspended' },
  unready: { label: 'Not ready', icon: 'error', tone: 'failed' },
  restricted: { label: 'Restricted', icon: 'shield', tone: 'cancelled' },
  archived: { label: 'Archived', icon: 'archive', tone: 'cancelled' },
};

const SWITCHES = {
  armed: { label: 'Pause', icon: 'debug-pause', command: 'pause' },
  paused: { label: 'Resume', icon: 'debug-continue', command: 'unpause' },
  disabled: { label: 'Enable Triggers', icon: 'unlock', command: 'enableTriggers' },
} as const;

interface CardProps {
  card: PlaybookCard;
  trusted: boolean;
  onArchive: () => void;
}

function Actions({ card, trusted, onArchive }: CardProps): ReactNode {
  const archived = card.status === 'archived';
  const toggle = !archived && card.triggerState && SWITCHES[card.triggerState];
  return (
    <div className="actions">
      {!archived && (
        <Button
          icon="play"
          label="Run"
          once
          disabled={!trusted || card.status === 'unready'}
          onClick={() => host.run(card, {})}
        />
      )}
      {!archived && (
        <Button
          look="icon"
          icon="git-branch"
          label="Run in Worktree"
          once
          disabled={!trusted || card.status === 'unready'}
          onClick={() => host.run(card, { worktree: true })}
        />
      )}
      {!archived && (
        <Button
          look="icon"
          icon="server-process"
          label="Run in Background"
          once
          disabled={!trusted || card.status === 'unready'}
          onClick={() => host.run(card, { background: true })}
        />
      )}
      {toggle && (
        <Button
          icon={toggle.icon}
          label={toggle.label}
          disabled={!trusted}
          onClick={() => void host.cardCommand(toggle.command, card)}
        />
      )}
      {card.hasSetupChat && (
        <Button
          look="icon"
          icon="comment-discussion"
          label="Open Setup Chat"
          disabled={!trusted}
          onClick={() => void host.openSetupChat(card)}
        />
      )}
      <Button
        look="icon"
        icon="sparkle"
        label="Change with the Designer"
        disabled={!trusted}
        onClick={() => void host.cardCommand('changeWithDesigner', card)}
      />
      <Button look="icon" icon="edit" label="Edit" onClick={() => void host.cardCommand('openText', card)} />
      <Button
        look={archived ? 'secondary' : 'icon'}
        icon={archived ? 'discard' : 'archive'}
        label={archived ? 'Restore' : 'Archive'}
        disabled={!trusted}
        onClick={() => {
          if (!archived) onArchive();
          void host.archive(card, !archived);
        }}
      />
    </div>
  );
}

export function Card(props: CardProps): ReactNode {
  const { card, trusted } = props;
  const { label, icon, tone } = LOOKS[card.status];
  return (
    <article aria-label={card.title}>
      <header>
        <Tile icon="notebook" colour={card.status === 'archived' ? 'grey' : 'purple'} />
        <div className="naming">
          <div>
            <h2>{card.title}</h2>
            <span className="state" data-tone={tone} role="status">
              <Icon name={icon} />
              {label}
            </span>
          </div>
          <p className="muted" title={card.about}>
            {card.about}
          </p>
        </div>
        <Actions {...props} />
      </header>
      {card.obstacles.map((obstacle, index) => (
        <div key={index} className="note">
          <Icon name="warning" />
          <p>{obstacle}</p>
          {index === 0 && <Button label="Check Again" onClick={() => void host.checkAgain()} />}
        </div>
      ))}
      <div className="halves">
        <Facts card={card} trusted={trusted} />
        <LatestRun card={card} trusted={trusted} />
      </div>
    </article>
  );
}
