import { fileURLToPath } from 'node:url';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { expect, test } from 'vitest';
import { Keyring } from '../../src/store/keyring.ts';
import { codecFor } from '../../src/temporal/codec.ts';
import { failureConverterIn } from '../../src/temporal/failure-converter.ts';
import { workflowBundleIn } from '../../src/temporal/workflow-bundle.ts';
import { workspace } from '../support/workspace.ts';
import { recordings } from './recorder/snapshot.ts';

const cache = fileURLToPath(new URL('../../.cache', import.meta.url));
Runtime.install({ logger: new DefaultLogger('ERROR') });

const valueOf = ({ data }) => JSON.parse(Buffer.from(data ?? []).toString() || 'null');
const outline = (batches) =>
  batches.flatMap(({ events }) => events.map(({ type, key, outcome, status }) => ({ type, key, outcome, status })));

test.each(recordings('temporal'))(
  'a history of format $format replays to the same end',
  async (recording) => {
    const { runId, history, files } = recording;
    const ws = workspace(files);
    const codec = codecFor(new Keyring(ws.path('state'), ''), ws.path('state/temporal'));
    // Temporal compares only the kinds of the commands, so what they carry is taken on its way to the codec.
    const sent = [];
    const encode = (payloads) => (sent.push(...payloads.map(valueOf)), codec.encode(payloads));
    const failureConverterPath = await failureConverterIn(cache);
    const workflowBundle = await workflowBundleIn(cache, failureConverterPath);
    const dataConverter = { failureConverterPath, payloadCodecs: [{ ...codec, encode }] };
    await Worker.runReplayHistory({ workflowBundle, dataConverter }, history, runId);

    const [{ metadata, data }] = history.events.at(-1).workflowExecutionCompletedEventAttributes.result.payloads;
    const stored = {
      metadata: { encoding: Buffer.from(metadata.encoding, 'base64') },
      data: Buffer.from(data, 'base64'),
    };
    const [recorded] = (await codec.decode([stored])).map(valueOf);
    const journal = outline(sent.at(-1));
    expect(journal).toEqual(outline(recorded));
    expect(journal.find(({ type, key }) => type === 'settled' && key === 'main/end').outcome.output.result).toEqual([
      'recorded-secret',
      2,
      'fine',
    ]);
  },
  180_000,
);
