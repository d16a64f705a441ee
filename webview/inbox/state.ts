import { create } from 'zustand';
import type { InboxHost, InboxList, InboxPage } from '../../src/vscode/inbox/protocol.ts';
import { connect } from '../connect.ts';

/** `wanted` is a new object each time that an item is to take the focus. */
export const useInbox = create<{ list?: InboxList; wanted?: { id?: string } }>(() => ({}));

export const host = connect<InboxHost, InboxPage>({
  listed: (list) => useInbox.setState({ list }),
  reveal: (wanted) => useInbox.setState({ wanted }),
});
