import * as vscode from 'vscode';
import { messageOf } from '../../model/errors.ts';
import { parseJsonOrThrow, stringifyJson, type JsonObject } from '../../model/json.ts';
import type { Services } from '../services.ts';
import { workspaceOf } from './run-commands.ts';

const SCHEME = 'baton-pin';

interface Pin {
  root: string;
  workflowId: string;
  step: string;
}

export function pinUri(pin: Pin): vscode.Uri {
  const path = `/${pin.step.replaceAll('/', ' › ')} (pinned).json`;
  return vscode.Uri.from({ scheme: SCHEME, path, query: JSON.stringify(pin) });
}

function parse(content: Uint8Array): JsonObject {
  try {
    return parseJsonOrThrow(new TextDecoder().decode(content)) as JsonObject;
  } catch (error) {
    throw new vscode.FileSystemError(`A pinned output must be JSON. ${messageOf(error)}`);
  }
}

function refuse(): never {
  throw vscode.FileSystemError.NoPermissions('Use "Baton: Unpin Output" to remove a pin.');
}

/** Shows a pin as a JSON file, and saving it pins. A step with no pin starts from its output in the latest run. */
export function registerPinFiles(services: Services): vscode.Disposable {
  async function readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const pin = JSON.parse(uri.query) as Pin;
    const { app } = workspaceOf(services, pin);
    let output = new Map(Object.entries(await app.pins(pin.workflowId))).get(pin.step);
    const [latest] = output ? [] : await app.runs({ workflowId: pin.workflowId, limit: 1 });
    // The step may be new since that run.
    if (latest) output = (await app.step(latest.runId, pin.step).catch(() => undefined))?.output;
    return Buffer.from(`${stringifyJson(output ?? {}, 2)}\n`);
  }

  return vscode.workspace.registerFileSystemProvider(
    SCHEME,
    {
      readFile,
      async writeFile(uri, content) {
        const pin = JSON.parse(uri.query) as Pin;
        await workspaceOf(services, pin).app.pin(pin.workflowId, pin.step, parse(content));
      },
      // The editor reads a file again only if its time has changed, and sees a conflict only if its size has too.
      stat: ({ path }) => ({
        type: vscode.FileType[path === '/' ? 'Directory' : 'File'],
        ctime: 0,
        mtime: Date.now(),
        size: 0,
      }),
      onDidChangeFile: new vscode.EventEmitter<vscode.FileChangeEvent[]>().event,
      watch: () => vscode.Disposable.from(),
      readDirectory: () => [],
      createDirectory: refuse,
      delete: refuse,
      rename: refuse,
    },
    { isCaseSensitive: true },
  );
}
