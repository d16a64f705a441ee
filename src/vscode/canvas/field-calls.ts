import * as vscode from 'vscode';
import type { RemoteApp } from '../engine/protocol.ts';
import { OPEN_FIELD } from '../fields/field-uri.ts';
import { openBeside } from '../text/prompt-files.ts';
import type { CanvasHost } from './protocol.ts';

/** The page's calls about the field that is being written. */
export function fieldCalls(
  uri: vscode.Uri,
  app: () => RemoteApp,
): Pick<CanvasHost, 'samples' | 'preview' | 'openField' | 'openPrompt'> {
  return {
    samples: (source, query) => app().samples(source, query),
    preview: (source, query) => app().preview(source, query),
    openField: async (field) => vscode.commands.executeCommand(OPEN_FIELD, uri, field),
    openPrompt: (name) => openBeside(uri, name),
  };
}
