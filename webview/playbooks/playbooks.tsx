import { useRef, useState, type ReactNode } from 'react';
import type { PlaybookList } from '../../src/vscode/playbooks/protocol.ts';
import { Button, Icon } from '../controls.tsx';
import { Card } from './card.tsx';
import { host, usePlaybooks } from './state.ts';

function AddButton({ trusted }: { trusted: boolean }): ReactNode {
  const add = (): void => void host.pageCommand('baton.addPlaybook');
  return <Button look="primary" icon="add" label="Add Playbook" disabled={!trusted} onClick={add} />;
}

function Empty({ list, archived }: { list: PlaybookList; archived: number }): ReactNode {
  const folderless = list.folders.length === 0;
  return (
    <div className="empty">
      <Icon name="notebook" />
      <h2>{folderless ? 'No folder is open' : archived ? 'Every playbook is archived' : 'No playbooks yet'}</h2>
      <p>
        {folderless
          ? 'Baton keeps playbooks in a folder, beside your code.'
          : 'Describe a task in your own words, such as “sum up yesterday’s commits each morning”. The designer asks what it needs to know, and shows you a draft before anything is saved.'}
      </p>
      {folderless ? (
        <Button look="primary" label="Open Folder" onClick={() => void host.pageCommand('vscode.openFolder')} />
      ) : (
        <AddButton trusted={list.trusted} />
      )}
    </div>
  );
}

export function Playbooks(): ReactNode {
  const { list } = usePlaybooks();
  const [withArchived, setWithArchived] = useState(false);
  const heading = useRef<HTMLHeadingElement>(null);
  const archived =
    list?.folders.flatMap(({ cards }) => cards).filter(({ status }) => status === 'archived').length ?? 0;
  const folders = (list?.folders ?? [])
    .map((folder) => ({ ...folder, cards: folder.cards.filter(({ status }) => withArchived || status !== 'archived') }))
    .filter(({ cards, error }) => cards.length > 0 || error);
  // The card is removed, and the keyboard focus would be lost with it.
  const onArchive = (): void => void (withArchived || heading.current?.focus({ preventScroll: true }));
  return (
    <main aria-busy={!list}>
      <header className="top">
        <div>
          <h1 ref={heading} tabIndex={-1}>
            Playbooks
          </h1>
          <p className="muted">Tasks that an agent repeats for you: on a schedule, on a webhook, or when you ask.</p>
        </div>
        {archived > 0 && (
          <label>
            <input type="checkbox" checked={withArchived} onChange={({ target }) => setWithArchived(target.checked)} />
            Show archived ({archived})
          </label>
        )}
        {list && folders.length > 0 && <AddButton trusted={list.trusted} />}
      </header>
      {list?.trusted === false && (
        <div className="note">
          <Icon name="shield" />
          <p>In Restricted Mode you can read playbooks, but nothing runs.</p>
          <Button label="Manage Workspace Trust" onClick={() => void host.pageCommand('workbench.trust.manage')} />
        </div>
      )}
      {!list && (
        <p className="empty" role="status">
          <Icon name="loading codicon-modifier-spin" />
          Reading the playbooks…
        </p>
      )}
      {list && folders.length === 0 && <Empty list={list} archived={archived} />}
      {list &&
        folders.map(({ root, name, cards, error }) => (
          <div key={root} className="folder">
            {list.folders.length > 1 && (
              <p className="folder-name">
                <Icon name="root-folder" /> {name}
              </p>
            )}
            {error && (
              <div className="note" role="alert">
                <Icon name="error" />
                <p>The playbooks cannot be read. {error}</p>
                <Button label="Try Again" onClick={() => void host.checkAgain()} />
              </div>
            )}
            {cards.map((card) => (
              <Card key={card.file} card={card} trusted={list.trusted} onArchive={onArchive} />
            ))}
          </div>
        ))}
    </main>
  );
}
