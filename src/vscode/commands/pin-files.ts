import * as vscode from 'vscode';
import { messageOf } from '../../model/errors.ts';
import { parseJsonOrThrow, stringifyJson, type JsonObject } from '../../model/json.ts';
import type { Services } from '../services.ts';
import { registerTextFiles } from '../ui/text-files.ts';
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

function parse(text: string): JsonObject {
  try {
    return parseJsonOrThrow(text) as JsonObject;
  } catch (error) {
    throw new vscode.FileSystemError(`A pinned output must be JSON. ${messageOf(error)}`);
  }
}

/** Shows a pin as a JSON file, and saving it pins. A step with no pin starts from its output in the latest run. */
export function registerPinFiles(services: Services): vscode.Disposable {
  async function read(uri: vscode.Uri): Promise<string> {
    const pin = JSON.parse(uri.query) as Pin;
    const { app } = workspaceOf(services, pin);
    let output = new Map(Object.entries(await app.pins(pin.workflowId))).get(pin.step);
    const [latest] = output ? [] : await app.runs({ workflowId: pin.workflowId, limit: 1 });
    // The step may be new since that run.
    if (latest) output = (await app.step(latest.runId, pin.step).catch(() => undefined))?.output;
    return `${stringifyJson(output ?? {}, 2)}\n`;
  }

  async function write(uri: vscode.Uri, text: string): Promise<void> {
    const pin = JSON.parse(uri.query) as Pin;
    await workspaceOf(services, pin).app.pin(pin.workflowId, pin.step, parse(text));
  }

  return registerTextFiles(SCHEME, { read, write, refusal: 'Use "Baton: Unpin Output" to remove a pin.' });
}
