import { create } from 'zustand';
import type { PlaybookList, PlaybooksHost, PlaybooksPage } from '../../src/vscode/playbooks/protocol.ts';
import { connect } from '../connect.ts';

export const usePlaybooks = create<{ list?: PlaybookList }>(() => ({}));

export const host = connect<PlaybooksHost, PlaybooksPage>({ listed: (list) => usePlaybooks.setState({ list }) });
